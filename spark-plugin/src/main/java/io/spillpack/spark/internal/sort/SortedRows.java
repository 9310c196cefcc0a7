package io.spillpack.spark.internal.sort;

import java.io.IOException;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.jspecify.annotations.Nullable;

/** Rows in order, which are read once. */
interface SortedRows {
  /** Returns a row that is valid until the next call, or null at the end. */
  @Nullable UnsafeRow next() throws IOException;

  /** Returns the first word of the row that was just read. Ask before anything else is done. */
  long firstWord();
}
