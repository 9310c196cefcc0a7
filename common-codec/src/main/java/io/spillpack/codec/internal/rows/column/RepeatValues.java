package io.spillpack.codec.internal.rows.column;

import io.spillpack.CorruptDataException;
import io.spillpack.internal.Bytes;
import java.util.Arrays;

/**
 * Long values that repeat their own start, such as padding and filler: the lengths and the starts.
 */
final class RepeatValues extends ValueEncoding {
  private static final int LONGEST_PERIOD = 256;

  RepeatValues(int firstTag) {
    super("repeat", firstTag, 1);
  }

  @Override
  boolean tryWrite(ValueColumn column, ColumnWriter writer) {
    int count = column.count;
    if (column.totalLength < 48L * count) {
      return false;
    }
    long[] units = writer.stack.take(count);
    if (!findUnits(column, units)) {
      return false;
    }
    writer.writeTag(this, 0);
    writer.writeValues(units, count, column.excluded | bit);
    // Values are often a whole number of units, and more alike in that number than in length.
    long[] repeats = writer.stack.take(count);
    long[] remainders = writer.stack.take(count);
    divide(column.spans, units, count, repeats, remainders);
    writer.writeNumbers(repeats, count, Encodings.NOT_FOR_COUNTS);
    writer.writeNumbers(remainders, count, Encodings.NOT_FOR_COUNTS);
    return true;
  }

  /** Gives up as soon as the units are most of the values. */
  private static boolean findUnits(ValueColumn column, long[] units) {
    long kept = 0;
    long seen = 0;
    for (int index = 0; index < column.count; index++) {
      int offset = Span.offset(column.spans[index]);
      int length = Span.length(column.spans[index]);
      int period = periodOf(column.bytes, offset, length);
      units[index] = Span.of(offset, period);
      kept += period;
      seen += length;
      if (kept * 4 > seen * 3 && (index >= 2 || index == column.count - 1)) {
        return false;
      }
    }
    return true;
  }

  private static void divide(
      long[] spans, long[] units, int count, long[] repeats, long[] remainders) {
    for (int index = 0; index < count; index++) {
      int length = Span.length(spans[index]);
      int period = Math.max(1, Span.length(units[index]));
      repeats[index] = length / period;
      remainders[index] = length % period;
    }
  }

  /** Returns the length of a start whose repetition gives the value; at worst its whole length. */
  private static int periodOf(byte[] bytes, int offset, int length) {
    if (length < 2 * Long.BYTES) {
      return length;
    }
    long start = Bytes.getLong(bytes, offset);
    int end = offset + length;
    int misses = 0;
    for (int period = 1; period <= Math.min(LONGEST_PERIOD, length / 2) && misses < 4; period++) {
      if (Bytes.getLong(bytes, offset + period) == start) {
        if (Arrays.equals(bytes, offset, end - period, bytes, offset + period, end)) {
          return period;
        }
        misses++;
      }
    }
    return length;
  }

  @Override
  void read(ColumnReader reader, int variant, long[] spans, int count) throws CorruptDataException {
    long[] units = reader.readValues("units", count);
    long[] repeats = reader.readNumbers("repeats", count);
    reader.readNumbers("remainders", spans, count);
    measure(reader, units, repeats, spans, count);
    reader.arena.allocateValues(spans, count);
    repeat(reader.arena.array(), units, spans, count);
  }

  /** Turns each remainder into a length. */
  private static void measure(
      ColumnReader reader, long[] units, long[] repeats, long[] spans, int count)
      throws CorruptDataException {
    for (int index = 0; index < count; index++) {
      int period = Span.length(units[index]);
      spans[index] += repeats[index] * period;
      reader.check(
          period > 0 || spans[index] == 0,
          "a value repeats nothing: entry %d has %d bytes and an empty unit",
          index,
          spans[index]);
    }
  }

  private static void repeat(byte[] arena, long[] units, long[] spans, int count) {
    for (int index = 0; index < count; index++) {
      int offset = Span.offset(spans[index]);
      int length = Span.length(spans[index]);
      int filled = Math.min(length, Span.length(units[index]));
      System.arraycopy(arena, Span.offset(units[index]), arena, offset, filled);
      for (; filled < length; filled *= 2) {
        System.arraycopy(arena, offset, arena, offset + filled, Math.min(filled, length - filled));
      }
    }
  }
}
