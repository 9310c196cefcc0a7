package io.spillpack.benchmarks;

import static io.spillpack.benchmarks.Report.number;

import io.spillpack.benchmarks.SparkRace.Runs;
import io.spillpack.harness.trial.QueryTrial;
import io.spillpack.harness.trial.QueryTrial.Result;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Our sort alone against Spark's with lz4, on each kind of key. The argument is the rounds. */
public final class SparkSorts {
  private record Kind(String name, String keys, String order) {}

  private static final long ROWS = 1_500_000;
  private static final int LITTLE_MEMORY_MIB = 16;

  /** What each row carries beside its keys. */
  private static final String PAYLOAD =
      "id, PMOD(HASH(id, 7), 50) AS quantity, PMOD(HASH(id, 8), 100000) AS price";

  private static final List<Kind> KINDS =
      List.of(
          new Kind("one number", "PMOD(XXHASH64(id), 10000000) AS a", "a"),
          new Kind(
              "several columns",
              "PMOD(HASH(id), 5000) AS a, DATE_FROM_UNIX_DATE(PMOD(HASH(id, 1), 2500)) AS b,"
                  + " PMOD(HASH(id, 2), 1000000) / 100D AS c",
              "a, b DESC, c"),
          new Kind(
              "URLs",
              "CONCAT('https://www.example.org/catalogue/', PMOD(HASH(id), 40), '/products/',"
                  + " PMOD(HASH(id, 1), 500000)) AS a",
              "a"),
          new Kind(
              "few distinct values",
              "ELEMENT_AT(ARRAY('pending', 'delivered', 'returned'), 1 + PMOD(HASH(id), 3)) AS a,"
                  + " PMOD(HASH(id, 1), 4) AS b",
              "a, b"),
          new Kind("wide decimals", "CAST(XXHASH64(id) DIV 1000000 AS DECIMAL(38, 4)) AS a", "a"),
          new Kind("sorted", "id DIV 7 AS a", "a, id"),
          new Kind("reversed", "id DIV 7 AS a", "a DESC, id DESC"));

  private final SparkRace race;
  private final int rounds;
  private final Report report = new Report("spark-sorts", "The sort alone");

  private SparkSorts(SparkRace race, int rounds) {
    this.race = race;
    this.rounds = rounds;
  }

  public static void main(String[] arguments) throws IOException {
    try (SparkRace race = new SparkRace().add(SparkRace.PLUGIN)) {
      SparkSorts benchmark = new SparkSorts(race, Integer.parseInt(arguments[0]));
      benchmark.eachKind();
      benchmark.tenfold();
      benchmark.report.write();
    }
  }

  private void eachKind() throws IOException {
    report.paragraph(
        ("%s sorts %s generated rows in one task, in memory and then in %d MiB. A figure is the task's"
                + " CPU, less that of generating the rows, as the median of %d runs after one to warm up.")
            .formatted(race.name(), number(ROWS, 0), LITTLE_MEMORY_MIB, rounds));
    report.table(
        2, List.of("keys", "where", "stock CPU s", "Spillpack", "ratio", "spilled bytes, ratio"));
    List<Runs> unsorted = new ArrayList<>();
    for (Kind kind : KINDS) {
      unsorted.add(
          race.race(kind.name(), trial(kind, ROWS, "", QueryTrial.SPARKS_OWN_MEMORY), 1, rounds));
    }
    double product = 1;
    List<Runs> spilling = new ArrayList<>();
    for (int memoryMiB : List.of(QueryTrial.SPARKS_OWN_MEMORY, LITTLE_MEMORY_MIB)) {
      boolean spills = memoryMiB == LITTLE_MEMORY_MIB;
      for (Kind kind : KINDS) {
        Runs runs = race.race(kind.name(), sorting(kind, ROWS, memoryMiB), 1, rounds);
        Runs input = unsorted.get(KINDS.indexOf(kind));
        double stock =
            runs.median(0, Result::taskCpuSeconds) - input.median(0, Result::taskCpuSeconds);
        double ours =
            runs.median(1, Result::taskCpuSeconds) - input.median(1, Result::taskCpuSeconds);
        List<String> cells =
            new ArrayList<>(List.of(kind.name(), spills ? "spilled" : "in memory"));
        cells.addAll(SparkRace.sideBySide(stock, ours, 2));
        cells.add(spills ? number(runs.ratio(Result::spillBytes), 2) : "");
        report.row(cells);
        product *= ours / stock;
        spilling.add(runs);
      }
    }
    report.paragraph(
        "The geometric mean of the CPU ratios is %s. In all, the spills take %s of stock's bytes."
            .formatted(
                number(Math.pow(product, 0.5 / KINDS.size()), 2),
                Runs.totalCells(spilling, Result::spillBytes, 0).get(2)));
  }

  /** The two sizes take turns, since the machine's speed drifts. */
  private void tenfold() throws IOException {
    List<Result> few = new ArrayList<>();
    List<Result> many = new ArrayList<>();
    for (int round = 0; round <= rounds; round++) {
      few.add(race.run(1, "once", sorting(KINDS.get(1), ROWS, LITTLE_MEMORY_MIB)));
      many.add(race.run(1, "tenfold", sorting(KINDS.get(1), 10 * ROWS, LITTLE_MEMORY_MIB)));
    }
    double growth =
        Medians.of(many.subList(1, many.size()), Result::taskCpuSeconds)
            / Medians.of(few.subList(1, few.size()), Result::taskCpuSeconds);
    report.paragraph(
        "Ten times the rows with several columns, in the same %d MiB, take %s times the task's CPU."
            .formatted(LITTLE_MEMORY_MIB, number(growth, 1)));
  }

  private static QueryTrial sorting(Kind kind, long rows, int memoryMiB) {
    return trial(kind, rows, "SORT BY " + kind.order(), memoryMiB);
  }

  private static QueryTrial trial(Kind kind, long rows, String clause, int memoryMiB) {
    String query =
        "SELECT %s, %s FROM RANGE(0, %d, 1, 1) %s".formatted(kind.keys(), PAYLOAD, rows, clause);
    return new QueryTrial(SparkRace.TPCH, 0, memoryMiB, false, query);
  }
}
