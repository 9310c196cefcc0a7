package io.spillpack.spark.internal.shuffle;

import java.util.stream.LongStream;

/**
 * The sizes in a map task's status, which are those that the user's own codec would have written. A
 * status is what the planner reads, and is an estimate under stock Spark too.
 */
final class PlannerSizes {
  /**
   * A partition this far above the task's mean may be skewed. It is reported a little high, so that
   * an error of the estimate does not hide a skew that lies just above one of Spark's thresholds.
   */
  private static final double LARGE_PARTITION = 1.5;

  private static final double LARGE_PARTITION_MARGIN = 1.06;

  private PlannerSizes() {}

  /** Returns zero exactly where nothing is stored, and nowhere less than is stored. */
  static long[] of(long[] stored, long[] savings) {
    long[] sizes = new long[stored.length];
    for (int partition = 0; partition < sizes.length; partition++) {
      long saving = stored[partition] == 0 ? 0 : Math.max(0, savings[partition]);
      sizes[partition] = stored[partition] + saving;
    }
    double large = LARGE_PARTITION * LongStream.of(sizes).average().orElse(0);
    for (int partition = 0; partition < sizes.length; partition++) {
      if (sizes[partition] > large) {
        sizes[partition] = Math.round(sizes[partition] * LARGE_PARTITION_MARGIN);
      }
    }
    return sizes;
  }
}
