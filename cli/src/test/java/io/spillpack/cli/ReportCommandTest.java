package io.spillpack.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.ning.compress.lzf.LZFInputStream;
import com.ning.compress.lzf.LZFOutputStream;
import io.spillpack.cli.race.Contender;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Works on made-up logs. it/report.sh has Spark write real ones. */
class ReportCommandTest extends CommandTest {
  private static final String END = "{\"Event\":\"SparkListenerApplicationEnd\"}\n";
  private static final Map<String, Integer> ON =
      Map.of("shuffle.storedBytes", 400, "shuffle.stockBytes", 1000);
  private static final Map<String, Integer> DRY_RUN =
      Map.of("spill.storedBytes", 5000, "spill.stockBytes", 5000, "spill.dryRunBytes", 1000);

  private static final Contender GZIP =
      new Contender("gzip", GZIPOutputStream::new, GZIPInputStream::new);

  static Stream<Named<Contender>> codecs() {
    return Stream.of(
            new Contender("plain", sink -> sink, source -> source),
            GZIP,
            new Contender("lzf", LZFOutputStream::new, LZFInputStream::new),
            Contender.STOCK_LZ4,
            Contender.STOCK_ZSTD,
            Contender.STOCK_SNAPPY)
        .map(contender -> Named.of(contender.name(), contender));
  }

  @Test
  void withNoTimesInTheLogsItRanksByBytes() throws IOException {
    log("1", start("on") + task(0, ON) + END);
    log("2", start("stock") + task(0, Map.of()) + task(1, Map.of()) + END);
    log("3", start("dry") + task(0, DRY_RUN) + END);
    log("4", start("old") + task(0, Map.of("shuffle.storedBytes", 70)) + END);

    assertThat(run("report", directory).succeeded().text())
        .startsWith(
            """
            job    latest run   runs  task time  writes  waits  sorts  ~time to gain  written       ~saved   ~could save  ~zstd could
            dry    dry run         1          -       -      -      -              -   5.1 kB            -  4.0 kB (79%)            -
            on     on              1          -       -      -      -              -    430 B  600 B (58%)             -            -
            stock  no figures      1          -       -      -      -              -    200 B            -             -            -
            old    no estimate     1          -       -      -      -              -    100 B            -             -            -

            application  name   user  start, UTC  Spark  Spillpack  status       task time  shuffle   spill  peak memory  fallbacks
            app-dry      dry    -     -           -      -          dry run              -     70 B  5.0 kB            -          0
            app-on       on     -     -           -      -          on                   -    400 B    30 B            -          0
            app-stock    stock  -     -           -      -          no figures           -    140 B    60 B            -          -
            app-old      old    -     -           -      -          no estimate          -     70 B    30 B            -          0

            Spillpack saved an estimated 600 B in 1 application.
            Spillpack would save an estimated 4.0 kB in 1 dry run.
            """);
  }

  @Test
  void aStageCountsOnceThoughEachTaskAndAttemptRepeatsItsTotal() throws IOException {
    Map<String, Integer> later = Map.of("shuffle.storedBytes", 500, "shuffle.stockBytes", 1300);
    String events = task(0, ON) + task(1, ON) + task(0, later) + stage(0, later) + stage(0, later);
    assertThat(saved(log("log", start("on") + events + END))).isEqualTo(800 + 600);
  }

  @Test
  void aDryRunOfSomeQueriesIsKeptApartFromWhatWasSaved() throws IOException {
    Map<String, Integer> dryShuffle =
        Map.of("shuffle.storedBytes", 900, "shuffle.stockBytes", 900, "shuffle.dryRunBytes", 800);
    Path log = log("log", start("both") + task(0, ON) + task(1, dryShuffle) + END);
    JsonObject report = run("report", "--json", log).succeeded().json();
    assertThat(report.get("savedBytes").getAsInt()).isEqualTo(600);
    assertThat(report.get("dryRunSavedBytes").getAsInt()).isEqualTo(100);
    assertThat(applications(report).get(0).get("mode").getAsString()).isEqualTo("partly dry run");
    assertThat(applications(report).get(0).get("realSavedBytes").getAsInt()).isEqualTo(600);
    assertThat(applications(report).get(0).get("dryRunSavedBytes").getAsInt()).isEqualTo(100);
    assertThat(run("report", log).text()).containsPattern("600 B \\(31%\\) +100 B \\(5%\\)");
  }

  @Test
  void soAreTheTasksOfAStageThatAnotherJobFinished() throws IOException {
    Map<String, Integer> mixed =
        Map.of(
            "shuffle.storedBytes",
            400 + 900,
            "shuffle.stockBytes",
            1000 + 900,
            "shuffle.dryRunStockBytes",
            900,
            "shuffle.dryRunBytes",
            800);
    Path log = log("log", start("both") + task(0, ON) + task(0, mixed) + END);
    JsonObject report = run("report", "--json", log).succeeded().json();
    assertThat(report.get("savedBytes").getAsInt()).isEqualTo(600);
    assertThat(report.get("dryRunSavedBytes").getAsInt()).isEqualTo(100);
  }

