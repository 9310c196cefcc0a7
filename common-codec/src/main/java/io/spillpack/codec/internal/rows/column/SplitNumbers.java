package io.spillpack.codec.internal.rows.column;

import io.spillpack.CorruptDataException;

/** Doubles with full precision, as a column of signs and exponents and a column of fractions. */
final class SplitNumbers extends NumberEncoding {
  private static final int FRACTION_BITS = 52;
  private static final long FRACTION_MASK = (1L << FRACTION_BITS) - 1;

  SplitNumbers(int firstTag) {
    super("split", firstTag, 1);
  }

  @Override
  boolean tryWrite(NumberColumn column, ColumnWriter writer) {
    int count = column.count;
    if (column.width <= FRACTION_BITS + 2
        || count < NumberColumn.SAMPLES
        || !hasFewExponents(column)) {
      return false;
    }
    long[] numbers = column.numbers;
    long[] exponents = writer.stack.take(count);
    long[] fractions = writer.stack.take(count);
    for (int index = 0; index < count; index++) {
      // With the sign last, the exponents of positive and negative numbers lie together.
      exponents[index] =
          Long.rotateLeft(numbers[index] & ~FRACTION_MASK, 1) >>> FRACTION_BITS
              | numbers[index] >>> 63;
      fractions[index] = numbers[index] & FRACTION_MASK;
    }
    long excluded = column.excluded | Encodings.TYPED | Encodings.NUMBER_DICTIONARY.bit;
    writer.writeTag(this, 0);
    writer.writeNumbers(exponents, count, excluded);
    writer.writeNumbers(fractions, count, excluded);
    return true;
  }

  private static boolean hasFewExponents(NumberColumn column) {
    long center = column.center << 1 >>> (FRACTION_BITS + 1);
    int near = 0;
    for (int sample = 0; sample < NumberColumn.SAMPLES; sample++) {
      long number = column.numbers[NumberColumn.sampleIndex(sample, column.count)];
      near += Math.abs((number << 1 >>> (FRACTION_BITS + 1)) - center) < 32 ? 1 : 0;
    }
    return near * 2 > NumberColumn.SAMPLES;
  }

  @Override
  void read(ColumnReader reader, int variant, long[] numbers, int count)
      throws CorruptDataException {
    long[] exponents = reader.readNumbers("exponents", count);
    reader.readNumbers("fractions", numbers, count);
    for (int index = 0; index < count; index++) {
      numbers[index] |= exponents[index] << 63 | exponents[index] >>> 1 << FRACTION_BITS;
    }
  }
}
