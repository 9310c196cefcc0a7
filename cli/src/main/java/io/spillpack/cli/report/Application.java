package io.spillpack.cli.report;

import io.spillpack.cli.report.Work.Metric;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One run of a job: what a Spark application did and saved, from the events of its log. */
final class Application {
  /** What the plugin's figures say that Spillpack did. */
  enum Mode {
    ON("on"),
    DRY_RUN("dry run"),

    /** A session can start or end a dry run between two queries. */
    PARTLY_DRY_RUN("partly dry run"),

    /** Release 0.1.0 reports what it stored, but not what stock would have. */
    NO_ESTIMATE("no estimate"),
    NO_FIGURES("no figures");

    final String label;

    Mode(String label) {
      this.label = label;
    }
  }

  final String log;

  /** Whether the history server has dropped the events of finished jobs from the log. */
  final boolean compacted;

  final Work work = new Work();
  final Savings savings = new Savings();
  final @Nullable Queries queries;

  String id;
  String attempt = "";
  String name = "";
  String user = "";
  String sparkVersion = "";
  @Nullable Setup setup;
  @Nullable Instant start;
  @Nullable Long millis;
  boolean started;
  boolean ended;

  /** The part of the work that Spillpack's shuffle and sort could speed up. */
  private final Work ofSql = new Work();

  /** The query of each stage of the latest jobs, the oldest first. */
  private final Map<Long, String> queryOfStage = new LinkedHashMap<>();

  /** Spark's id with the time of the start, since two clusters can give out the same id. */
  private @Nullable List<String> identity;

  private long events;
  private long pieces;

  Application(String log, boolean compacted, boolean keepsQueries) {
    this.log = log;
    this.compacted = compacted;
    this.queries = keepsQueries ? new Queries() : null;
    this.id = LogFile.nameOf(log).replaceAll("^eventlog_v2_|\\..*", "");
  }

  void add(Event event) throws Event.Unusable {
    switch (event.type()) {
      case "SparkListenerLogStart":
        sparkVersion = event.text(Field.SPARK_VERSION);
        break;
      case "DBCEventLoggingListenerMetadata":
        addPiece(event);
        break;
      case "SparkListenerEnvironmentUpdate":
        setup = new Setup(event);
        break;
      case "SparkListenerApplicationStart":
        addStart(event);
        break;
      case "SparkListenerApplicationEnd":
        ended = true;
        if (start != null && event.has(Field.TIME)) {
          millis = event.number(Field.TIME) - start.toEpochMilli();
        }
        break;
      case "SparkListenerJobStart":
        addJob(event);
        break;
      case "SparkListenerTaskEnd":
        if (event.text(Field.REASON).equals("Success")) {
          addTask(event);
        }
        break;
      case "SparkListenerStageCompleted":
        savings.add(event.number(Field.STAGE), event.figures);
        break;
      default:
        break;
    }
    if (queries != null) {
      queries.add(event);
    }
    events++;
  }

  /** Frees what only further events would need, so that a fleet's logs fit into memory. */
  void forgetStages() {
    savings.forgetStages();
    queryOfStage.clear();
  }

  boolean hasEvents() {
    return events > 0;
  }

  /** Returns what every copy of this log has in common, and no other log. */
  Object identity() {
    return identity == null ? this : identity;
  }

  /** Of two copies of a log, returns whether this one tells more. */
  boolean isFullerThan(Application other) {
    boolean whole = ended && !compacted;
    return whole == (other.ended && !other.compacted) ? events > other.events : whole;
  }

  String idWithAttempt() {
    return attempt.isEmpty() ? id : id + "_" + attempt;
  }

  Mode mode() {
    if (savings.has(Accumulator.SHUFFLE_DRY_RUN, Accumulator.SPILL_DRY_RUN)) {
      return savings.real() == 0 ? Mode.DRY_RUN : Mode.PARTLY_DRY_RUN;
    }
    if (hasEstimate()) {
      return Mode.ON;
    }
    return savings.has(Accumulator.SHUFFLE_STORED, Accumulator.SPILL_STORED)
        ? Mode.NO_ESTIMATE
        : Mode.NO_FIGURES;
  }

  /** Returns the mode, or why there are no figures, and whether the shuffle was Spark's. */
  String status() {
    String status = mode().label;
    if (mode() == Mode.NO_FIGURES && setup != null) {
      status = setup.causeOfNoFigures(compacted);
    } else if (mode() == Mode.ON && !hasTakenGain()) {
      status = "codec stock";
    }
    return hasOtherEngine() ? status + ", another engine" : status;
  }

  /** Under the codec stock, the plugin counts the bytes and changes none. */
  boolean hasTakenGain() {
    return mode() == Mode.NO_FIGURES
        ? setup != null && setup.isActive()
        : mode() == Mode.ON && savings.real() != 0;
  }

  boolean hasEstimate() {
    return savings.has(Accumulator.SHUFFLE_STOCK, Accumulator.SPILL_STOCK);
  }

