package io.spillpack.codec.internal.rows.column;

import io.spillpack.CorruptDataException;

/**
 * Wide numbers as two narrower columns: doubles with full precision as signs with exponents, and
 * fractions; or numbers that are close but for a few outliers as the halves of their distance from
 * a center.
 */
final class SplitNumbers extends NumberEncoding {
  private static final int DOUBLES = 0;
  private static final int HALVES = 1;

  private static final int FRACTION_BITS = 52;
  private static final long FRACTION_MASK = (1L << FRACTION_BITS) - 1;

  SplitNumbers(int firstTag) {
    super("split", firstTag, 2);
  }

  @Override
  boolean tryWrite(NumberColumn column, ColumnWriter writer) {
    int count = column.count;
    if (column.width <= BinnedNumbers.WIDEST || count < NumberColumn.SAMPLES) {
      return false;
    }
    long[] highs = writer.stack.take(count);
    long[] lows = writer.stack.take(count);
    if (column.centeredBits < Integer.SIZE) {
      writer.writeTag(this, HALVES);
      writer.writeSigned(column.center);
      splitHalves(column, highs, lows);
    } else if (column.width > FRACTION_BITS + 2 && hasFewExponents(column)) {
      writer.writeTag(this, DOUBLES);
      splitDoubles(column, highs, lows);
    } else {
      return false;
    }
    long excluded = column.excluded | Encodings.TYPED | Encodings.NUMBER_DICTIONARY.bit;
    writer.writeNumbers(highs, count, excluded);
    writer.writeNumbers(lows, count, excluded);
    return true;
  }

  private static void splitHalves(NumberColumn column, long[] highs, long[] lows) {
    for (int index = 0; index < column.count; index++) {
      long distance = column.numbers[index] - column.center;
      lows[index] = (int) distance;
      highs[index] = (distance - lows[index]) >> Integer.SIZE;
    }
  }

  private static void splitDoubles(NumberColumn column, long[] highs, long[] lows) {
    for (int index = 0; index < column.count; index++) {
      long number = column.numbers[index];
      // With the sign last, the exponents of positive and negative numbers lie together.
      highs[index] = (exponentOf(number) << 1) | (number >>> 63);
      lows[index] = number & FRACTION_MASK;
    }
  }

  private static boolean hasFewExponents(NumberColumn column) {
    int near = 0;
    for (int sample = 0; sample < NumberColumn.SAMPLES; sample++) {
      long number = column.numbers[NumberColumn.sampleIndex(sample, column.count)];
      near += Math.abs(exponentOf(number) - exponentOf(column.center)) < 64 ? 1 : 0;
    }
    return near * 2 > NumberColumn.SAMPLES;
  }

  private static long exponentOf(long bits) {
    return (bits << 1) >>> (FRACTION_BITS + 1);
  }

  @Override
  void read(ColumnReader reader, int variant, long[] numbers, int count)
      throws CorruptDataException {
    long center = variant == HALVES ? reader.readSigned() : 0;
    long[] highs = reader.readNumbers("high bits", count);
    reader.readNumbers("low bits", numbers, count);
    addHighs(variant, center, highs, numbers, count);
  }

  private static void addHighs(int variant, long center, long[] highs, long[] numbers, int count) {
    for (int index = 0; index < count; index++) {
      long high = highs[index];
      numbers[index] +=
          variant == HALVES
              ? center + (high << Integer.SIZE)
              : (high << 63) | ((high >>> 1) << FRACTION_BITS);
    }
  }
}
