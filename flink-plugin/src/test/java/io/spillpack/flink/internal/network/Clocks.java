package io.spillpack.flink.internal.network;

import java.time.Duration;

/** Clocks that move only when a test says so. */
final class Clocks implements Load.Sensors {
  private long now;
  private long threadCpu;
  private long processCpu;
  private double machineLoad;

  /** What each use of the codec takes, as a share of a period. */
  double costOfWork;

  /** Lets one period pass, in which this thread, this JVM and the machine were so busy. */
  void tick(double thread, double process, double machine) {
    now += Load.PERIOD;
    threadCpu += (long) (thread * Load.PERIOD);
    processCpu += (long) (process * Load.PERIOD);
    machineLoad = machine;
  }

  void skip(Duration duration) {
    now += duration.toNanos();
  }

  @Override
  public long now() {
    return now;
  }

  @Override
  public long threadCpu() {
    threadCpu += (long) (costOfWork * Load.PERIOD);
    return threadCpu;
  }

  @Override
  public long processCpu() {
    return processCpu;
  }

  @Override
  public double machineLoad() {
    return machineLoad;
  }
}
