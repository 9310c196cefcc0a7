package io.spillpack.codec.internal.rows.column;

import io.spillpack.CorruptDataException;
import io.spillpack.internal.Bytes;

/**
 * Bytes that are mostly floats or doubles, at any alignment: the pieces of a vector that is longer
 * than a block, a vector in a binary field, or rows with more doubles than there are rows. The runs
 * of floats make one column of numbers, and what lies between them goes to the text.
 */
final class VectorValues extends ValueEncoding {
  private static final int FLOATS = 0;
  private static final int DOUBLES = 1;

  private static final int SHORTEST_VALUE = 128;

  /** A run starts with this many floats. Random bytes give as many at one offset in 1,700. */
  private static final int RUN_START = 4;

  private static final int SAMPLES = 8;

  /** Holds twice the floats that start a run, at any alignment. */
  private static final int SAMPLE_LENGTH = (2 * RUN_START + 1) * Long.BYTES;

  // Floats from 2^-24 to 2^16, and doubles from 2^-24 to 2^40.
  private static final int LEAST_POWER = -24;
  private static final int FLOAT_POWERS = 40;
  private static final int DOUBLE_POWERS = 64;

  VectorValues(int firstTag) {
    super("vector", firstTag, 2);
  }

  /** Returns whether a range, which needs no slack after it, would be taken as one value. */
  static boolean suits(byte[] bytes, int offset, int length) {
    return length >= SHORTEST_VALUE
        && typeOf(bytes, new long[] {Span.of(offset, length)}, length) >= 0;
  }

  @Override
  boolean tryWrite(ValueColumn column, ColumnWriter writer) {
    int count = column.count;
    int type =
        column.totalLength < (long) SHORTEST_VALUE * count
            ? -1
            : typeOf(column.bytes, column.spans, column.totalLength);
    if (type < 0) {
      return false;
    }
    int width = Integer.BYTES << type;
    int mostRuns = column.totalLength / (RUN_START * width) + count;
    long[] skips = writer.stack.take(mostRuns);
    long[] sizes = writer.stack.take(mostRuns);
    long[] numbers = writer.stack.take(column.totalLength / width);
    writer.writeTag(this, type);
    writer.writeLengths(column);
    int runs = 0;
    int total = 0;
    for (int index = 0; index < count; index++) {
      int position = Span.offset(column.spans[index]);
      int end = position + Span.length(column.spans[index]);
      while (position < end) {
        int start = findRun(column.bytes, position, end, type);
        int size = copyRun(column.bytes, start, end, type, numbers, total);
        writer.appendText(position, start - position);
        skips[runs] = (long) start - position;
        sizes[runs++] = size;
        total += size;
        position = start + size * width;
      }
    }
    writer.writeVarint(runs);
    writer.writeNumbers(skips, runs, Encodings.NOT_FOR_COUNTS);
    writer.writeNumbers(sizes, runs, Encodings.NOT_FOR_COUNTS);
    writer.writeNumbers(numbers, total);
    return true;
  }

  /** Returns the type of the floats in three quarters of some samples, or -1. */
  private static int typeOf(byte[] bytes, long[] spans, int totalLength) {
    int index = 0;
    int passed = 0;
    int floats = 0;
    int doubles = 0;
    for (int sample = 0; sample < SAMPLES && sample - floats - doubles <= SAMPLES / 4; sample++) {
      // Samples are spread over the bytes, so that short values count for little.
      int place =
          (sample * totalLength + NumberColumn.spreadIndex(sample + 1, totalLength)) / SAMPLES;
      while (passed + Span.length(spans[index]) <= place) {
        passed += Span.length(spans[index++]);
      }
      int room = Span.length(spans[index]) - SAMPLE_LENGTH;
      int from = Span.offset(spans[index]) + Math.min(place - passed, room);
      if (room >= 0 && !isText(bytes, from)) {
        if (hasRun(bytes, from, FLOATS)) {
          floats++;
        } else if (hasRun(bytes, from, DOUBLES)) {
          doubles++;
        }
      }
    }
    return floats >= SAMPLES * 3 / 4 ? FLOATS : doubles >= SAMPLES * 3 / 4 ? DOUBLES : -1;
  }

