package io.spillpack.flink.internal.network;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;

/** The clocks of this JVM. One that it does not have reads as a constant, and so as no load. */
final class JvmSensors implements Load.Sensors {
  static final Load LOAD = new Load(new JvmSensors());

  private final ThreadMXBean threads = ManagementFactory.getThreadMXBean();
  private final OperatingSystemMXBean system =
      ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);

  /** The first reading loads classes for some milliseconds, which no event loop should wait for. */
  private JvmSensors() {
    system.getSystemCpuLoad();
  }

  @Override
  public long now() {
    return System.nanoTime();
  }

  @Override
  public long threadCpu() {
    return threads.isCurrentThreadCpuTimeSupported() ? threads.getCurrentThreadCpuTime() : 0;
  }

  @Override
  public long processCpu() {
    return system.getProcessCpuTime();
  }

  @Override
  public double machineLoad() {
    double load = system.getSystemCpuLoad();
    // It is negative, or not a number, where it is unknown.
    return load > 0 ? load : 0;
  }
}
