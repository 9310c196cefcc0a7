package io.spillpack.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * Lays out records as Spark SQL's shuffle does: a big-endian length, then an UnsafeRow, which is a
 * word of null bits, a little-endian word for each field, and the strings, each padded to a word.
 */
final class UnsafeRows {
  private static final int MAX_RECORD_LENGTH = 4096;

  private UnsafeRows() {}

  /** Returns the record for up to 64 fields, each null or an Integer, Long, Double or String. */
  static byte[] record(@Nullable Object... fields) {
    ByteBuffer row = ByteBuffer.allocate(MAX_RECORD_LENGTH).order(ByteOrder.LITTLE_ENDIAN);
    int length = Long.BYTES * (1 + fields.length);
    for (int index = 0; index < fields.length; index++) {
      Object field = fields[index];
      int slot = Long.BYTES * (1 + index);
      if (field == null) {
        row.putLong(0, row.getLong(0) | (1L << index));
      } else if (field instanceof Integer number) {
        row.putInt(slot, number);
      } else if (field instanceof Long number) {
        row.putLong(slot, number);
      } else if (field instanceof Double number) {
        row.putDouble(slot, number);
      } else {
        byte[] text = ((String) field).getBytes(UTF_8);
        row.putInt(slot, text.length).putInt(slot + Integer.BYTES, length).put(length, text);
        length += (text.length + Long.BYTES - 1) & -Long.BYTES;
      }
    }
    return ByteBuffer.allocate(Integer.BYTES + length)
        .putInt(length)
        .put(row.array(), 0, length)
        .array();
  }
}
