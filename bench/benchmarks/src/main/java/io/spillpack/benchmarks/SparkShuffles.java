package io.spillpack.benchmarks;

import static io.spillpack.benchmarks.Report.number;

import io.spillpack.benchmarks.SparkRace.Runs;
import io.spillpack.harness.trial.QueryTrial;
import io.spillpack.harness.trial.QueryTrial.Result;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Shuffles that are hard on a writer, against stock Spark with lz4. The argument is the rounds. */
public final class SparkShuffles {
  /** With its length, such a row has 108 bytes. */
  private static final String SALE =
      "id, id DIV 4 AS basket, PMOD(HASH(id), 200000) AS product, PMOD(HASH(id, 1), 50) AS quantity,"
          + " PMOD(HASH(id, 2), 1000000) / 100D AS price, DATE_FROM_UNIX_DATE(INT(id DIV 9000)) AS day,"
          + " ELEMENT_AT(ARRAY('by air', 'by rail', 'by ship'), 1 + PMOD(HASH(id, 3), 3)) AS mode,"
          + " CONCAT('account numbered', PMOD(HASH(id, 4), 900000) + 100000) AS buyer";

  private static final long ROWS_IN_2_GB = 18_500_000;
  private static final int LITTLE_MEMORY_MIB = 64;

  private SparkShuffles() {}

  public static void main(String[] arguments) throws IOException {
    int rounds = Integer.parseInt(arguments[0]);
    Report report = new Report("spark-shuffles", "Hard shuffles on Spark");
    try (SparkRace race = new SparkRace().add(SparkRace.PLUGIN)) {
      report.paragraph(
          ("%s shuffles generated rows into 200 partitions, and reads them back. The figures are the"
                  + " median of %d runs after one to warm up.")
              .formatted(race.name(), rounds));
      report.table(1, List.of("shuffle", "stock task CPU s", "Spillpack", "ratio", "bytes, ratio"));
      String text = "id, REPEAT(CONCAT(MD5(STRING(id)), ' and '), 27000) AS text";
      addRow(
          report,
          race,
          rounds,
          "one task of 200 MB in 64 MiB",
          shuffle(SALE, "id", ROWS_IN_2_GB / 10, 1, LITTLE_MEMORY_MIB));
      addRow(
          report,
          race,
          rounds,
          "one task of 2 GB in 64 MiB",
          shuffle(SALE, "id", ROWS_IN_2_GB, 1, LITTLE_MEMORY_MIB));
      addRow(report, race, rounds, "200 tasks of 50 rows", shuffle(SALE, "id", 10_000, 200));
      addRow(report, race, rounds, "rows of 1 MB", shuffle(text, "id", 600, 2));
      addRow(
          report,
          race,
          rounds,
          "one hot partition",
          shuffle(SALE, "IF(id % 100 = 0, id, 0)", 3_000_000, 2));
    }
    try (SparkRace race = new SparkRace("io.encryption.enabled=true").add(SparkRace.PLUGIN)) {
      addRow(report, race, rounds, "I/O encryption", shuffle(SALE, "id", 3_000_000, 2));
    }
    report.write();
  }

  private static QueryTrial shuffle(String columns, String key, long rows, int tasks) {
    return shuffle(columns, key, rows, tasks, QueryTrial.SPARKS_OWN_MEMORY);
  }

  private static QueryTrial shuffle(
      String columns, String key, long rows, int tasks, int memoryMiB) {
    String query =
        "SELECT SUM(HASH(*)) FROM (SELECT %s FROM RANGE(0, %d, 1, %d) DISTRIBUTE BY %s)"
            .formatted(columns, rows, tasks, key);
    return new QueryTrial(SparkRace.TPCH, 0, memoryMiB, true, query);
  }

  private static void addRow(
      Report report, SparkRace race, int rounds, String name, QueryTrial trial) throws IOException {
    Runs runs = race.race(name, trial, 1, rounds);
    List<String> cells = new ArrayList<>(List.of(name));
    cells.addAll(runs.cells(Result::taskCpuSeconds, 2));
    cells.add(number(runs.ratio(Result::shuffleBytes), 2));
    report.row(cells);
  }
}
