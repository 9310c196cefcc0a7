package io.spillpack.harness.flink.streaming;

import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.LongStream;

/**
 * Sets the rate of one job's sources, and counts and times what reaches its sinks. The job runs in
 * this JVM, and finds its meter by a number. A bid's latency counts from when it was due, so a
 * source that is held up hides nothing.
 */
final class Meter {
  static final double PAUSED = 0;
  static final double UNLIMITED = Double.POSITIVE_INFINITY;

  private static final List<Meter> ALL = new CopyOnWriteArrayList<>();
  private static final long BUCKET_NANOS = 100_000;

  final int id;
  private final LongAdder results = new LongAdder();

  /** When the first bid of each of the latest milliseconds of event time was due. */
  private final AtomicLongArray dueTimes = new AtomicLongArray(1 << 16);

  private final AtomicLongArray latencies = new AtomicLongArray(10_000);
  private volatile double bidsPerSecond = PAUSED;
  private volatile boolean isTiming;

  private Meter(int id) {
    this.id = id;
  }

  static synchronized Meter create() {
    Meter meter = new Meter(ALL.size());
    ALL.add(meter);
    return meter;
  }

  static Meter withId(int id) {
    return ALL.get(id);
  }

  void setRate(double bidsPerSecond) {
    this.bidsPerSecond = bidsPerSecond;
  }

  void setTiming(boolean isTiming) {
    this.isTiming = isTiming;
  }

  long results() {
    return results.sum();
  }

  /** Counts the result of one bid. */
  boolean count(long dateTime) {
    results.increment();
    if (isTiming) {
      long latency = System.nanoTime() - dueTimes.get(slotOf(dateTime));
      latencies.incrementAndGet((int) Math.min(latency / BUCKET_NANOS, latencies.length() - 1));
    }
    return true;
  }

  /** Returns a percentile, in milliseconds, of the latencies since the last call. */
  double takeLatency(int percentile) {
    long[] counts = new long[latencies.length()];
    Arrays.setAll(counts, bucket -> latencies.getAndSet(bucket, 0));
    long below = LongStream.of(counts).sum() * percentile / 100;
    int bucket = 0;
    while (below > counts[bucket]) {
      below -= counts[bucket++];
    }
    return (bucket + 1) * BUCKET_NANOS / 1e6;
  }

  private int slotOf(long dateTime) {
    return (int) (dateTime % dueTimes.length());
  }

  Pace newPace() {
    return new Pace();
  }

  /** The schedule of one source. */
  final class Pace {
    private double rate = PAUSED;
    private long due;
    private long lastDateTime;

    /** Waits until the next bid is due. */
    void await(long dateTime) throws InterruptedException {
      while (bidsPerSecond == PAUSED) {
        rate = PAUSED;
        Thread.sleep(20);
      }
      if (rate != bidsPerSecond) {
        rate = bidsPerSecond;
        due = System.nanoTime();
      }
      if (rate == UNLIMITED || rate == PAUSED) {
        return;
      }
      due += (long) (1e9 * StreamingCluster.TASK_MANAGERS / rate);
      while (due - System.nanoTime() > 0) {
        Thread.sleep(1);
      }
      if (dateTime != lastDateTime) {
        lastDateTime = dateTime;
        dueTimes.set(slotOf(dateTime), due);
      }
    }
  }
}
