package io.spillpack.flink.internal.network;

import io.spillpack.codec.internal.jni.ZstdStream;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntToLongFunction;

/**
 * The native memory for the zstd streams of one TaskManager. Thread-safe.
 *
 * <p>Writers have one half and readers the other, or two TaskManagers could spend it all on streams
 * that neither can read. The first streams get a wide window, and the later ones a narrow one, of
 * which many more fit. A connection that gets none compresses each buffer by itself.
 */
final class StreamBudget {
  // The logarithms of the windows.
  static final int WIDE = 19;
  static final int NARROW = 14;
  static final int NONE = 0;

  /** Wide windows are given out only within this part of a half. */
  private static final int PART_FOR_WIDE = 4;

  private final long limit;
  private final AtomicLong ofWriters = new AtomicLong();
  private final AtomicLong ofReaders = new AtomicLong();

  StreamBudget(long limit) {
    this.limit = limit;
  }

  Share newWritersShare() {
    return new Share(ofWriters, ZstdStream::writerBytes);
  }

  Share newReadersShare() {
    return new Share(ofReaders, ZstdStream::readerBytes);
  }

  long usedBytes() {
    return ofWriters.get() + ofReaders.get();
  }

  @Override
  public String toString() {
    return limit == Long.MAX_VALUE
        ? "unlimited native memory"
        : "at most " + limit + " bytes of native memory";
  }

  /** The memory of one end of one stream, which is none at first. It belongs to one thread. */
  final class Share {
    private final AtomicLong used;
    private final IntToLongFunction bytesOfWindow;
    private int windowLog = NONE;

    private Share(AtomicLong used, IntToLongFunction bytesOfWindow) {
      this.used = used;
      this.bytesOfWindow = bytesOfWindow;
    }

    int windowLog() {
      return windowLog;
    }

    /** Gives an empty share the widest window that is to be had, up to this one, and returns it. */
    int take(int widest) {
      if (widest >= WIDE && tryToAdd(bytesOf(WIDE), limit / 2 / PART_FOR_WIDE)) {
        windowLog = WIDE;
      } else if (widest >= NARROW && tryToAdd(bytesOf(NARROW), limit / 2)) {
        windowLog = NARROW;
      }
      return windowLog;
    }

    void shrinkTo(int narrower) {
      used.addAndGet(bytesOf(narrower) - bytesOf(windowLog));
      windowLog = narrower;
    }

    private boolean tryToAdd(long bytes, long most) {
      return used.getAndUpdate(before -> before + bytes <= most ? before + bytes : before) + bytes
          <= most;
    }

    private long bytesOf(int window) {
      return window == NONE ? 0 : bytesOfWindow.applyAsLong(window);
    }
  }
}
