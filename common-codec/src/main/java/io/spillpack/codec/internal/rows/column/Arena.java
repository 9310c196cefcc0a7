package io.spillpack.codec.internal.rows.column;

import io.spillpack.CorruptDataException;
import java.util.Arrays;

/**
 * The array in which a reader rebuilds the values of one block. It starts with the block's text.
 */
public final class Arena {
  private final ColumnReader reader;
  private byte[] array = new byte[0];
  private int used;
  private int limit;
  private int textPosition;
  private int textLength;

  /** Makes an arena whose checks fail through {@code reader}. */
  Arena(ColumnReader reader) {
    this.reader = reader;
  }

  void start(int blockLength) {
    limit = Limits.maxArena(blockLength);
    used = 0;
    textPosition = 0;
    textLength = 0;
  }

  /** Makes room for the text at the start of the array, where the caller must put it. */
  public byte[] startText(int length) throws CorruptDataException {
    allocate(length);
    textLength = length;
    return array;
  }

  void checkTextUsedUp() throws CorruptDataException {
    reader.check(
        textPosition == textLength,
        "text is left over: the columns used %d of %d bytes",
        textPosition,
        textLength);
  }

  /** Returns the array, which any allocation may replace. */
  public byte[] array() {
    return array;
  }

  int textPosition() {
    return textPosition;
  }

  /** Turns lengths into the spans of new values that lie end to end in the arena. */
  void allocateValues(long[] lengths, int count) throws CorruptDataException {
    layOut(lengths, count, allocate(reader.sumOf(lengths, count)));
  }

  /** As {@link #allocateValues}, with every byte zero. */
  void allocateZeroedValues(long[] lengths, int count) throws CorruptDataException {
    int start = used;
    allocateValues(lengths, count);
    Arrays.fill(array, start, used, (byte) 0);
  }

  /** Turns lengths into the spans of the next bytes of the text. */
  void takeText(long[] lengths, int count) throws CorruptDataException {
    layOut(lengths, count, takeText(reader.sumOf(lengths, count)));
  }

  /** Returns where the next bytes of the text are in the arena. */
  int takeText(int length) throws CorruptDataException {
    reader.check(
        length <= textLength - textPosition,
        "the text is too short: %d bytes are wanted, and %d are left",
        length,
        textLength - textPosition);
    textPosition += length;
    return textPosition - length;
  }

  /** Returns the offset of new room in the arena, and may replace the array. */
  int allocate(int length) throws CorruptDataException {
    reader.check(
        length <= limit - used,
        "values exceed the limit of expansion: they need %d bytes, and %d are allowed",
        (long) used + length,
        limit);
    int needed = used + length + Span.SLACK;
    if (array.length < needed) {
      array = Arrays.copyOf(array, needed + needed / 4);
    }
    used += length;
    return used - length;
  }

  private static void layOut(long[] lengths, int count, int offset) {
    long next = Span.of(offset, 0);
    for (int index = 0; index < count; index++) {
      long length = lengths[index];
      lengths[index] = next | length;
      next += length << 32;
    }
  }
}
