package io.spillpack.spark.internal.join;

import java.util.function.BiPredicate;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.jspecify.annotations.Nullable;

/** What is to be joined, and so what the answer is. */
public final class JoinDefinition {
  final JoinKind kind;
  final JoinSide left;
  final JoinSide right;
  final @Nullable BiPredicate<UnsafeRow, UnsafeRow> condition;

  final StockJoin replaces;
  final boolean keepsOrder;

  /** Whether one right row for each key gives the same answer as all of them. */
  final boolean oneRightRowPerKey;

  /**
   * Defines a join.
   *
   * @param condition what a left and a right row with equal keys must also satisfy to match
   * @param conditionReadsRight whether it can tell right rows with equal keys apart
   * @param keepsOrder whether the results must come as they would in ample memory
   */
  public JoinDefinition(
      JoinKind kind,
      JoinSide left,
      JoinSide right,
      @Nullable BiPredicate<UnsafeRow, UnsafeRow> condition,
      boolean conditionReadsRight,
      StockJoin replaces,
      boolean keepsOrder) {
    this.replaces = replaces;
    this.keepsOrder = keepsOrder;
    this.kind = kind;
    this.left = left;
    this.right = right;
    this.condition = condition;
    this.oneRightRowPerKey = !kind.returnsPairs() && !conditionReadsRight;
  }

  boolean meetsOldestFirst() {
    return replaces == StockJoin.MERGE;
  }

  JoinSide side(boolean isLeft) {
    return isLeft ? left : right;
  }
}
