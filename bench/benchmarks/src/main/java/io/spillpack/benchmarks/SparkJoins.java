package io.spillpack.benchmarks;

import static io.spillpack.benchmarks.Report.number;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.spillpack.harness.trial.Engine;
import io.spillpack.harness.trial.EngineProcess;
import io.spillpack.harness.trial.JoinTrial;
import io.spillpack.harness.trial.JoinTrial.Result;
import io.spillpack.harness.workload.Workload;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;
import java.util.zip.ZipFile;

/**
 * Spark's hybrid hash join against stock Spark with lz4. Each has a JVM of its own, and they take
 * turns. The arguments are the part's name, the rounds, and for TPC-H the jar with its queries.
 */
public final class SparkJoins {
  private static final int WARM_UPS = 1;
  private static final int AMPLE_MEMORY_MIB = 1024;
  private static final double SCALE_FACTOR_1 = 40;
  private static final List<String> TPCH = List.of("Q5", "Q9");

  /**
   * A join, at the scale at which its build side's rows are four times the memory.
   *
   * @param builds the names of the smaller sides, for a hint
   */
  private record Join(String name, String builds, JoinTrial trial) {
    static Join of(String name, String builds, double scale, int memoryMiB) {
      String query = oneLine(Workload.named(name).query());
      boolean manyStages = builds.contains(",");
      return new Join(
          name, builds, new JoinTrial(List.of(name), scale, memoryMiB, manyStages, query));
    }

    JoinTrial hashedInAmpleMemory() {
      String hinted =
          trial.query().replaceFirst("SELECT", "$0 /*+ SHUFFLE_HASH(" + builds + ") */");
      return new JoinTrial(
          trial.workloads(), trial.scale(), AMPLE_MEMORY_MIB, trial.whole(), hinted);
    }
  }

  private static final String WITH_PARTSUPP =
      "SELECT * FROM lineitem JOIN partsupp ON l_partkey = ps_partkey AND l_suppkey = ps_suppkey";

  private static final List<Join> JOINS =
      List.of(
          Join.of("lineitem", "orders", 10, 16),
          new Join("partsupp", "partsupp", new JoinTrial(TPCH, 10, 8, false, WITH_PARTSUPP)),
          Join.of("A", "b", 5, 64),
          Join.of("B", "s", 6, 8),
          Join.of("C", "o, c, p", 19, 8));

  private final EngineProcess stock;
  private final EngineProcess ours;
  private final int rounds;
  private final Report report;

  private SparkJoins(EngineProcess stock, EngineProcess ours, int rounds, Report report) {
    this.stock = stock;
    this.ours = ours;
    this.rounds = rounds;
    this.report = report;
  }

  public static void main(String[] arguments) throws IOException {
    boolean tpch = arguments[0].equals("spark-join-tpch");
    List<String> settings =
        tpch
            ? List.of("sql.autoBroadcastJoinThreshold=100k", "sql.shuffle.partitions=8")
            : List.of(
                "sql.autoBroadcastJoinThreshold=-1",
                "sql.shuffle.partitions=1",
                "sql.adaptive.enabled=false");
    Report report = new Report(arguments[0], "Spark's hybrid hash join");
    try (EngineProcess stock = start(settings);
        EngineProcess ours =
            start(
                settings,
                "-Dspark.plugins=io.spillpack.spark.SpillpackPlugin",
                "-Dspark.spillpack.hash-join=prefer")) {
      SparkJoins benchmark = new SparkJoins(stock, ours, Integer.parseInt(arguments[1]), report);
      switch (arguments[0]) {
        case "spark-join" -> benchmark.spilling();
        case "spark-join-fits" -> benchmark.fitting();
        case "spark-join-tenfold" -> benchmark.tenfold();
        case "spark-join-tpch" -> benchmark.tpch(arguments[2]);
        default -> throw new IllegalArgumentException("there is no part " + arguments[0]);
      }
    }
    report.write();
  }

  private static EngineProcess start(List<String> settings, String... more) throws IOException {
    List<String> options = new ArrayList<>(List.of(more));
    settings.forEach(setting -> options.add("-Dspark." + setting));
    options.add("-Dtables=" + Path.of("bench", "target", "tables").toAbsolutePath());
    return Engine.SPARK.start(Path.of(""), "", options, "JoinSession");
  }

