package io.spillpack.cli.report;

import java.nio.file.Path;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What one Spark application wrote and saved, added up from the events of its log. */
final class Application {
  /** A stage that runs again after this many others have run is counted twice. */
  private static final int REMEMBERED_STAGES = 10_000;

  /** What Spillpack did in an application. */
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

  final Path log;

  /** Whether the history server has dropped the events of finished jobs from the log. */
  final boolean compacted;

  String id;
  String attempt = "";
  String name = "";
  boolean ended;

  private final Map<Accumulator, Long> totals = new EnumMap<>(Accumulator.class);

  /** The highest value so far of each figure, by stage, the least recently seen first. */
  private final Map<Long, Map<Accumulator, Long>> stages = new LinkedHashMap<>(16, 0.75f, true);

  /** Spark's id with the time of the start, since two clusters can give out the same id. */
  private @Nullable List<String> identity;

  private long events;
  private long pieces;
  private boolean hasTasks;
  private long taskShuffleBytes;
  private long taskSpillBytes;
  private long savedBytes;
  private long dryRunSavedBytes;

  Application(Path log, boolean compacted) {
    this.log = log;
    this.compacted = compacted;
    this.id = String.valueOf(log.getFileName()).replaceFirst("^eventlog_v2_|\\..*", "");
  }

  void add(Event event) throws Event.Unusable {
    switch (event.text(Event.TYPE)) {
      case "SparkListenerApplicationStart":
        name = event.text(Event.NAME);
        id = event.text(Event.ID).isEmpty() ? id : event.text(Event.ID);
        attempt = event.text(Event.ATTEMPT);
        if (!event.text(Event.ID).isEmpty()) {
          identity = List.of(id, attempt, name, event.text(Event.TIME));
        }
        break;
      case "DBCEventLoggingListenerMetadata":
        if (event.hasNumber(Event.PIECE) && event.number(Event.PIECE) != pieces++) {
          throw new Event.Unusable(
              "piece " + event.number(Event.PIECE) + " starts where " + (pieces - 1) + " is due");
        }
        break;
      case "SparkListenerApplicationEnd":
        ended = true;
        break;
      case "SparkListenerTaskEnd":
        if (event.text(Event.REASON).equals("Success")) {
          if (event.hasNumber(Event.SHUFFLE_BYTES) || event.hasNumber(Event.SPILL_BYTES)) {
            hasTasks = true;
            taskShuffleBytes += event.number(Event.SHUFFLE_BYTES);
            taskSpillBytes += event.number(Event.SPILL_BYTES);
          }
          addFigures(event);
        }
        break;
      case "SparkListenerStageCompleted":
        addFigures(event);
        break;
      default:
        break;
    }
    events++;
  }

  /** Frees what only further events would need, so that a fleet's logs fit into memory. */
  void forgetStages() {
    stages.clear();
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

  Mode mode() {
    if (has(Accumulator.SHUFFLE_DRY_RUN, Accumulator.SPILL_DRY_RUN)) {
      return savedBytes == 0 ? Mode.DRY_RUN : Mode.PARTLY_DRY_RUN;
    }
    if (hasEstimate()) {
      return Mode.ON;
    }
    return has(Accumulator.SHUFFLE_STORED, Accumulator.SPILL_STORED)
        ? Mode.NO_ESTIMATE
        : Mode.NO_FIGURES;
  }

  boolean hasEstimate() {
    return has(Accumulator.SHUFFLE_STOCK, Accumulator.SPILL_STOCK);
  }

  long shuffleBytes() {
    return written(Accumulator.SHUFFLE_STORED, Accumulator.SPARK_SHUFFLE, taskShuffleBytes);
  }

  long spillBytes() {
    return written(Accumulator.SPILL_STORED, Accumulator.SPARK_SPILL, taskSpillBytes);
  }

  /** Returns the shuffle and spill bytes under the user's own codec. */
  long stockBytes() {
    return shuffleBytes() + spillBytes() + savedBytes;
  }

  /** Returns the shuffle and spill bytes that Spillpack stored, or in a dry run would have. */
  long spillpackBytes() {
    return shuffleBytes() + spillBytes() - dryRunSavedBytes;
  }

  /** Returns what Spillpack saved in the stages that it wrote. */
  long savedBytes() {
    return savedBytes;
  }

  /** Returns what it would have saved in the stages that were dry runs. */
  long dryRunSavedBytes() {
    return dryRunSavedBytes;
  }

  /** Returns both savings together. */
  long saving() {
    return savedBytes + dryRunSavedBytes;
  }

  /** The plugin's own count matches its estimates. Spark's serves where the plugin saw nothing. */
  private long written(Accumulator stored, Accumulator byStages, long byTasks) {
    return totals.getOrDefault(stored, hasTasks ? byTasks : totals.getOrDefault(byStages, 0L));
  }

  private boolean has(Accumulator shuffle, Accumulator spill) {
    return totals.containsKey(shuffle) || totals.containsKey(spill);
  }

  /**
   * Each task and each attempt of a stage repeats the stage's running total, so only growth counts.
   * Reading the tasks too gives figures for a stage that is still running.
   */
  private void addFigures(Event event) throws Event.Unusable {
    Map<Accumulator, Long> stage =
        stages.computeIfAbsent(
            event.number(Event.STAGE), unused -> new EnumMap<>(Accumulator.class));
    countSavings(stage, -1);
    event.figures.forEach(
        (figure, value) -> {
          long growth = value - stage.getOrDefault(figure, 0L);
          if (growth > 0) {
            stage.put(figure, value);
            totals.merge(figure, growth, Long::sum);
          }
        });
    countSavings(stage, 1);
    if (stages.size() > REMEMBERED_STAGES) {
      stages.remove(stages.keySet().iterator().next());
    }
  }

  /** Adds a stage's savings to the totals, or with a sign of -1 takes them out again. */
  private void countSavings(Map<Accumulator, Long> stage, int sign) {
    countSaving(
        stage.get(Accumulator.SHUFFLE_STOCK),
        stage.get(Accumulator.SHUFFLE_STORED),
        stage.get(Accumulator.SHUFFLE_DRY_RUN_STOCK),
        stage.get(Accumulator.SHUFFLE_DRY_RUN),
        sign);
    countSaving(
        stage.get(Accumulator.SPILL_STOCK),
        stage.get(Accumulator.SPILL_STORED),
        stage.get(Accumulator.SPILL_DRY_RUN_STOCK),
        stage.get(Accumulator.SPILL_DRY_RUN),
        sign);
  }

  private void countSaving(
      @Nullable Long stock,
      @Nullable Long stored,
      @Nullable Long dryRunStock,
      @Nullable Long dryRun,
      int sign) {
    if (stock == null || stored == null) {
      return;
    }
    // What dry runs wrote is in both of these, and so adds nothing here.
    savedBytes += sign * (stock - stored);
    if (dryRun != null) {
      // In the logs of release 0.2.0, a stage is a dry run as a whole or not at all.
      dryRunSavedBytes += sign * ((dryRunStock == null ? stock : dryRunStock) - dryRun);
    }
  }
}
