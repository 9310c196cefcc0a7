package io.spillpack.harness.trial;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/** Times the part of a trial that counts: running the query, without planning or bookkeeping. */
public final class Stopwatch {
  private long nanos;
  private long cpuNanos;

  Stopwatch() {}

  public <T> T time(Callable<T> work) throws Exception {
    long cpuBefore = processCpuNanos();
    long before = System.nanoTime();
    T result = work.call();
    nanos += System.nanoTime() - before;
    cpuNanos += processCpuNanos() - cpuBefore;
    return result;
  }

  Measurement with(Outcome outcome) {
    return new Measurement(outcome, nanos / 1e9, cpuNanos / 1e9);
  }

  private static long processCpuNanos() {
    return Stream.concat(Stream.of(ProcessHandle.current()), ProcessHandle.current().descendants())
        .mapToLong(process -> process.info().totalCpuDuration().orElse(Duration.ZERO).toNanos())
        .sum();
  }
}
