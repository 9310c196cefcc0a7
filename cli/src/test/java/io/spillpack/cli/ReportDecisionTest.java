package io.spillpack.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@code report} makes of sound logs. it/report.sh holds it against real runs. */
class ReportDecisionTest extends CommandTest {
  private static final String PLUGIN = "io.spillpack.spark.SpillpackPlugin";
  private static final String WITH_PLUGIN =
      "'spark.plugins.defaultList':'%s','spark.plugins.internal.conf.%s.version':'0.3.0'"
          .formatted(PLUGIN, PLUGIN);
  private static final String ON = figures("shuffle.storedBytes=400 shuffle.stockBytes=1000");
  private static final String DRY_RUN =
      figures(
          "shuffle.storedBytes=1000 shuffle.stockBytes=1000 shuffle.dryRunStockBytes=1000"
              + " shuffle.dryRunBytes=400 shuffle.dryRunZstdBytes=550");

  private int applications;

  @Test
  void jobsAreRankedByTheTimeToGainAndNotByTheirSize() throws IOException {
    log("scan", "2026-03-01", "", task(0, 90_000, 100, 0, ""));
    log("sort", "2026-03-02", WITH_PLUGIN, task(0, 20_000, 2_000, 4_000, DRY_RUN));
    log("sort", "2026-03-03", WITH_PLUGIN, task(0, 20_000, 2_000, 4_000, DRY_RUN));
    log(
        "done",
        "2026-03-04",
        WITH_PLUGIN,
        task(0, 50_000, 9_000, 9_000, ON + figures("fallbacks=3")));

    JsonObject report = run("report", "--json", directory).succeeded().json();
    assertThat(column(report, "jobs", "name")).containsExactly("sort", "scan", "done");
    assertThat(column(report, "jobs", "sortTimeMs")).containsExactly("8000", "0", "9000");
    assertThat(column(report, "applications", "id"))
        .containsExactly("app-3", "app-2", "app-1", "app-4");
    assertThat(run("report", directory).text())
        .containsPattern(
            "sort +dry run +2 +40.0 s +10% +1% +20% +[1-9].* s +2.0 kB +- +1.2 kB \\(60%\\) +900 B \\(45%\\)\n")
        .containsPattern("done +on +1 +50.0 s +18% +0% +18% +- +400 B +600 B \\(60%\\) +- +-\n")
        .containsPattern(
            "app-4 +done +ada +2026-03-04 00:00 +4.3.0 +0.3.0 +on +50.0 s +400 B +0 B +5.0 MB +3\n")
        .contains("Plain zstd would save an estimated 900 B in 2 dry runs.");
  }

  @Test
  void aJobThatHasBeenTurnedOnHasNothingLeftToGain() throws IOException {
    log("job", "2026-03-01", WITH_PLUGIN, task(0, 20_000, 2_000, 4_000, DRY_RUN));
    log("job", "2026-03-02", WITH_PLUGIN, task(0, 15_000, 500, 2_000, ON));
    JsonObject report = run("report", "--json", directory).succeeded().json();
    assertThat(column(report, "jobs", "status")).containsExactly("on");
    assertThat(column(report, "jobs", "estimatedGainMs")).containsExactly("null");
  }

  @Test
  void aRunUnderTheCodecStockHasAllItsGainBeforeIt() throws IOException {
    String counted = figures("shuffle.storedBytes=1000 shuffle.stockBytes=1000");
    log("job", "2026-03-01", "", task(0, 20_000, 2_000, 4_000, ""));
    log("job", "2026-03-02", WITH_PLUGIN, task(0, 20_000, 2_000, 4_000, counted));
    JsonObject report = run("report", "--json", directory).succeeded().json();
    List<String> gains = column(report, "applications", "estimatedGainMs");
    assertThat(column(report, "jobs", "status")).containsExactly("codec stock");
    assertThat(gains.get(0)).isEqualTo(gains.get(1));
    assertThat(column(report, "jobs", "estimatedGainMs"))
        .containsExactly(Long.toString(2 * Long.parseLong(gains.get(0))));
  }

  @Test
  void whatADisabledSessionWroteCountsToo() throws IOException {
    String small = figures("shuffle.storedBytes=70 shuffle.stockBytes=100");
    log("job", "2026-03-01", WITH_PLUGIN, task(0, 1, 0, 0, small) + task(1, 1, 0, 0, ""));
    assertThat(run("report", directory).text()).containsPattern("140 B +30 B \\(18%\\)");
  }

  @Test
  void theBytesThatACompactionDroppedAreUnknown() throws IOException {
    Path log = log("job", "2026-03-01", WITH_PLUGIN, "");
    Files.move(log, log.resolveSibling("events_3_app-1.compact"));
    JsonObject report = run("report", "--json", directory).succeeded().json();
    assertThat(column(report, "jobs", "shuffleBytes")).containsExactly("null");
    assertThat(column(report, "jobs", "status")).containsExactly("on");
  }

