package io.spillpack.spark.internal.join;

import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.jspecify.annotations.Nullable;

/** The current result of a join: a pair of rows, or a row on its own. */
interface Result {
  /** Returns the row of one side, or null if the other is on its own. */
  @Nullable UnsafeRow row(boolean left);

  /** Returns the place of that row in its input. Only a join that keeps its order knows it. */
  long ordinal(boolean left);

  /** Returns whether the result's row has a match. */
  boolean matched();
}
