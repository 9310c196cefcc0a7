package io.spillpack.internal.count;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The numbers that a {@code Statistics} shows, and the ways to add to them. Thread-safe. */
public final class Counters {
  /** Counts nothing. */
  public static final Counters DISABLED = new Counters(null, false);

  public final AtomicLong rawBytes = new AtomicLong();
  public final AtomicLong storedBytes = new AtomicLong();
  public final AtomicLong encodeNanos = new AtomicLong();
  public final AtomicLong decodeNanos = new AtomicLong();
  public final AtomicLong files = new AtomicLong();
  public final AtomicLong fallbacks = new AtomicLong();
  public final Level disk = new Level();
  public final Level buffers = new Level();
  public final Map<String, AtomicLong> blocks = new ConcurrentHashMap<>();

  private final @Nullable Counters parent;
  private final boolean enabled;

  private Counters(@Nullable Counters parent, boolean enabled) {
    this.parent = parent;
    this.enabled = enabled;
  }

  /** Returns the counters behind a {@code Statistics}. */
  public static Counters of(Counted statistics) {
    return statistics.counters;
  }

  /** Returns counters that start from zero, and pass every count on to these. */
  public Counters newChild() {
    return new Counters(first(), true);
  }

  /** Reads the clock for a later {@link #nanosSince}, unless nothing is counted. */
  public long startClock() {
    return enabled ? System.nanoTime() : 0;
  }

  /** Returns the time since {@link #startClock}. */
  public long nanosSince(long start) {
    return enabled ? System.nanoTime() - start : 0;
  }

  /** Counts one block that was written. */
  public void countEncoded(String method, int rawLength, int storedLength, long nanos) {
    for (Counters scope = first(); scope != null; scope = scope.parent) {
      scope.rawBytes.addAndGet(rawLength);
      scope.storedBytes.addAndGet(storedLength);
      scope.encodeNanos.addAndGet(nanos);
      AtomicLong count = scope.blocks.get(method);
      if (count == null) {
        count = scope.blocks.computeIfAbsent(method, unused -> new AtomicLong());
      }
      count.incrementAndGet();
    }
  }

  /** Counts stored bytes that belong to no block, such as a stream's end mark. */
  public void countFraming(int storedLength) {
    for (Counters scope = first(); scope != null; scope = scope.parent) {
      scope.storedBytes.addAndGet(storedLength);
    }
  }

  /** Counts one block that was read. */
  public void countDecoded(long nanos) {
    for (Counters scope = first(); scope != null; scope = scope.parent) {
      scope.decodeNanos.addAndGet(nanos);
    }
  }

  /** Counts one block that the row encoder failed on. */
  public void countFallback() {
    for (Counters scope = first(); scope != null; scope = scope.parent) {
      scope.fallbacks.incrementAndGet();
    }
  }

  /** Counts one new file. */
  public void countFile() {
    for (Counters scope = first(); scope != null; scope = scope.parent) {
      scope.files.incrementAndGet();
    }
  }

  /** Counts bytes put on disk or, when negative, deleted. */
  public void countDisk(long change) {
    for (Counters scope = first(); scope != null; scope = scope.parent) {
      scope.disk.add(change);
    }
  }

  /** Counts buffer memory taken or, when negative, given up. */
  public void countBuffer(long change) {
    for (Counters scope = first(); scope != null; scope = scope.parent) {
      scope.buffers.add(change);
    }
  }

  private @Nullable Counters first() {
    return enabled ? this : null;
  }

  /** An amount that rises and falls, and the highest it has been. */
  public static final class Level {
    public final AtomicLong current = new AtomicLong();
    public final AtomicLong peak = new AtomicLong();

    void add(long change) {
      long now = current.addAndGet(change);
      if (now > peak.get()) {
        peak.accumulateAndGet(now, Math::max);
      }
    }
  }
}
