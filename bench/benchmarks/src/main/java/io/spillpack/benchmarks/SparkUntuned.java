package io.spillpack.benchmarks;

import io.spillpack.benchmarks.SparkRace.Runs;
import io.spillpack.harness.trial.QueryTrial;
import io.spillpack.harness.trial.QueryTrial.Result;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.jfree.data.category.DefaultCategoryDataset;

/**
 * The README's figures: queries under Spark's defaults, on tables that had no part in tuning the
 * codec, the shuffle or the sort. Keep it so. The arguments are the rounds, and a directory with
 * names.csv and unihan.tsv.
 */
public final class SparkUntuned {
  private record Query(String name, String text) {}

  /** The source is a query in which {@code $directory} stands for that of the files. */
  private record Table(String title, String name, String source, List<Query> queries) {}

  private static final List<String> CONTENDERS = List.of("Spillpack", "zstd", SparkRace.COMET);

  private static final List<Table> TABLES =
      List.of(
          new Table(
              "Baby names (real)",
              "names",
              """
              SELECT INT(_c0) AS year, _c1 AS sex, _c2 AS name, INT(_c3) AS births, DOUBLE(_c4) AS share
              FROM csv.`$directory/names.csv`
              """,
              List.of(
                  new Query(
                      "rank in each year",
                      "SELECT *, RANK() OVER (PARTITION BY year, sex ORDER BY births DESC) FROM names"),
                  new Query(
                      "change by year",
                      "SELECT *, births - LAG(births) OVER (PARTITION BY name, sex ORDER BY year) FROM names"),
                  new Query(
                      "sum by decade",
                      "SELECT name, year DIV 10, SUM(births), MAX(share) FROM names GROUP BY ALL"))),
          new Table(
              "Unihan (real text)",
              "unihan",
              """
              SELECT parts[0] AS code, parts[1] AS field, parts[2] AS value
              FROM (SELECT SPLIT(value, '\\t') AS parts FROM text.`$directory/unihan.tsv`)
              """,
              List.of(
                  new Query(
                      "order by value",
                      "SELECT *, ROW_NUMBER() OVER (PARTITION BY field ORDER BY value, code) FROM unihan"),
                  new Query(
                      "join on values",
                      "SELECT * FROM unihan JOIN (SELECT field, value, COUNT(*) FROM unihan GROUP BY ALL)"
                          + " USING (field, value)"))),
          new Table(
              "Clicks by UUID (generated)",
              "clicks",
              """
              SELECT $uuid(id) AS click, $uuid(-1 - PMOD(HASH(id), 300000)) AS visitor,
                TIMESTAMP_MILLIS(1767225600000 + id * 40 + PMOD(HASH(id, 1), 900)) AS at,
                CONCAT('/shop/', INT(POW(PMOD(HASH(id, 2), 1000) / 1000, 3) * 20000)) AS page,
                ELEMENT_AT(ARRAY('view', 'view', 'view', 'cart', 'buy'), 1 + PMOD(HASH(id, 3), 5)) AS action
              FROM RANGE(0, 1500000, 1, 2)
              """
                  .replaceAll(
                      "\\$uuid\\((.*?)\\) AS",
                      "REGEXP_REPLACE(MD5(STRING($1)), '(.{8})(.{4})(.{4})(.{4})', '\\$1-\\$2-\\$3-\\$4-') AS"),
              List.of(
                  new Query(
                      "time between clicks",
                      "SELECT *, LAG(at) OVER (PARTITION BY visitor ORDER BY at, click) FROM clicks"),
                  new Query(
                      "visitors by page",
                      "SELECT page, action, COUNT(DISTINCT visitor) FROM clicks GROUP BY ALL"))));

  private SparkUntuned() {}

  public static void main(String[] arguments) throws IOException {
    int rounds = Integer.parseInt(arguments[0]);
    Report report = new Report("spark-untuned", "Tables that Spillpack was not tuned on");
    List<List<Runs>> byTable = new ArrayList<>();
    try (SparkRace race =
        SparkRace.forComet()
            .add(SparkRace.PLUGIN)
            .add("io.compression.codec=zstd")
            .addComet("2g")) {
      report.paragraph(
          ("%s with its default settings runs one task at a time, from Parquet in the page cache. The"
                  + " figures are the median of %d runs after one to warm up.")
              .formatted(race.name(), rounds));
      QueryTable figures = new QueryTable(report, CONTENDERS.subList(1, CONTENDERS.size()));
      for (Table table : TABLES) {
        load(race, table, Path.of(arguments[1]).toAbsolutePath());
        List<Runs> runs = new ArrayList<>();
        for (Query query : table.queries()) {
          QueryTrial trial = trial("SELECT SUM(HASH(*)) FROM (" + query.text() + ")");
          runs.add(race.race(query.name(), trial, 1, rounds));
          figures.add(table.name() + ", " + query.name(), runs.get(runs.size() - 1));
        }
        byTable.add(runs);
      }
      figures.end();
    }
    Plot plot = new Plot();
    draw(plot.labelledBars("Time, over stock lz4"), byTable, Result::seconds);
    draw(plot.labelledBars("Shuffled bytes, over stock lz4"), byTable, QueryTable.MEGABYTES);
    plot.write(report.image("Time and bytes on each table, over stock lz4's"));
    report.write();
  }

  private static void load(SparkRace race, Table table, Path directory) throws IOException {
    Path parquet = directory.resolve(table.name());
    String source = table.source().replace("$directory", directory.toString());
    race.run(
        0,
        "writing",
        trial("INSERT OVERWRITE DIRECTORY '" + parquet + "' USING parquet " + source));
    String view = "CREATE TEMPORARY VIEW %s USING parquet OPTIONS (path '%s')";
    race.race(table.name(), trial(view.formatted(table.name(), parquet)), 1, 0);
  }

  private static void draw(
      DefaultCategoryDataset chart, List<List<Runs>> byTable, ToDoubleFunction<Result> figure) {
    for (int table = 0; table < TABLES.size(); table++) {
      for (int engine = 1; engine <= CONTENDERS.size(); engine++) {
        double ratio = QueryTable.overStock(byTable.get(table), engine, figure);
        chart.addValue(ratio, CONTENDERS.get(engine - 1), TABLES.get(table).title());
      }
      chart.addValue(1, "stock lz4", TABLES.get(table).title());
    }
  }

  private static QueryTrial trial(String query) {
    return new QueryTrial(
        SparkRace.TPCH, 0, QueryTrial.SPARKS_OWN_MEMORY, true, SparkRace.oneLine(query));
  }
}
