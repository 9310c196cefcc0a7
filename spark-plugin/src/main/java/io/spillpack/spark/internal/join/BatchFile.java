package io.spillpack.spark.internal.join;

import io.spillpack.spark.internal.rows.RowFile;
import io.spillpack.spark.internal.rows.RowFiles;
import java.io.IOException;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/**
 * The rows of one side of one batch. A row is marked if it has already found a match, and its key
 * is its ordinal. Hashes are not stored as they are in PostgreSQL, because they do not compress and
 * cost little to compute again.
 */
final class BatchFile extends RowFile implements RowSource {
  private long firstCode;
  private boolean oneCode = true;

  BatchFile(JoinDefinition join, boolean isLeft, RowFiles files, int blockSize) {
    super(files, blockSize, join.side(isLeft).fields, /* keepsKeys= */ join.keepsOrder);
  }

  /** Returns about how much memory a table of the unread rows would need. */
  long tableBytes() {
    return unreadBytes() + unreadRows() * JoinTable.BYTES_PER_ROW;
  }

  /** Returns whether all keys have the same code, so that no split can part them. */
  boolean hasOneCode() {
    return oneCode;
  }

  /** Returns the code of the first key. */
  long firstCode() {
    return firstCode;
  }

  void add(long code, UnsafeRow row, long ordinal, boolean hasMatched) throws IOException {
    if (isEmpty()) {
      firstCode = code;
    }
    oneCode &= code == firstCode;
    write(ordinal, row, hasMatched);
  }

  @Override
  public boolean matched() {
    return isMarked();
  }

  @Override
  public long ordinal() {
    return key();
  }
}
