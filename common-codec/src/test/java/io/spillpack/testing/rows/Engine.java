package io.spillpack.testing.rows;

import io.spillpack.testing.rows.Field.Kind;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** Lays values out as Spark's UnsafeRow and Flink's BinaryRowData do. */
public enum Engine {
  SPARK(0, Long.BYTES),
  FLINK(Byte.SIZE, Integer.BYTES);

  private static final long NANOS_PER_MILLI = 1_000_000;

  private final int firstNullBit;

  /** The bytes of an array's size, and of each group of its null bits. */
  private final int unit;

  Engine(int firstNullBit, int unit) {
    this.firstNullBit = firstNullBit;
    this.unit = unit;
  }

  /** Returns a row with the next value of each field. */
  public byte[] row(List<Field> fields) {
    return layOut(fields, nullBytes(fields.size()), firstNullBit, Long.BYTES, true);
  }

  int nullBytes(int fields) {
    return (firstNullBit + fields + 63) / 64 * Long.BYTES;
  }

  byte[] array(Field element, int size) {
    int header = unit + (size + 8 * unit - 1) / (8 * unit) * unit;
    byte[] array =
        layOut(Collections.nCopies(size, element), header, 8 * unit, element.width(), false);
    put(array, 0, unit, size);
    return array;
  }

  byte[] map(Field key, Field value, int size) {
    byte[] keys = array(key, size);
    byte[] values = array(value, size);
    byte[] map = new byte[unit + keys.length + values.length];
    put(map, 0, unit, keys.length);
    ByteBuffer.wrap(map).position(unit).put(keys).put(values);
    return map;
  }

  private byte[] layOut(List<Field> fields, int header, int nullBit, int width, boolean isRow) {
    byte[] fixed = new byte[padded(header + width * fields.size())];
    ByteArrayOutputStream variable = new ByteArrayOutputStream();
    for (int index = 0; index < fields.size(); index++, nullBit++) {
      Field field = fields.get(index);
      Object value = field.values().apply(this);
      if (value == null) {
        fixed[nullBit / 8] |= (byte) (1 << (nullBit % 8));
      }
      if (value != null || isRow) {
        long slot = slot(field.kind(), value, isRow, fixed.length + variable.size(), variable);
        put(fixed, header + index * width, field.width(), slot);
      }
    }
    return ByteBuffer.allocate(fixed.length + variable.size())
        .put(fixed)
        .put(variable.toByteArray())
        .array();
  }

  /** Appends a value's variable data, and returns its slot. Some kinds keep room even if NULL. */
  private long slot(
      Kind kind, Object value, boolean inRow, long cursor, ByteArrayOutputStream variable) {
    if (kind == Kind.WIDE_DECIMAL && (inRow || this == FLINK)) {
      byte[] unscaled = value == null ? new byte[0] : (byte[]) value;
      variable.writeBytes(Arrays.copyOf(unscaled, 16));
      return cursor << 32 | unscaled.length;
    }
    if (kind == Kind.FINE_TIMESTAMP && this == FLINK) {
      long nanos = value == null ? 0 : (Long) value;
      byte[] millis = new byte[Long.BYTES];
      put(millis, 0, Long.BYTES, Math.floorDiv(nanos, NANOS_PER_MILLI));
      variable.writeBytes(millis);
      return cursor << 32 | Math.floorMod(nanos, NANOS_PER_MILLI);
    }
    if (!(value instanceof byte[] bytes)) {
      return value == null ? 0 : (Long) value;
    }
    if (kind == Kind.BYTES && this == FLINK && bytes.length < Long.BYTES) {
      long inline =
          ByteBuffer.wrap(Arrays.copyOf(bytes, 8)).order(ByteOrder.LITTLE_ENDIAN).getLong();
      return (0x80L | bytes.length) << 56 | inline;
    }
    variable.writeBytes(Arrays.copyOf(bytes, padded(bytes.length)));
    return cursor << 32 | bytes.length;
  }

  private static void put(byte[] target, int offset, int width, long number) {
    for (int index = 0; index < width; index++) {
      target[offset + index] = (byte) (number >>> (8 * index));
    }
  }

  private static int padded(int length) {
    return (length + 7) & -8;
  }
}
