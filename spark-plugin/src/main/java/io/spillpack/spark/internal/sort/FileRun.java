package io.spillpack.spark.internal.sort;

import io.spillpack.spark.internal.rows.RowFile;
import java.io.IOException;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.jspecify.annotations.Nullable;

/** One run in a temporary file, which is gone once it has been read. */
final class FileRun implements SortedRows {
  final int longestRow;

  private final RowFile file;
  private final SortKeys keys;
  private long firstWord;

  FileRun(RowFile file, SortKeys keys, int longestRow) {
    this.file = file;
    this.keys = keys;
    this.longestRow = longestRow;
  }

  @Override
  public @Nullable UnsafeRow next() throws IOException {
    UnsafeRow row = file.next();
    if (row != null) {
      firstWord = keys.isFirstWordComputed() ? file.key() : keys.firstWord(row);
    }
    return row;
  }

  @Override
  public long firstWord() {
    return firstWord;
  }
}
