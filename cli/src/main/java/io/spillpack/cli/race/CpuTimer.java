package io.spillpack.cli.race;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;

/** Times work by this thread's CPU clock, which other programs disturb less than the wall's. */
public final class CpuTimer {
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

  /** Work that can be repeated. */
  public interface Pass {
    /** Returns the number of uncompressed bytes that it handled. */
    long run() throws IOException;
  }

  private CpuTimer() {}

  /** Repeats a pass for at least this long. */
  public static double megabytesPerSecond(double seconds, Pass pass) throws IOException {
    long start = THREADS.getCurrentThreadCpuTime();
    long bytes = 0;
    double elapsed;
    do {
      bytes += pass.run();
      elapsed = (THREADS.getCurrentThreadCpuTime() - start) / 1e9;
    } while (elapsed < seconds);
    return bytes / 1e6 / elapsed;
  }
}
