package io.spillpack.benchmarks;

import static io.spillpack.benchmarks.Report.number;
import static io.spillpack.benchmarks.SparkRace.PLUGIN;
import static io.spillpack.benchmarks.SparkRace.SCALE_FACTOR_1;
import static io.spillpack.benchmarks.SparkRace.TPCH;

import io.spillpack.benchmarks.SparkRace.Runs;
import io.spillpack.harness.trial.QueryTrial;
import io.spillpack.harness.trial.QueryTrial.Result;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Whole queries on the tables of TPC-H, with the plugin's flag against stock Spark with lz4. The
 * arguments are the part's name, the jar with TPC-H's queries, the rounds, and for some parts the
 * scale factor and the memory in MiB.
 */
public final class SparkQueries {
  private static final String SPARKS_SORT = "spillpack.sort=off";

  private final Report report;
  private final String jarOfQueries;
  private final int rounds;

  private SparkQueries(Report report, String jarOfQueries, int rounds) {
    this.report = report;
    this.jarOfQueries = jarOfQueries;
    this.rounds = rounds;
  }

  public static void main(String[] arguments) throws IOException {
    Report report = new Report(arguments[0], "Whole queries on Spark: " + arguments[0]);
    SparkQueries benchmark = new SparkQueries(report, arguments[1], Integer.parseInt(arguments[2]));
    switch (arguments[0]) {
      case "spark-heavy" -> benchmark.besideComet(benchmark.heavyQueries());
      case "spark-partitions" -> benchmark.manyPartitions();
      case "spark-tpch" -> benchmark.besideComet(benchmark.allOfTpch());
      case "spark-tpch-spilling" ->
          benchmark.tpchSpilling(Double.parseDouble(arguments[3]), Integer.parseInt(arguments[4]));
      case "spark-join-tpch" -> benchmark.tpchWithHashJoins();
      default -> throw new IllegalArgumentException("there is no part " + arguments[0]);
    }
    report.write();
  }

  /** The queries of TPC-H that shuffle and sort most, and three that do little else. */
  private Map<String, String> heavyQueries() throws IOException {
    Map<String, String> queries = standardQueries(IntStream.of(3, 5, 9, 10, 12, 13, 18));
    queries.put(
        "repartition",
        "SELECT SUM(HASH(*)) FROM"
            + " (SELECT /*+ REPARTITION(l_partkey) */ * FROM lineitem WHERE l_linenumber <= 3)");
    queries.put(
        "window",
        "SELECT SUM(HASH(*)) FROM (SELECT l_orderkey, RANK() OVER supplier, LAG(l_quantity) OVER"
            + " supplier FROM lineitem WINDOW supplier AS"
            + " (PARTITION BY l_suppkey ORDER BY l_shipdate, l_orderkey, l_linenumber))");
    queries.put(
        "wide join",
        "SELECT SUM(HASH(*)) FROM lineitem JOIN orders ON l_orderkey = o_orderkey"
            + " WHERE l_linenumber <= 3");
    return queries;
  }

  private Map<String, String> standardQueries(IntStream numbers) throws IOException {
    Map<String, String> queries = new LinkedHashMap<>();
    for (int query : numbers.toArray()) {
      queries.put("Q" + query, SparkRace.tpchQuery(jarOfQueries, query));
    }
    return queries;
  }

  private void besideComet(Map<String, String> queries) throws IOException {
    try (SparkRace race = SparkRace.forComet().add(PLUGIN).addComet("2g")) {
      describe(race, "its default settings", 1);
      tabulate(race, List.of(SparkRace.COMET), queries, 1, QueryTrial.SPARKS_OWN_MEMORY);
    }
  }

