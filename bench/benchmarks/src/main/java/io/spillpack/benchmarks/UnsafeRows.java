package io.spillpack.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Lays out records as Spark SQL's shuffle does: a big-endian length, then an UnsafeRow, which is
 * null bits, a little-endian word for each field, and the longer values, each padded to a word.
 */
final class UnsafeRows {
  private UnsafeRows() {}

  /**
   * Returns the record for fields that are each null or an Integer, Long, Double, String or byte[].
   */
  static byte[] record(@Nullable Object... fields) {
    int nullBytes = nullBytes(fields.length);
    ByteBuffer fixed = littleEndian(new byte[nullBytes + Long.BYTES * fields.length]);
    ByteArrayOutputStream variable = new ByteArrayOutputStream();
    for (int index = 0; index < fields.length; index++) {
      Object field = fields[index];
      int slot = nullBytes + Long.BYTES * index;
      if (field == null) {
        int nulls = index / Long.SIZE * Long.BYTES;
        fixed.putLong(nulls, fixed.getLong(nulls) | 1L << (index % Long.SIZE));
      } else if (field instanceof Integer number) {
        fixed.putInt(slot, number);
      } else if (field instanceof Long number) {
        fixed.putLong(slot, number);
      } else if (field instanceof Double number) {
        fixed.putDouble(slot, number);
      } else {
        byte[] value = field instanceof String text ? text.getBytes(UTF_8) : (byte[]) field;
        fixed
            .putInt(slot, value.length)
            .putInt(slot + Integer.BYTES, fixed.limit() + variable.size());
        variable.writeBytes(Arrays.copyOf(value, padded(value.length)));
      }
    }
    int length = fixed.limit() + variable.size();
    return ByteBuffer.allocate(Integer.BYTES + length)
        .putInt(length)
        .put(fixed)
        .put(variable.toByteArray())
        .array();
  }

  /** Returns an array of ints, as the value of a field. */
  static byte[] ints(int size, IntUnaryOperator element) {
    int header = Long.BYTES + nullBytes(size);
    byte[] value = new byte[padded(header + Integer.BYTES * size)];
    ByteBuffer array = littleEndian(value).putLong(0, size);
    for (int index = 0; index < size; index++) {
      array.putInt(header + Integer.BYTES * index, element.applyAsInt(index));
    }
    return value;
  }

  /** Returns an array of bytes, as the value of a field. */
  static byte[] bytes(int size, IntUnaryOperator element) {
    int header = Long.BYTES + nullBytes(size);
    byte[] value = new byte[padded(header + size)];
    ByteBuffer array = littleEndian(value).putLong(0, size);
    for (int index = 0; index < size; index++) {
      array.put(header + index, (byte) element.applyAsInt(index));
    }
    return value;
  }

  /** Returns an array of floats, as the value of a field. */
  static byte[] floats(int size, IntToDoubleFunction element) {
    return ints(size, index -> Float.floatToRawIntBits((float) element.applyAsDouble(index)));
  }

  /** Returns a map, as the value of a field, from the arrays of its keys and its values. */
  static byte[] map(byte[] keys, byte[] values) {
    return littleEndian(new byte[Long.BYTES + keys.length + values.length])
        .putLong(keys.length)
        .put(keys)
        .put(values)
        .array();
  }

  private static int nullBytes(int count) {
    return (count + Long.SIZE - 1) / Long.SIZE * Long.BYTES;
  }

  private static int padded(int length) {
    return (length + Long.BYTES - 1) & -Long.BYTES;
  }

  private static ByteBuffer littleEndian(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }
}
