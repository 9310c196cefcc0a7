package io.spillpack.spark.internal.join;

import java.io.IOException;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.jspecify.annotations.Nullable;

/** The rows of one side of a join, to be read once. */
interface RowSource {
  /** Returns a row that is valid until the next call, or null at the end. */
  @Nullable UnsafeRow next() throws IOException;

  /** Returns whether the row that was read last had found a match before it was spilled. */
  boolean matched();

  /** Returns the place of that row in its input. Only a join that keeps its order knows it. */
  long ordinal();
}
