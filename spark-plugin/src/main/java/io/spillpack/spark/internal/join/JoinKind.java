package io.spillpack.spark.internal.join;

/**
 * What a join returns: pairs of rows that match, rows on their own, or both. This says nothing of
 * which side is held in memory, so every batch may choose that for itself.
 */
public enum JoinKind {
  INNER,
  LEFT_OUTER,
  RIGHT_OUTER,
  FULL_OUTER,

  /** A left outer join for a scalar subquery, which fails if a left row matches twice. */
  LEFT_SINGLE,
  SEMI,
  ANTI,

  /** Returns every left row once, and tells whether it has a match. */
  EXISTENCE;

  public boolean returnsPairs() {
    return this != SEMI && this != ANTI && this != EXISTENCE;
  }

  /** Returns whether there can be no result if one side has no rows. */
  public boolean needsRows(boolean left) {
    return !returnsAlone(!left, false);
  }

  /** Returns whether a row is returned on its own, once it is known whether it has a match. */
  boolean returnsAlone(boolean left, boolean matched) {
    if (matched) {
      return left && (this == SEMI || this == EXISTENCE);
    }
    if (left) {
      return this != INNER && this != RIGHT_OUTER && this != SEMI;
    }
    return this == RIGHT_OUTER || this == FULL_OUTER;
  }

  /** Returns whether any row of one side can be returned on its own. */
  boolean returnsAlone(boolean left) {
    return returnsAlone(left, true) || returnsAlone(left, false);
  }
}
