package io.spillpack.cli.report;

/**
 * Estimates the task time that Spillpack would save, from what stock Spark records of its SQL
 * tasks. The weights were fitted to {@code bench/run spark-heavy}, and the other benchmarks of
 * whole queries hold the estimate against what was really saved.
 */
public final class TimeGain {
  /** The share of lz4's bytes that is taken to be saved where no dry run has told. */
  public static final double USUAL_SHARE_OF_BYTES = 0.6;

  /** Spark times only the writes to disk. Serializing and reading back cost as much again. */
  private static final double WEIGHT_OF_WRITES = 2;

  /** The shuffle and the sort have not saved much more than this of any query. */
  private static final double MOST_OF_A_TASK = 0.5;

  private TimeGain() {}

  /**
   * Returns the estimate, in the unit of the four times. Spark does not time the copying and
   * merging of a sort, which makes up for the part of the timed work that remains.
   */
  public static double of(
      double tasks, double shuffleWrites, double fetchWaits, double sorts, double shareOfBytes) {
    double working = Math.max(0, tasks - fetchWaits);
    return Math.min(WEIGHT_OF_WRITES * shuffleWrites + sorts, MOST_OF_A_TASK * working)
        + Math.max(0, shareOfBytes) * fetchWaits;
  }
}
