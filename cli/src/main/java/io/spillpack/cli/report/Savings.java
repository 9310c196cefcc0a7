package io.spillpack.cli.report;

import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The accumulators of an application's stages, and the savings that follow from them. */
final class Savings {
  /** A stage that runs again after this many others have run is counted twice. */
  static final int REMEMBERED_STAGES = 10_000;

  private final Map<Accumulator, Long> totals = new EnumMap<>(Accumulator.class);

  /** The highest value so far of each figure, by stage, the least recently seen first. */
  private final Map<Long, Map<Accumulator, Long>> stages = new LinkedHashMap<>(16, 0.75f, true);

  private long real;
  private long ofDryRuns;
  private long writtenByDryRuns;

  /**
   * Each task and each attempt of a stage repeats the stage's running total, so only growth counts.
   * Reading the tasks too gives figures for a stage that is still running.
   */
  void add(long stageId, Map<Accumulator, Long> figures) {
    Map<Accumulator, Long> stage =
        stages.computeIfAbsent(stageId, unused -> new EnumMap<>(Accumulator.class));
    count(stage, -1);
    figures.forEach(
        (figure, value) -> {
          long growth = value - stage.getOrDefault(figure, 0L);
          if (growth > 0) {
            stage.put(figure, value);
            if (figure == Accumulator.PEAK_BUFFERS) {
              totals.merge(figure, value, Long::max);
            } else {
              totals.merge(figure, growth, Long::sum);
            }
          }
        });
    count(stage, 1);
    if (stages.size() > REMEMBERED_STAGES) {
      stages.remove(stages.keySet().iterator().next());
    }
  }

  void forgetStages() {
    stages.clear();
  }

  /** Returns null if no stage had the figure, as none has one that is zero. */
  @Nullable Long total(Accumulator figure) {
    return totals.get(figure);
  }

  boolean has(Accumulator shuffle, Accumulator spill) {
    return totals.containsKey(shuffle) || totals.containsKey(spill);
  }

  /** Returns what Spillpack saved in the stages that it wrote. */
  long real() {
    return real;
  }

  /** Returns what it would have saved in the stages that were dry runs. */
  long ofDryRuns() {
    return ofDryRuns;
  }

  long writtenByDryRuns() {
    return writtenByDryRuns;
  }

  /** Returns what Spark's zstd would have saved in the dry runs, if they estimated that. */
  @Nullable Long ofZstd() {
    if (!has(Accumulator.SHUFFLE_DRY_RUN_ZSTD, Accumulator.SPILL_DRY_RUN_ZSTD)) {
      return null;
    }
    long underZstd =
        totals.getOrDefault(Accumulator.SHUFFLE_DRY_RUN_ZSTD, 0L)
            + totals.getOrDefault(Accumulator.SPILL_DRY_RUN_ZSTD, 0L);
    // For a job that has zstd already, the estimate runs a little above the truth.
    return Math.max(0, writtenByDryRuns - underZstd);
  }

  /** Adds a stage's savings to the totals, or with a sign of -1 takes them out again. */
  private void count(Map<Accumulator, Long> stage, int sign) {
    countKind(
        stage.get(Accumulator.SHUFFLE_STOCK),
        stage.get(Accumulator.SHUFFLE_STORED),
        stage.get(Accumulator.SHUFFLE_DRY_RUN_STOCK),
        stage.get(Accumulator.SHUFFLE_DRY_RUN),
        sign);
    countKind(
        stage.get(Accumulator.SPILL_STOCK),
        stage.get(Accumulator.SPILL_STORED),
        stage.get(Accumulator.SPILL_DRY_RUN_STOCK),
        stage.get(Accumulator.SPILL_DRY_RUN),
        sign);
  }

  private void countKind(
      @Nullable Long stock,
      @Nullable Long stored,
      @Nullable Long dryRunStock,
      @Nullable Long dryRun,
      int sign) {
    if (stock == null || stored == null) {
      return;
    }
    // What dry runs wrote is in both of these, and so adds nothing here.
    real += sign * (stock - stored);
    if (dryRun != null) {
      // In the logs of release 0.2.0, a stage is a dry run as a whole or not at all.
      long written = dryRunStock == null ? stock : dryRunStock;
      writtenByDryRuns += sign * written;
      ofDryRuns += sign * (written - dryRun);
    }
  }
}
