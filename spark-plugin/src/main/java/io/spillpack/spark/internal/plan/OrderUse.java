package io.spillpack.spark.internal.plan;

import io.spillpack.spark.internal.join.StockJoin;

/**
 * What a query makes of the order of some rows, without having asked for one. From least to most.
 */
public enum OrderUse {
  /** It leaves no trace, as in a count. */
  NONE,

  /** The rows are returned in it. */
  SHOWN,

  /** It decides which rows the query's last LIMIT returns. */
  CUT,

  /**
   * It may change values, as it does the last bits of a sum of doubles. A retried task must then
   * meet the same order, or Spark finds that its output has changed and aborts the job.
   */
  REPEATED,

  /** It decides which values a group gets, as with first(), collect_list() or a window. */
  PICKED,

  /** The rows are stored in it, and it decides how well they compress. */
  STORED;

  public OrderUse atLeast(OrderUse other) {
    return isAtLeast(other) ? this : other;
  }

  public boolean isAtLeast(OrderUse other) {
    return compareTo(other) >= 0;
  }

  /**
   * Returns whether a join that spills must restore its order. Spark's hash join is replaced by
   * default, so no change may show. Whoever prefers hashing to merging has accepted another order.
   */
  public boolean needsOrderFrom(StockJoin replaced) {
    return isAtLeast(replaced == StockJoin.HASH ? SHOWN : REPEATED);
  }
}