  @ParameterizedTest
  @MethodSource("codecs")
  void aLogInProgressMayEndAnywhereButAFinishedOneMayNot(Contender codec) throws IOException {
    StringBuilder events = new StringBuilder(start("on") + task(0, ON));
    Random random = new Random(1);
    while (events.length() < 400_000) {
      events.append("{\"Event\":\"Other\",\"Value\":" + random.nextLong() + "}\n");
    }
    byte[] whole = compress(codec, events.toString().getBytes(UTF_8));
    assertThat(saved(file("whole", whole))).isEqualTo(600);
    byte[] cut = Arrays.copyOf(whole, whole.length * 3 / 4 + 1);
    assertThat(saved(file("cut.inprogress", cut))).isEqualTo(600);
    assertThat(run("report", file("cut", cut)).errors).contains("cut short at line");
  }

  @Test
  void aRollingLogIsReadInOrderFromItsLastCompaction() throws IOException {
    Path first = log("eventlog_v2_app/events_8_app", start("on") + task(0, ON));
    log("eventlog_v2_app/events_9_app.compact", start("on") + task(1, ON));
    log("eventlog_v2_app/events_10_app", task(2, ON) + "{\"Event\":\"Spark");
    log("eventlog_v2_app/events_10_app.compact.inprogress", start("on"));
    log("eventlog_v2_app/appstatus_app.inprogress", "");
    log("eventlog_v2_app/.events_10_app.crc", "crc");
    assertThat(saved(directory)).isEqualTo(saved(first)).isEqualTo(1200);
    assertThat(run("report", directory).text()).contains("on, in progress, compacted");
  }

  @Test
  void aDamagedLogIsNamedAndSkipped() throws IOException {
    log("sound", start("on") + task(0, ON) + END);
    Path garbled = log("garbled.inprogress", start("on") + "{\"Event\":]\n" + task(0, ON));
    Path text = log("notes.txt", "hello\n");
    Path gap = log("eventlog_v2_app/events_2_app", END).getParent();
    Path zip = log("logs.zip", "PK\3\4 and no more");

    Outcome outcome = run("report", "--json", directory);

    assertThat(outcome.status).isZero();
    assertThat(outcome.errors)
        .contains(
            garbled + ": it is damaged or cut short at line 2",
            text + ": it is no Spark event log",
            gap + ": its file events_1 is missing",
            zip + ": it is a zip that is damaged");
    assertThat(outcome.json().getAsJsonArray("skipped")).hasSize(4);
    assertThat(outcome.json().get("savedBytes").getAsInt()).isEqualTo(600);
  }

  @Test
  void anApplicationCountsOnceByItsFullestCopy() throws IOException {
    String whole = start("on") + task(0, ON) + task(1, ON) + END;
    Path stale = log("a/app.inprogress", start("on") + task(0, ON));
    Path kept = log("b/app", whole);
    file("c/renamed.gz", gzip(whole));
    log("d/events_2_app.compact", start("on") + task(1, ON) + END);
    log("other-attempt", whole.replace("\"App ID\"", "\"App Attempt ID\":\"2\",\"App ID\""));
    log("other-cluster", whole.replace("\"App ID\"", "\"Timestamp\":7,\"App ID\""));

    Outcome outcome = run("report", "--json", directory);

    assertThat(outcome.errors).hasLineCount(3).contains(stale + ": it is a copy of " + kept);
    assertThat(applications(outcome.json())).hasSize(3);
    assertThat(outcome.json().get("savedBytes").getAsInt()).isEqualTo(3 * 1200);
  }

  @Test
  void thePiecesOfDatabricksAreOneLogAndNoneMayBeMissing() throws IOException {
    String piece = "{\"Event\":\"DBCEventLoggingListenerMetadata\",\"Rollover Number\":%d}\n";
    file("eventlog-2026-01-31--23-50.gz", gzip(piece.formatted(0) + start("on") + task(0, ON)));
    Path second = file("eventlog-2026-02-01--00-00.gz", gzip(piece.formatted(1) + task(1, ON)));
    Path last = log("eventlog", piece.formatted(2) + task(2, ON) + "{\"Event\":\"Spark");
    assertThat(saved(directory)).isEqualTo(saved(last)).isEqualTo(1800);

    Files.delete(second);
    assertThat(run("report", directory).errors).contains("piece 2 starts where 1 is due");
  }

