package io.spillpack.spark.internal.memory;

import org.apache.spark.SparkConf;

/** The limits at which a user wants a spill, however much memory is free. */
public final class SpillThresholds {
  public static final SpillThresholds NONE = new SpillThresholds(Long.MAX_VALUE, Long.MAX_VALUE);

  private static final String ROWS_KEY = "spark.shuffle.spill.numElementsForceSpillThreshold";
  private static final String BYTES_KEY = "spark.shuffle.spill.maxSizeInBytesForSpillThreshold";

  private final long rows;
  private final long bytes;

  private SpillThresholds(long rows, long bytes) {
    this.rows = rows;
    this.bytes = bytes;
  }

  /** Returns those that govern Spark's sorter and its serialized shuffle writer. */
  public static SpillThresholds of(SparkConf conf) {
    return new SpillThresholds(
        conf.getLong(ROWS_KEY, Long.MAX_VALUE), conf.getSizeAsBytes(BYTES_KEY, Long.MAX_VALUE));
  }

  public boolean areReachedBy(long heldRows, long heldBytes) {
    return heldRows >= rows || heldBytes >= bytes;
  }
}