  private void manyPartitions() throws IOException {
    report.paragraph(
        ("The same queries with Spark's own sort. The figures are sums over the queries, of the"
                + " median of %d runs.")
            .formatted(rounds));
    report.table(
        1,
        List.of(
            "partitions",
            "stock task CPU s",
            "Spillpack",
            "ratio",
            "stock zstd MB",
            "Spillpack",
            "ratio"));
    for (int partitions : List.of(2_000, 20_000)) {
      String setting = "sql.shuffle.partitions=" + partitions;
      List<Runs> all = new ArrayList<>();
      double zstdBytes = 0;
      try (SparkRace race = new SparkRace(setting).add(PLUGIN, SPARKS_SORT);
          SparkRace zstd = new SparkRace(setting, "io.compression.codec=zstd")) {
        for (Map.Entry<String, String> query : heavyQueries().entrySet()) {
          QueryTrial trial = trial(query.getValue(), 1, QueryTrial.SPARKS_OWN_MEMORY);
          all.add(warmAndRace(race, query.getKey(), trial));
          zstdBytes += shuffledMegabytes(zstd.run(0, query.getKey() + " under zstd", trial));
        }
      }
      List<String> cells = new ArrayList<>(List.of(number(partitions, 0)));
      cells.addAll(Runs.totalCells(all, Result::taskCpuSeconds, 1));
      cells.addAll(
          SparkRace.sideBySide(zstdBytes, Runs.total(all, 1, SparkQueries::shuffledMegabytes), 1));
      report.row(cells);
    }
  }

  /** Comet is left out, since its hash joins cannot spill and fail in so little memory. */
  private void tpchSpilling(double scaleFactor, int memoryMiB) throws IOException {
    try (SparkRace race = new SparkRace().add(PLUGIN)) {
      describe(race, memoryMiB + " MiB of memory", scaleFactor);
      List<Runs> all = tabulate(race, List.of(), allOfTpch(), scaleFactor, memoryMiB);
      List<String> spilled = Runs.totalCells(all, result -> result.spillBytes() / 1e6, 0);
      report.paragraph(
          "Stock spills %s MB, and Spillpack %s MB.".formatted(spilled.get(0), spilled.get(1)));
    }
  }

  private Map<String, String> allOfTpch() throws IOException {
    return standardQueries(IntStream.rangeClosed(1, 22));
  }

  private void tpchWithHashJoins() throws IOException {
    try (SparkRace race =
        new SparkRace("sql.autoBroadcastJoinThreshold=100k", "sql.shuffle.partitions=8")
            .add(PLUGIN, "spillpack.hash-join=prefer")) {
      describe(
          race,
          "1 GiB of memory, 8 shuffle partitions, and a broadcast threshold of 100 KiB, which stands for"
              + " the default at SF 100",
          1);
      report.paragraph("Spillpack has `hash-join=prefer`, which the estimated gain leaves out.");
      tabulate(race, List.of(), allOfTpch(), 1, 1024);
    }
  }

  private void describe(SparkRace race, String settings, double scaleFactor) {
    report.paragraph(
        ("%s with %s. It runs one task at a time, at SF %s, from Parquet in the page cache. Each query"
                + " runs once at SF 0.1 to warm up, and the figures are %s.")
            .formatted(
                race.name(),
                settings,
                number(scaleFactor, 0),
                rounds == 1
                    ? "those of the next run"
                    : "the median of the next " + rounds + " runs"));
  }

  private List<Runs> tabulate(
      SparkRace race,
      List<String> rivals,
      Map<String, String> queries,
      double scaleFactor,
      int memoryMiB)
      throws IOException {
    QueryTable table = new QueryTable(report, rivals);
    for (Map.Entry<String, String> query : queries.entrySet()) {
      QueryTrial trial = trial(query.getValue(), scaleFactor, memoryMiB);
      table.add(query.getKey(), warmAndRace(race, query.getKey(), trial));
    }
    return table.end();
  }

  private Runs warmAndRace(SparkRace race, String name, QueryTrial trial) throws IOException {
    race.race("warm-up", trial(trial.query(), 0.1, trial.memoryMiB()), 1, 0);
    return race.race(name, trial, 0, rounds);
  }

  private static QueryTrial trial(String query, double scaleFactor, int memoryMiB) {
    return new QueryTrial(TPCH, scaleFactor * SCALE_FACTOR_1, memoryMiB, true, query);
  }

  private static double shuffledMegabytes(Result result) {
    return result.shuffleBytes() / 1e6;
  }
}
