package io.spillpack.benchmarks;

import static io.spillpack.benchmarks.Report.number;

import io.spillpack.harness.trial.Measurement;
import io.spillpack.harness.trial.Trial;
import java.util.ArrayList;
import java.util.List;

/** How near Spillpack's estimate of stock's bytes comes to a stock run, and what it costs. */
final class EstimateTable {
  private final List<List<String>> rows = new ArrayList<>();

  void add(String label, Rounds rounds, Trial stock, Trial spillpack) {
    double seconds = rounds.median(spillpack, run -> run.outcome().ofStock().millis()) / 1e3;
    rows.add(
        List.of(
            label,
            ratio(
                rounds.median(spillpack, run -> run.outcome().ofStock().shuffleBytes()),
                rounds.median(stock, run -> run.outcome().shuffleBytes())),
            ratio(
                rounds.median(spillpack, run -> run.outcome().ofStock().spillBytes()),
                rounds.median(stock, run -> run.outcome().spillBytes())),
            number(100 * seconds / rounds.median(spillpack, Measurement::cpuSeconds), 1) + "%"));
  }

  void writeTo(Report report) {
    report.paragraph(
        """
        In the same runs, Spillpack [estimated](../../docs/monitoring.md#flink) what stock Flink would write.
        This table divides that by what stock Flink did write. The cost is the time that elapsed in
        estimating (`estimateTimeMs`), as a share of the job's CPU time.""");
    report.table(1, List.of("job", "shuffle, estimate / real", "spill, estimate / real", "cost"));
    rows.forEach(report::row);
  }

  private static String ratio(double estimate, double real) {
    return real == 0 ? "" : number(estimate / real, 2);
  }
}