  private void spilling() throws IOException {
    report.paragraph(
        "%s sorts and merges. The figures are the median of %d runs after %d to warm up."
            .formatted("Stock " + stock.name(), rounds, WARM_UPS));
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
      Runs runs = race(join.name(), join.trial(), WARM_UPS);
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
            .formatted(stock.name(), rounds, WARM_UPS));
    report.table(1, List.of("join", "stock CPU s", "hybrid CPU s", "ratio", "hybrid peak MiB"));
    for (Join join : JOINS) {
      Runs runs = race(join.name() + " in memory", join.hashedInAmpleMemory(), WARM_UPS);
      List<String> cells = new ArrayList<>(List.of(join.name()));
      cells.addAll(runs.cells(Result::joinCpuSeconds, 2));
      cells.add(number(Medians.of(runs.ours(), Result::peakBytes) / 1048576, 0));
      report.row(cells);
    }
  }

  private void tenfold() throws IOException {
    report.paragraph(
        "%s joins lineitem and orders in 8 MiB. The two sizes take turns. The figures are the median of %d runs after %d to warm up."
            .formatted(ours.name(), rounds, WARM_UPS));
    report.table(1, List.of("TPC-H", "CPU s", "growth", "peak MiB", "spill MB"));
    NavigableMap<Double, List<Result>> resultsByFactor = new TreeMap<>();
    for (int round = 1 - WARM_UPS; round <= rounds; round++) {
      for (double factor : List.of(0.1, 1.0)) {
        JoinTrial trial = Join.of("lineitem", "orders", factor * SCALE_FACTOR_1, 8).trial();
        Result result = run(ours, "SF " + factor, trial);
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

  private void tpch(String jarOfQueries) throws IOException {
    report.paragraph(
        ("%s with one task at a time in 1 GiB, at SF 1, from Parquet in the page cache. It has adaptive"
                + " execution, 8 shuffle partitions, and a broadcast threshold of 100 KiB, which stands for"
                + " the default at SF 100. Each query runs once at SF 0.1 to warm up; the figures are"
                + " the median of the next %d runs.")
            .formatted(stock.name(), rounds));
    report.table(
        1,
        List.of("query", "stock task CPU s", "prefer", "ratio", "stock wall s", "prefer", "ratio"));
    double[] totals = new double[4];
    try (ZipFile jar = new ZipFile(jarOfQueries)) {
      for (int query = 1; query <= 22; query++) {
        byte[] bytes = jar.getInputStream(jar.getEntry("tpch/q" + query + ".sql")).readAllBytes();
        String text = oneLine(new String(bytes, UTF_8));
        JoinTrial small = new JoinTrial(TPCH, SCALE_FACTOR_1 / 10, AMPLE_MEMORY_MIB, true, text);
        run(stock, "warm-up", small);
        run(ours, "warm-up", small);
        Runs runs =
            race("Q" + query, new JoinTrial(TPCH, SCALE_FACTOR_1, AMPLE_MEMORY_MIB, true, text), 0);
        List<String> cells = new ArrayList<>(List.of("Q" + query));
        cells.addAll(runs.cells(Result::taskCpuSeconds, 2));
        cells.addAll(runs.cells(Result::seconds, 2));
        report.row(cells);
        totals[0] += Medians.of(runs.stock(), Result::taskCpuSeconds);
        totals[1] += Medians.of(runs.ours(), Result::taskCpuSeconds);
        totals[2] += Medians.of(runs.stock(), Result::seconds);
        totals[3] += Medians.of(runs.ours(), Result::seconds);
      }
    }
    List<String> cells = new ArrayList<>(List.of("all"));
    cells.addAll(sideBySide(totals[0], totals[1], 1));
    cells.addAll(sideBySide(totals[2], totals[3], 1));
    report.row(cells);
  }

  private Runs race(String name, JoinTrial trial, int warmUps) throws IOException {
    Runs runs = new Runs(new ArrayList<>(), new ArrayList<>());
    for (int round = 1 - warmUps; round <= rounds; round++) {
      Result expected = run(stock, name, trial);
      Result found = run(ours, name, trial);
      if (found.answer() != expected.answer()) {
        throw new IllegalStateException(name + " has another answer than on stock");
      }
      if (round > 0) {
        runs.stock().add(expected);
        runs.ours().add(found);
      }
    }
    return runs;
  }

  private Result run(EngineProcess engine, String name, JoinTrial trial) throws IOException {
    String side = engine.equals(stock) ? "stock" : "Spillpack";
    Result result = Result.parse(engine.ask(trial.format(), name + " on " + side));
    System.err.printf("%s on %s: %s%n", name, side, result);
    return result;
  }

  private record Runs(List<Result> stock, List<Result> ours) {
    double ratio(ToDoubleFunction<Result> figure) {
      return Medians.of(ours, figure) / Medians.of(stock, figure);
    }

    List<String> cells(ToDoubleFunction<Result> figure, int decimals) {
      return sideBySide(Medians.of(stock, figure), Medians.of(ours, figure), decimals);
    }
  }

  private static List<String> sideBySide(double stock, double ours, int decimals) {
    return List.of(number(stock, decimals), number(ours, decimals), number(ours / stock, 2));
  }

  private static String oneLine(String query) {
    return query.replaceAll("--.*", "").replaceAll("\\s+", " ").strip();
  }
}