  @Test
  void aPieceWithoutTheStartIsNoApplicationAndACopyIsNoLoss() throws IOException {
    Path log = log("job", "2026-03-01", WITH_PLUGIN, task(0, 1, 0, 0, ON));
    Files.copy(log, log.resolveSibling("copy"));
    file("last.json", task(0, 1, 0, 0, ON).replace('\'', '"').getBytes(UTF_8));
    file("app-1.inprogress", new byte[0]);
    Outcome outcome = run("report", directory);
    assertThat(outcome.errors).contains("last.json: it does not hold the start");
    assertThat(outcome.text())
        .contains("600 B in 1 application.\nSkipped 2 logs.\nLeft out 1 duplicate.\n");
  }

  @Test
  void theTasksOfRddsGainNoTime() throws IOException {
    log("rdd", "2026-03-01", "", job(0, null) + task(0, 20_000, 2_000, 0, ""));
    log("sql", "2026-03-01", "", job(0, "7") + task(0, 20_000, 2_000, 0, ""));
    List<String> gains =
        column(run("report", "--json", directory).json(), "jobs", "estimatedGainMs");
    assertThat(Long.parseLong(gains.get(0))).isBetween(1L, 20_000L);
    assertThat(gains.get(1)).isEqualTo("0");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          'spark.shuffle.manager':'SORT'                                    | not on
          'spark.shuffle.manager':'org.example.Remote'                      | not on, another engine
          'spark.plugins':'$','spark.shuffle.manager':'org.example.Remote'  | on, another engine
          'spark.plugins':'org.example.Other, $'                            | nothing written
          'spark.plugins':'$','spark.spillpack.enabled':' Off'              | disabled
          'spark.io.compression.codec':'io.spillpack.spark.SpillpackCodec'  | codec alone
          """)
  void itSaysWhyThereAreNoFigures(String settings, String status) throws IOException {
    log("job", "2026-03-01", settings.replace("$", PLUGIN), task(0, 1000, 100, 0, ""));
    JsonObject report = run("report", "--json", directory).succeeded().json();
    assertThat(column(report, "applications", "status")).containsExactly(status);
    assertThat(column(report, "applications", "mode")).containsExactly("no figures");
    assertThat(column(report, "jobs", "estimatedGainMs").equals(List.of("null")))
        .isEqualTo(status.contains("another engine") || status.equals("nothing written"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"2026-03-02", " 2026-03-01 12:00", "2026-03-01t23:00:00-01:00"})
  void sinceTakesADate(String date) throws IOException {
    log("old", "2026-03-01", "", "not read");
    log("new", "2026-03-02", "", "");
    Outcome outcome = run("report", "--json", "--since", date, directory).succeeded();
    assertThat(column(outcome.json(), "jobs", "name")).containsExactly("new");
  }

  @Test
  void sinceTakesAnAgeAndTopLeavesTheTotalsWhole() throws IOException {
    for (int days : List.of(2, 3, 9)) {
      String date = Instant.now().minus(Duration.ofDays(days)).toString().substring(0, 10);
      log("job " + days, date, WITH_PLUGIN, task(0, 1000, 0, 0, ON));
    }
    assertThat(run("report", "--since", "1 week", "--top", "1", directory).succeeded().text())
        .contains("1 of 2 jobs", "saved an estimated 1.2 kB in 2 applications");
    assertThat(run("report", "--since", "1h", directory).succeeded().text())
        .startsWith("No application");
    run("report", "--since", "2026-02-30", directory).failed(2, "a date such as");
  }

  @Test
  void twoRunsAreComparedByQuery() throws IOException {
    String count = query(1, "count", 500, -1);
    Path before = log("job", "2026-03-01", "", query(0, "save 03-01", 4000, 21) + count);
    Path after = log("job", "2026-03-02", WITH_PLUGIN, count + query(2, "save 03-02", 3000, 14));

    String text = run("report", "--before", before, "--after", after).succeeded().text();

    assertThat(text)
        .containsPattern(
            "save 03-01 +4.0 s +3.0 s +0.75 +2.0 s +1.5 s +0.75 +70 B +70 B +1.00 +1 +1 +21 +14\n")
        .containsPattern("count +0.5 s +0.5 s +1.00 .* +1 +1 +- +-\n")
        .containsPattern("whole application .* +2 +2 +21 +14\n");
    assertThat(run("report", directory, "--before", "app-1", "--after", "app-2").text())
        .isEqualTo(text);
    run("report", directory, "--before", "app-1", "--after", "app-9").failed(3, "the id app-9");
    run("report", "--before", directory, "--after", after)
        .failed(3, "stands for 2 runs; with their logs as a PATH, name one, such as " + after);
    assertThat(run("report", directory, "--before", before, "--after", after).text())
        .isEqualTo(text);
    run("report", "--before", before).failed(2, "--after");
  }

  @Test
  void aQueryThatOnlyOneRunHasStandsAlone() throws IOException {
    Path before = log("job", "2026-03-01", "", query(0, "count", 500, -1));
    Path after = log("job", "2026-03-02", "", query(0, "new", 9, -1) + query(1, "count", 400, -1));
    JsonObject report = run("report", "--json", "--before", before, "--after", after).json();
    assertThat(column(report, "queries", "description")).containsExactly("count", "new");
    assertThat(column(report, "queries", "before").get(1)).isEqualTo("null");
  }

  @ParameterizedTest
  @CsvSource({"'Run Time\":1000', 'Run Time\":null'", "'\"Update\":\"77\"', '\"Update\":\"long\"'"})
  void aTimeThatCannotBeReadIsAnError(String sound, String unreadable) throws IOException {
    String task = task(0, 1000, 100, 77, "").replace('\'', '"').replace(sound, unreadable);
    assertThat(run("report", log("job", "2026-03-01", "", task)).errors).contains("is no count");
  }

  @Test
  void aFileUrlIsTakenWithOrWithoutEscapes() throws IOException {
    Path log = log("with space", "2026-03-01", "", "");
    for (String url : List.of("file:" + log, "file://" + log, log.toUri().toString())) {
      assertThat(run("report", url).succeeded().text()).contains("app-1");
    }
  }

  private static List<String> column(JsonObject report, String list, String field) {
    return report.getAsJsonArray(list).asList().stream()
        .map(row -> row.getAsJsonObject().get(field))
        .map(
            (JsonElement value) -> value.isJsonPrimitive() ? value.getAsString() : value.toString())
        .toList();
  }

  private Path log(String name, String date, String settings, String events) throws IOException {
    long start = Instant.parse(date + "T00:00:00Z").toEpochMilli();
    String text =
        """
        {'Event':'SparkListenerLogStart','Spark Version':'4.3.0'}
        {'Event':'SparkListenerEnvironmentUpdate','Spark Properties':{%s}}
        {'Event':'SparkListenerApplicationStart','App Name':'%s','App ID':'app-%d','Timestamp':%d,'User':'ada'}
        %s{'Event':'SparkListenerApplicationEnd','Timestamp':%d}
        """
            .formatted(settings, name, ++applications, start, events, start + 60_000);
    return file(name + applications, text.replace('\'', '"').getBytes(UTF_8));
  }

  /** The write, if there are files, is a query within the one that is described. */
  private static String query(int id, String description, int millis, int files) {
    String event =
        "{'Event':'org.apache.spark.sql.execution.ui.SparkListener%s','executionId':%d,%s}\n";
    String plan =
        "'sparkPlanInfo':{'children':[{'children':[],'metrics':[{'name':'%s','accumulatorId':5}]}]}"
            .formatted(files < 0 ? "number of output rows" : "number of written files");
    int inner = 100 + id;
    return event.formatted("SQLExecutionStart", id, "'description':'" + description + "','time':0")
        + event.formatted(
            "SQLExecutionStart", inner, "'rootExecutionId':" + id + ",'time':1," + plan)
        + job(id, Integer.toString(inner))
        + task(id, millis, 0, 0, "")
        + event.formatted("DriverAccumUpdates", inner, "'accumUpdates':[[4,99],[5," + files + "]]")
        + event.formatted("SQLExecutionEnd", inner, "'time':2")
        + event.formatted("SQLExecutionEnd", id, "'time':" + millis);
  }

  private static String job(int stage, String query) {
    return "{'Event':'SparkListenerJobStart','Job ID':%d,'Stage IDs':[%d],'Properties':{%s}}\n"
        .formatted(stage, stage, query == null ? "" : "'spark.sql.execution.id':'" + query + "'");
  }

  private static String task(int stage, long millis, long writing, long sorting, String figures) {
    return """
        {'Event':'SparkListenerTaskEnd','Stage ID':%d,'Task End Reason':{'Reason':'Success'},\
        'Task Info':{'Accumulables':[%s{'Name':'sort time','Update':'%d','Metadata':'sql'}]},\
        'Task Metrics':{'Executor Run Time':%d,'Executor CPU Time':%d,'Peak Execution Memory':5000000,\
        'Disk Bytes Spilled':0,'Shuffle Read Metrics':{'Fetch Wait Time':200},\
        'Shuffle Write Metrics':{'Shuffle Bytes Written':70,'Shuffle Write Time':%d}}}
        """
        .formatted(stage, figures, sorting, millis, millis * 500_000, writing * 1_000_000);
  }

  private static String figures(String values) {
    return values.replaceAll("(\\S+)=(\\d+) ?", "{'Name':'spillpack.$1','Value':'$2'},");
  }
}