  @Nullable Long shuffleBytes() {
    return written(Accumulator.SHUFFLE_STORED, Metric.SHUFFLE_BYTES, Accumulator.SPARK_SHUFFLE);
  }

  @Nullable Long spillBytes() {
    return written(Accumulator.SPILL_STORED, Metric.SPILL_BYTES, Accumulator.SPARK_SPILL);
  }

  @Nullable Long writtenBytes() {
    Long shuffle = shuffleBytes();
    Long spill = spillBytes();
    return shuffle == null && spill == null ? null : orZero(shuffle) + orZero(spill);
  }

  /** Returns the shuffle and spill bytes under the user's own codec. */
  long stockBytes() {
    return orZero(writtenBytes()) + savings.real();
  }

  /** Returns null unless Spillpack wrote some of the data. */
  @Nullable Long savedBytes() {
    return mode() == Mode.ON || mode() == Mode.PARTLY_DRY_RUN ? savings.real() : null;
  }

  /** Returns null unless some of it was a dry run. */
  @Nullable Long savableBytes() {
    return mode() == Mode.DRY_RUN || mode() == Mode.PARTLY_DRY_RUN ? savings.ofDryRuns() : null;
  }

  /** Returns null if the plugin counted nothing. It leaves out a figure of zero. */
  @Nullable Long pluginsFigure(Accumulator figure) {
    return mode() == Mode.NO_FIGURES ? null : orZero(savings.total(figure));
  }

  /** Returns an estimate of the task time to gain, or null if Spillpack is on or cannot help. */
  @Nullable Long gainMillis() {
    if (work.get(Metric.TASK_TIME) == null || hasOtherEngine() || hasTakenGain()) {
      return null;
    }
    double stillStock =
        mode() == Mode.PARTLY_DRY_RUN
            ? (double) savings.writtenByDryRuns() / (double) stockBytes()
            : 1;
    double bytesSaved =
        savings.writtenByDryRuns() == 0
            ? TimeGain.USUAL_SHARE_OF_BYTES
            : (double) savings.ofDryRuns() / (double) savings.writtenByDryRuns();
    return Math.round(
        stillStock
            * TimeGain.of(
                sqlMillis(Metric.TASK_TIME),
                sqlMillis(Metric.SHUFFLE_WRITE_TIME),
                sqlMillis(Metric.FETCH_WAIT_TIME),
                sqlMillis(Metric.SORT_TIME),
                bytesSaved));
  }

  private double sqlMillis(Metric time) {
    return (double) orZero(ofSql.millis(time));
  }

  private boolean hasOtherEngine() {
    return setup != null && setup.shuffleManager != null;
  }

  /**
   * The plugin does not count what a session writes while it is disabled, and Spark does not count
   * every spill. Returns null if a compaction has left no sign of what was written.
   */
  private @Nullable Long written(Accumulator stored, Metric byTasks, Accumulator byStages) {
    Long byPlugin = savings.total(stored);
    Long bySpark = work.get(byTasks);
    bySpark = bySpark == null ? savings.total(byStages) : bySpark;
    return compacted && byPlugin == null && bySpark == null
        ? null
        : Math.max(orZero(byPlugin), orZero(bySpark));
  }

  private static long orZero(@Nullable Long figure) {
    return Objects.requireNonNullElse(figure, 0L);
  }

  private void addPiece(Event event) throws Event.Unusable {
    sparkVersion = event.text(Field.SPARK_VERSION);
    if (event.has(Field.PIECE) && event.number(Field.PIECE) != pieces++) {
      throw new Event.Unusable(
          "piece " + event.number(Field.PIECE) + " starts where " + (pieces - 1) + " is due");
    }
  }

  private void addStart(Event event) throws Event.Unusable {
    started = true;
    name = event.text(Field.NAME);
    attempt = event.text(Field.ATTEMPT);
    user = event.text(Field.USER);
    start = event.has(Field.TIME) ? Instant.ofEpochMilli(event.number(Field.TIME)) : null;
    if (!event.text(Field.ID).isEmpty()) {
      id = event.text(Field.ID);
      identity = List.of(id, attempt, name, event.text(Field.TIME));
    }
  }

  private void addJob(Event event) {
    for (long stage : event.stages) {
      queryOfStage.put(stage, event.setting(Setup.QUERY_KEY));
      if (queryOfStage.size() > Savings.REMEMBERED_STAGES) {
        queryOfStage.remove(queryOfStage.keySet().iterator().next());
      }
    }
  }

  private void addTask(Event event) throws Event.Unusable {
    Work task = Work.ofTask(event);
    long stage = event.number(Field.STAGE);
    String query = queryOfStage.get(stage);
    work.add(task);
    savings.add(stage, event.figures);
    if (!Queries.OUTSIDE_SQL.equals(query)) {
      ofSql.add(task);
    }
    if (queries != null) {
      queries.addTask(query == null ? Queries.OUTSIDE_SQL : query, task);
    }
  }
}