  /** Digits would pass for floats. */
  private static boolean isText(byte[] bytes, int from) {
    long bits = 0;
    for (int position = from; position < from + SAMPLE_LENGTH; position += Long.BYTES) {
      bits |= Bytes.getLong(bytes, position);
    }
    return (bits & 0x8080808080808080L) == 0;
  }

  /** Returns whether a sample is all floats and zeros, and at least a quarter are not zeros. */
  private static boolean hasRun(byte[] bytes, int from, int type) {
    int width = Integer.BYTES << type;
    int size = SAMPLE_LENGTH / width - 1;
    for (int start = from; start < from + width; start++) {
      int nonzero = 0;
      int index = 0;
      for (; index < size; index++) {
        long number = get(bytes, start + index * width, type);
        if (!isInRun(number, type)) {
          break;
        }
        nonzero += number != 0 ? 1 : 0;
      }
      if (index == size && nonzero * 4 >= size) {
        return true;
      }
    }
    return false;
  }

  /** Returns where the next run starts, or the end. */
  private static int findRun(byte[] bytes, int from, int end, int type) {
    int width = Integer.BYTES << type;
    for (int start = from; start <= end - RUN_START * width; start++) {
      if (isLikely(get(bytes, start, type), type) && startsRun(bytes, start, type)) {
        return start;
      }
    }
    return end;
  }

  private static boolean startsRun(byte[] bytes, int start, int type) {
    for (int index = 1; index < RUN_START; index++) {
      if (!isInRun(get(bytes, start + index * (Integer.BYTES << type), type), type)) {
        return false;
      }
    }
    return true;
  }

  /** Adds the floats of a run to the numbers, and returns their count. */
  private static int copyRun(byte[] bytes, int start, int end, int type, long[] numbers, int to) {
    int width = Integer.BYTES << type;
    int most = (end - start) / width;
    for (int index = 0; index < most; index++) {
      long number = get(bytes, start + index * width, type);
      if (!isInRun(number, type)) {
        return index;
      }
      numbers[to + index] = number;
    }
    return most;
  }

  private static long get(byte[] bytes, int offset, int type) {
    return type == FLOATS
        ? Bytes.getInt(bytes, offset) & 0xFFFFFFFFL
        : Bytes.getLong(bytes, offset);
  }

  private static boolean isInRun(long number, int type) {
    return isLikely(number, type) || number == 0;
  }

  private static boolean isLikely(long number, int type) {
    int power =
        type == FLOATS
            ? Math.getExponent(Float.intBitsToFloat((int) number))
            : Math.getExponent(Double.longBitsToDouble(number));
    return power >= LEAST_POWER
        && power < LEAST_POWER + (type == FLOATS ? FLOAT_POWERS : DOUBLE_POWERS);
  }

  @Override
  void read(ColumnReader reader, int type, long[] spans, int count) throws CorruptDataException {
    int width = Integer.BYTES << type;
    reader.readNumbers("lengths", spans, count);
    int length = reader.sumOf(spans, count);
    int runs = reader.readCount("the count of runs", length);
    long[] skips = reader.readNumbers("skips", runs);
    long[] sizes = reader.readNumbers("sizes", runs);
    int skipped = reader.sumOf(skips, runs);
    int total = reader.sumOf(sizes, runs);
    reader.check(
        skipped + total * width == length,
        "runs do not match the lengths of their values: they have %d bytes, expected %d",
        skipped + (long) total * width,
        length);
    long[] numbers = reader.readNumbers("numbers", total);
    int text = reader.arena.takeText(skipped);
    reader.arena.allocateValues(spans, count);
    byte[] arena = reader.arena.array();
    int position = Span.offset(spans[0]);
    int next = 0;
    for (int run = 0; run < runs; run++) {
      int skip = (int) skips[run];
      int size = (int) sizes[run];
      System.arraycopy(arena, text, arena, position, skip);
      Words.put(numbers, next, size, width, arena, position + skip);
      text += skip;
      next += size;
      position += skip + size * width;
    }
  }
}
