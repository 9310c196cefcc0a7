package io.spillpack.harness.demo;

import static io.spillpack.harness.trial.Codec.LZ4;
import static io.spillpack.harness.trial.Codec.SPILLPACK;

import io.spillpack.harness.trial.Codec;
import java.io.PrintStream;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;

/**
 * The times of one workload in one engine, under stock lz4 and under Spillpack. Runs this short
 * vary widely, so it gives their range, and names a winner only if the ranges lie well apart.
 */
final class Timing {
  /** The JVM keeps getting faster, so neither codec may have all the late runs. */
  static final List<Codec> TURNS = List.of(LZ4, SPILLPACK, SPILLPACK, LZ4, LZ4, SPILLPACK);

  /** The winner's slowest run must beat the other's fastest by this factor. */
  private static final double MARGIN = 1.2;

  private final String engine;
  private final String workload;
  private final DoubleSummaryStatistics stock = new DoubleSummaryStatistics();
  private final DoubleSummaryStatistics ours = new DoubleSummaryStatistics();

  Timing(String engine, String workload) {
    this.workload = workload;
    this.engine = engine;
  }

  void add(Codec codec, double seconds) {
    (codec == SPILLPACK ? ours : stock).accept(seconds);
  }

  static void print(List<Timing> timings, PrintStream out) {
    out.printf(
        "%nTIME of one query: the fastest and the slowest of %d runs, taken in turns%n%n",
        TURNS.size() / 2);
    out.printf("%40s%16s%n", LZ4.label(), SPILLPACK.label());
    for (Timing timing : timings) {
      out.printf(
          "%-14s%-10s%16s%16s  %s%n",
          timing.engine,
          timing.workload,
          range(timing.stock),
          range(timing.ours),
          timing.verdict());
    }
    out.println();
    out.println("In Spark the time is saved by Spillpack's own shuffle and sort. Fewer bytes save");
    out.println("more where the network or the disk is the limit: see docs/benchmarks.md.");
  }

  private String verdict() {
    if (ours.getMax() * MARGIN < stock.getMin()) {
      return "Spillpack is faster";
    }
    return stock.getMax() * MARGIN < ours.getMin() ? "stock lz4 is faster" : "too close to call";
  }

  private static String range(DoubleSummaryStatistics seconds) {
    return String.format(Locale.ROOT, "%.1f to %.1f s", seconds.getMin(), seconds.getMax());
  }
}