  @Test
  void theHistoryServersZipIsSearchedAsADirectoryIs() throws IOException {
    Path download = directory.resolve("download");
    try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(download))) {
      for (Map.Entry<String, byte[]> entry :
          Map.of(
                  "app-one.gz", gzip(start("one") + task(0, ON) + END),
                  "eventlog_v2_two/events_1_two", (start("two") + task(0, ON)).getBytes(UTF_8),
                  "eventlog_v2_two/events_2_two", (task(1, ON) + END).getBytes(UTF_8))
              .entrySet()) {
        zip.putNextEntry(new ZipEntry(entry.getKey()));
        zip.write(entry.getValue());
      }
    }
    assertThat(saved(directory)).isEqualTo(saved(download)).isEqualTo(1800);
    assertThat(pipe(Files.readAllBytes(download), "report", "-").errors).contains("zip in a pipe");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          "Value":"400"              | "Value":"many"               | spillpack.shuffle.storedBytes
          "Value":"400"              | "Value":null                 | spillpack.shuffle.storedBytes
          "Value":"400"              | "Update":"400"               | spillpack.shuffle.storedBytes
          "Disk Bytes Spilled":30    | "Disk Bytes Spilled":null    | Disk Bytes Spilled
          "Shuffle Bytes Written":70 | "Shuffle Bytes Written":-1   | Shuffle Bytes Written
          "Shuffle Bytes Written":70 | "Shuffle Records Written":70 | Shuffle Bytes Written
          "Stage ID":0               | "Stage":0                    | Stage ID
          """)
  void aFigureThatCannotBeReadIsAnError(String sound, String unreadable, String figure)
      throws IOException {
    Outcome outcome =
        run("report", log("log", start("on") + task(0, ON).replace(sound, unreadable) + END));
    assertThat(outcome.status).isEqualTo(3);
    assertThat(outcome.errors).contains("at line 2, the figure '" + figure + "'");
  }

  @Test
  void anAccumulatorsValueMayComeBeforeItsName() throws IOException {
    String task = task(0, ON).replaceAll("(\"Name\":\"[^\"]+\"),(\"Value\":\"\\d+\")", "$2,$1");
    assertThat(task).contains("{\"Value\"");
    assertThat(saved(log("log", start("on") + task + END))).isEqualTo(600);
  }

  @Test
  void withNoSoundLogItFails() {
    run("report", directory).failed(3, "found no sound Spark event log");
    run("report", directory.resolve("missing")).failed(3, "missing: No such file");
    run("report", "--spark-home", directory, "hdfs:///logs")
        .failed(3, "hdfs:///logs", "SPARK_HOME");
  }

  @Test
  void aDeepPlanIsPassedOverAndANameStaysText() {
    String plan = "{\"Event\":\"Plan\",\"plan\":" + "[".repeat(50_000) + "]".repeat(50_000) + "}\n";
    byte[] log = (start("a\\u001b[2J\\nb") + plan + task(0, ON) + END).getBytes(UTF_8);
    assertThat(pipe(log, "report", "-").succeeded().text()).contains(" a?[2J?b ", "600 B");
  }

  private long saved(Path path) {
    return run("report", "--json", path).succeeded().json().get("savedBytes").getAsLong();
  }

  private static List<JsonObject> applications(JsonObject report) {
    return report.getAsJsonArray("applications").asList().stream()
        .map(JsonElement::getAsJsonObject)
        .toList();
  }

  private Path log(String name, String events) throws IOException {
    return file(name, events.getBytes(UTF_8));
  }

  private static byte[] gzip(String events) throws IOException {
    return compress(GZIP, events.getBytes(UTF_8));
  }

  private static String start(String name) {
    return """
        {"Event":"SparkListenerApplicationStart","App Name":"%s","App ID":"app-%s"}
        """
        .formatted(name, name);
  }

  /** Returns the end of a task that shuffled 70 bytes and spilled 30, by Spark's own count. */
  private static String task(int stage, Map<String, Integer> figures) {
    return """
        {"Event":"SparkListenerTaskEnd","Stage ID":%d,"Task End Reason":{"Reason":"Success"},\
        "Task Info":{"Accumulables":[%s]},"Task Metrics":{"Disk Bytes Spilled":30,\
        "Shuffle Write Metrics":{"Shuffle Bytes Written":70}}}
        """
        .formatted(stage, accumulators(figures));
  }

  private static String stage(int stage, Map<String, Integer> figures) {
    return """
        {"Event":"SparkListenerStageCompleted","Stage Info":{"Stage ID":%d,"Accumulables":[%s]}}
        """
        .formatted(stage, accumulators(figures));
  }

  private static String accumulators(Map<String, Integer> figures) {
    return figures.entrySet().stream()
        .map(
            figure ->
                "{\"Name\":\"spillpack.%s\",\"Value\":\"%d\"}"
                    .formatted(figure.getKey(), figure.getValue()))
        .collect(Collectors.joining(","));
  }
}
