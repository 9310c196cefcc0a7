package io.spillpack.benchmarks;

import static io.spillpack.benchmarks.Report.number;

import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** The middle of a figure over several runs. */
final class Medians {
  private Medians() {}

  static <T> double of(List<T> runs, ToDoubleFunction<T> figure) {
    double[] sorted = runs.stream().mapToDouble(figure).sorted().toArray();
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }

  /** Formats the median, and the lowest and highest. */
  static <T> String withRange(List<T> runs, ToDoubleFunction<T> figure) {
    DoubleSummaryStatistics range = runs.stream().mapToDouble(figure).summaryStatistics();
    return "%s (%s–%s)"
        .formatted(
            number(of(runs, figure), 2), number(range.getMin(), 2), number(range.getMax(), 2));
  }
}
