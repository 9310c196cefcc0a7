package io.spillpack.benchmarks;

import static io.spillpack.benchmarks.Report.number;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.spillpack.harness.trial.Engine;
import io.spillpack.harness.trial.EngineProcess;
import io.spillpack.harness.trial.QueryTrial;
import io.spillpack.harness.trial.QueryTrial.Result;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.zip.ZipFile;

/** Stock Spark and Sparks with other settings. Each has a JVM of its own, and they take turns. */
final class SparkRace implements AutoCloseable {
  static final String PLUGIN = "plugins=io.spillpack.spark.SpillpackPlugin";

  /** The scale of the workloads at which TPC-H has the scale factor 1. */
  static final double SCALE_FACTOR_1 = 40;

  /** Between them, these have all the tables of TPC-H. */
  static final List<String> TPCH = List.of("Q5", "Q9");

  static final String COMET = "Comet";

  /** As in bench/engines.sh. */
  private static final String SPARK_OF_COMET = "4.1.4";

  private final String otherVersion;
  private final List<String> common;
  private final List<EngineProcess> engines = new ArrayList<>();

  /** Starts stock Spark. Settings are given without {@code spark.}, and hold for all. */
  SparkRace(String... common) throws IOException {
    this("", List.of(common));
  }

  private SparkRace(String otherVersion, List<String> common) throws IOException {
    this.otherVersion = otherVersion;
    this.common = common;
    add();
  }

  /** Starts stock Spark, in a version that Comet can join. */
  static SparkRace forComet() throws IOException {
    return new SparkRace(SPARK_OF_COMET, List.of());
  }

  /** Starts a contender. They are numbered from 1. */
  SparkRace add(String... settings) throws IOException {
    return start(List.of(settings));
  }

  /** Starts Comet as its guide says, with this much memory off the heap. */
  SparkRace addComet(String memory) throws IOException {
    return start(
        List.of(
            "plugins=org.apache.spark.CometPlugin",
            "shuffle.manager=org.apache.spark.sql.comet.execution.shuffle.CometShuffleManager",
            "memory.offHeap.enabled=true",
            "memory.offHeap.size=" + memory),
        System.getProperty("comet.jar"));
  }

  private SparkRace start(List<String> settings, String... moreJars) throws IOException {
    List<String> options = new ArrayList<>();
    for (List<String> some : List.of(common, settings)) {
      some.forEach(setting -> options.add("-Dspark." + setting));
    }
    options.add("-Dtables=" + Path.of("bench", "target", "tables").toAbsolutePath());
    engines.add(Engine.SPARK.start(Path.of(""), otherVersion, options, "QuerySession", moreJars));
    return this;
  }

  String name() {
    return engines.get(0).name();
  }

  /** Runs a trial on each Spark in each round, and fails unless all give stock's answer. */
  Runs race(String name, QueryTrial trial, int warmUps, int rounds) throws IOException {
    Runs runs = new Runs(engines.stream().<List<Result>>map(unused -> new ArrayList<>()).toList());
    for (int round = 1 - warmUps; round <= rounds; round++) {
      long expected = 0;
      for (int engine = 0; engine < engines.size(); engine++) {
        Result result = run(engine, name, trial);
        expected = engine == 0 ? result.answer() : expected;
        if (result.answer() != expected) {
          throw new IllegalStateException(name + " has another answer than on stock");
        }
        if (round > 0) {
          runs.byEngine().get(engine).add(result);
        }
      }
    }
    return runs;
  }

  Result run(int engine, String name, QueryTrial trial) throws IOException {
    String label = name + " on " + (engine == 0 ? "stock" : "contender " + engine);
    Result result = Result.parse(engines.get(engine).ask(trial.format(), label));
    System.err.printf("%s: %s%n", label, result);
    return result;
  }

  @Override
  public void close() {
    engines.forEach(EngineProcess::close);
  }

  /** Returns a query of TPC-H from Spark SQL's test jar. */
  static String tpchQuery(String jarOfQueries, int query) throws IOException {
    try (ZipFile jar = new ZipFile(jarOfQueries)) {
      byte[] bytes = jar.getInputStream(jar.getEntry("tpch/q" + query + ".sql")).readAllBytes();
      return oneLine(new String(bytes, UTF_8));
    }
  }

  static String oneLine(String query) {
    return query.replaceAll("--.*", "").replaceAll("\\s+", " ").strip();
  }

  static List<String> sideBySide(double stock, double ours, int decimals) {
    String ratio = stock == 0 ? "-" : number(ours / stock, 2);
    return List.of(number(stock, decimals), number(ours, decimals), ratio);
  }

  /** The results of one trial. */
  record Runs(List<List<Result>> byEngine) {
    double median(int engine, ToDoubleFunction<Result> figure) {
      return Medians.of(byEngine.get(engine), figure);
    }

    /** Returns the first contender's figure over stock's. */
    double ratio(ToDoubleFunction<Result> figure) {
      return median(1, figure) / median(0, figure);
    }

    List<String> cells(ToDoubleFunction<Result> figure, int decimals) {
      return sideBySide(median(0, figure), median(1, figure), decimals);
    }

    static double total(List<Runs> all, int engine, ToDoubleFunction<Result> figure) {
      return all.stream().mapToDouble(runs -> runs.median(engine, figure)).sum();
    }

    static List<String> totalCells(List<Runs> all, ToDoubleFunction<Result> figure, int decimals) {
      return sideBySide(total(all, 0, figure), total(all, 1, figure), decimals);
    }
  }
}
