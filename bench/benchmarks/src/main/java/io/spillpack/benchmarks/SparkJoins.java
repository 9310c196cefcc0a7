package io.spillpack.benchmarks;

import static io.spillpack.benchmarks.Report.number;
import static io.spillpack.benchmarks.SparkRace.SCALE_FACTOR_1;
import static io.spillpack.benchmarks.SparkRace.TPCH;
import static io.spillpack.benchmarks.SparkRace.oneLine;

import io.spillpack.benchmarks.SparkRace.Runs;
import io.spillpack.harness.trial.QueryTrial;
import io.spillpack.harness.trial.QueryTrial.Result;
import io.spillpack.harness.workload.Workload;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Spark's hybrid hash join against stock Spark with lz4. The arguments are the part's name and the
 * rounds.
 */
public final class SparkJoins {
  private static final int WARM_UPS = 1;
  private static final int AMPLE_MEMORY_MIB = 1024;

  /**
   * A join, at the scale at which its build side's rows are four times the memory.
   *
   * @param builds the names of the smaller sides, for a hint
   */
  private record Join(String name, String builds, QueryTrial trial) {
    static Join of(String name, String builds, double scale, int memoryMiB) {
      String query = oneLine(Workload.named(name).query());
      boolean manyStages = builds.contains(",");
      return new Join(
          name, builds, new QueryTrial(List.of(name), scale, memoryMiB, manyStages, query));
    }

    QueryTrial hashedInAmpleMemory() {
      String hinted =
          trial.query().replaceFirst("SELECT", "$0 /*+ SHUFFLE_HASH(" + builds + ") */");
      return new QueryTrial(
          trial.workloads(), trial.scale(), AMPLE_MEMORY_MIB, trial.whole(), hinted);
    }
  }

  private static final String WITH_PARTSUPP =
      "SELECT * FROM lineitem JOIN partsupp ON l_partkey = ps_partkey AND l_suppkey = ps_suppkey";

  private static final List<Join> JOINS =
      List.of(
          Join.of("lineitem", "orders", 10, 16),
          new Join("partsupp", "partsupp", new QueryTrial(TPCH, 10, 8, false, WITH_PARTSUPP)),
          Join.of("A", "b", 5, 64),
          Join.of("B", "s", 6, 8),
          Join.of("C", "o, c, p", 19, 8));

  private final SparkRace race;
  private final int rounds;
  private final Report report;

  private SparkJoins(SparkRace race, int rounds, Report report) {
    this.race = race;
    this.rounds = rounds;
    this.report = report;
  }

  public static void main(String[] arguments) throws IOException {
    Report report = new Report(arguments[0], "Spark's hybrid hash join");
    try (SparkRace race =
        new SparkRace(
                "sql.autoBroadcastJoinThreshold=-1",
                "sql.shuffle.partitions=1",
                "sql.adaptive.enabled=false")
            .add(SparkRace.PLUGIN, "spillpack.hash-join=prefer")) {
      SparkJoins benchmark = new SparkJoins(race, Integer.parseInt(arguments[1]), report);
      switch (arguments[0]) {
        case "spark-join" -> benchmark.spilling();
        case "spark-join-fits" -> benchmark.fitting();
        case "spark-join-tenfold" -> benchmark.tenfold();
        default -> throw new IllegalArgumentException("there is no part " + arguments[0]);
      }
    }
    report.write();
  }

  private void spilling() throws IOException {
    report.paragraph(
        "%s sorts and merges. The figures are the median of %d runs after %d to warm up."
            .formatted("Stock " + race.name(), rounds, WARM_UPS));
    report.table(
        1,
        List.of(
            "join",
            "memory MiB",
            "merge CPU s",
            "hybrid CPU s",
            "ratio",
            "merge spill MB",
            "hybrid spill MB",
            "ratio"));
    double product = 1;
    for (Join join : JOINS) {
      Runs runs = race.race(join.name(), join.trial(), WARM_UPS, rounds);
      List<String> cells =
          new ArrayList<>(List.of(join.name(), number(join.trial().memoryMiB(), 0)));
      cells.addAll(runs.cells(Result::joinCpuSeconds, 2));
      cells.addAll(runs.cells(result -> result.spillBytes() / 1e6, 1));
      report.row(cells);
      product *= runs.ratio(Result::joinCpuSeconds);
    }
    report.paragraph(
        "The geometric mean of the CPU ratios is %s."
            .formatted(number(Math.pow(product, 1.0 / JOINS.size()), 2)));
  }

  private void fitting() throws IOException {
    report.paragraph(
        "Stock %s runs its own hash join. The figures are the median of %d runs after %d to warm up."
            .formatted(race.name(), rounds, WARM_UPS));
    report.table(1, List.of("join", "stock CPU s", "hybrid CPU s", "ratio", "hybrid peak MiB"));
    for (Join join : JOINS) {
      Runs runs =
          race.race(join.name() + " in memory", join.hashedInAmpleMemory(), WARM_UPS, rounds);
      List<String> cells = new ArrayList<>(List.of(join.name()));
      cells.addAll(runs.cells(Result::joinCpuSeconds, 2));
      cells.add(number(runs.median(1, Result::peakBytes) / 1048576, 0));
      report.row(cells);
    }
  }

  private void tenfold() throws IOException {
    report.paragraph(
        "%s joins lineitem and orders in 8 MiB. The two sizes take turns. The figures are the median of %d runs after %d to warm up."
            .formatted(race.name(), rounds, WARM_UPS));
    report.table(1, List.of("TPC-H", "CPU s", "growth", "peak MiB", "spill MB"));
    NavigableMap<Double, List<Result>> resultsByFactor = new TreeMap<>();
    for (int round = 1 - WARM_UPS; round <= rounds; round++) {
      for (double factor : List.of(0.1, 1.0)) {
        QueryTrial trial = Join.of("lineitem", "orders", factor * SCALE_FACTOR_1, 8).trial();
        Result result = race.run(1, "SF " + factor, trial);
        if (round > 0) {
          resultsByFactor.computeIfAbsent(factor, unused -> new ArrayList<>()).add(result);
        }
      }
    }
    double least = Medians.of(resultsByFactor.firstEntry().getValue(), Result::joinCpuSeconds);
    resultsByFactor.forEach(
        (factor, results) ->
            report.row(
                List.of(
                    "SF " + factor,
                    number(Medians.of(results, Result::joinCpuSeconds), 2),
                    number(Medians.of(results, Result::joinCpuSeconds) / least, 1),
                    number(Medians.of(results, Result::peakBytes) / 1048576, 1),
                    number(Medians.of(results, Result::spillBytes) / 1e6, 1))));
  }
}
