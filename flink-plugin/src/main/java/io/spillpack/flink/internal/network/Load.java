package io.spillpack.flink.internal.network;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;

/**
 * Tells whether the codec is slowing jobs down. It can do so in two ways: one thread serves a
 * connection, and may have no time left; or the machine has no processor to spare, and the codec
 * takes its time from the tasks. Where the link is the limit, neither holds. Thread-safe.
 */
final class Load {
  /** The nanoseconds over which the load is judged. */
  static final long PERIOD = TimeUnit.MILLISECONDS.toNanos(250);

  /** The share of its time from which a thread makes buffers queue. */
  private static final double BUSY_THREAD = 0.75;

  /** A job that runs as fast as it can still leaves the processors a little idle. */
  private static final double BUSY_MACHINE = 0.85;

  /** The weight of the last period. A machine counts as busy after four seconds, not in a burst. */
  private static final double SMOOTHING = 0.125;

  /** Of the JVM's CPU on a busy machine. It keeps the loss of throughput under a tenth. */
  private static final double FAIR_SHARE = 0.07;

  /** A codec that takes less of one processor than this is not what keeps a machine busy. */
  private static final double NEGLIGIBLE = 0.05;

  /** A longer gap between two readings was a pause in the traffic, and says nothing. */
  private static final long STALE = 4 * PERIOD;

  /** The clocks, in nanoseconds. */
  interface Sensors {
    long now();

    long threadCpu();

    long processCpu();

    /** Returns how busy the machine or the container has been since the last call, from 0 to 1. */
    double machineLoad();
  }

  private final Sensors sensors;
  private final LongAdder codecCpu = new LongAdder();
  private final ThreadLocal<ThreadReading> threads = ThreadLocal.withInitial(ThreadReading::new);

  // The last reading of the machine, guarded by this.
  private long readAt;
  private long codecCpuThen;
  private long processCpuThen;
  private double machineLoad;
  private boolean takesFromTasks;

  Load(Sensors sensors) {
    this.sensors = sensors;
    this.readAt = sensors.now() - 2 * STALE;
  }

  /** The TaskManagers of a MiniCluster share one, as they share the processors. */
  static Load ofThisJvm() {
    return JvmSensors.LOAD;
  }

  long now() {
    return sensors.now();
  }

  /** Returns what to give to {@link #endWork} when this thread leaves the codec. */
  long startWork() {
    return sensors.threadCpu();
  }

  /** Returns the CPU that the work took. */
  long endWork(long start) {
    long nanos = sensors.threadCpu() - start;
    codecCpu.add(nanos);
    return nanos;
  }

  /** Answers for the connections that the calling thread serves. */
  boolean isHigh() {
    long now = sensors.now();
    boolean threadIsBusy = threads.get().isBusy(now);
    return takesFromTasks(now) || threadIsBusy;
  }

  private synchronized boolean takesFromTasks(long now) {
    long elapsed = now - readAt;
    if (elapsed >= PERIOD) {
      long codec = codecCpu.sum() - codecCpuThen;
      long process = sensors.processCpu() - processCpuThen;
      double load = sensors.machineLoad();
      readAt = now;
      codecCpuThen += codec;
      processCpuThen += process;
      if (elapsed <= STALE) {
        machineLoad += SMOOTHING * (load - machineLoad);
      }
      takesFromTasks =
          elapsed <= STALE
              && machineLoad > BUSY_MACHINE
              && codec > FAIR_SHARE * process
              && codec > NEGLIGIBLE * elapsed;
    }
    return takesFromTasks;
  }

  private final class ThreadReading {
    private long takenAt = sensors.now();
    private long cpuThen = sensors.threadCpu();
    private boolean isBusy;

    boolean isBusy(long now) {
      if (now - takenAt >= PERIOD) {
        long cpu = sensors.threadCpu();
        isBusy = cpu - cpuThen > BUSY_THREAD * (now - takenAt);
        takenAt = now;
        cpuThen = cpu;
      }
      return isBusy;
    }
  }
}
