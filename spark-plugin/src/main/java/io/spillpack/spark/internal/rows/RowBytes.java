package io.spillpack.spark.internal.rows;

import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;

/** Copies rows. Most are so short that a call of {@link Platform#copyMemory} outweighs them. */
public final class RowBytes {
  private static final int LONGEST_BY_WORDS = 64;

  private RowBytes() {}

  /** The target must not overlap the row. */
  public static void copy(UnsafeRow row, @Nullable Object target, long targetOffset) {
    Object source = row.getBaseObject();
    long sourceOffset = row.getBaseOffset();
    int length = row.getSizeInBytes();
    if (length > LONGEST_BY_WORDS || length % Long.BYTES != 0) {
      Platform.copyMemory(source, sourceOffset, target, targetOffset, length);
      return;
    }
    for (int done = 0; done < length; done += Long.BYTES) {
      Platform.putLong(target, targetOffset + done, Platform.getLong(source, sourceOffset + done));
    }
  }
}
