package io.spillpack.codec.internal.rows.column;

import io.spillpack.CorruptDataException;
import java.util.Arrays;

/**
 * Doubles (variant 0) or floats (variant 1) that began as decimals, as whole numbers over a power
 * of ten. Any whose bits do not come back from the division, such as NaN and -0.0, is an exception.
 */
final class DecimalNumbers extends NumberEncoding {
  private static final int MAX_DIGITS = 18;
  private static final double[] POWERS_OF_TEN = new double[MAX_DIGITS + 1];

  /** Past these, a whole number is hardly shorter than the bits it stands for. */
  private static final double DOUBLE_LIMIT = 0x1p46;

  private static final double FLOAT_LIMIT = 0x1p21;

  static {
    Arrays.setAll(POWERS_OF_TEN, digits -> Double.parseDouble("1e" + digits));
  }

  DecimalNumbers(int firstTag) {
    super("decimal", firstTag, 2);
  }

  @Override
  boolean tryWrite(NumberColumn column, ColumnWriter writer) {
    boolean floats = column.min >= 0 && column.max >>> 32 == 0;
    // Whole numbers of any common size would be tiny as floating point.
    if (column.count < 3
        || (floats ? column.max < 1 << 29 : column.min > -(1L << 58) && column.max < 1L << 61)) {
      return false;
    }
    int digits = likelyDigits(column, floats);
    if (digits < 0) {
      return false;
    }
    long[] numbers = column.numbers;
    int count = column.count;
    long[] wholes = writer.stack.take(count);
    long[] misfits = writer.stack.take(count);
    double power = POWERS_OF_TEN[digits];
    int misfitCount = 0;
    long whole = 0;
    for (int index = 0; index < count; index++) {
      long rounded = (long) Math.rint(valueOf(numbers[index], floats) * power);
      if (bitsOf(rounded, power, floats) == numbers[index]) {
        whole = rounded;
      } else {
        // It repeats the number before, which costs least.
        misfits[misfitCount++] = index;
      }
      wholes[index] = whole;
    }
    if (misfitCount * 2 > count) {
      return false;
    }
    writer.writeTag(this, floats ? 1 : 0);
    writer.writeByte(digits);
    writer.writeNumbers(wholes, count, column.excluded | Encodings.TYPED);
    // Exceptions often just have more digits, so they get one more try.
    long excluded =
        column.excluded
            | Encodings.SIGNED.bit
            | ((column.excluded & Encodings.SIGNED.bit) != 0 ? bit : 0);
    SparseNumbers.writeExceptions(writer, numbers, misfits, misfitCount, excluded);
    return true;
  }

  /** Returns the count of digits that stores a sample in the fewest bits, or -1 for none. */
  private static int likelyDigits(NumberColumn column, boolean floats) {
    int samples = Math.min(column.count, NumberColumn.SAMPLES);
    // Five bits for each count of digits up to eleven would not do, so two words hold the tally.
    long tallyLow = 0;
    long tallyHigh = 0;
    int failures = 0;
    for (int sample = 0; sample < samples; sample++) {
      int digits = digitsOf(column.numbers[NumberColumn.sampleIndex(sample, column.count)], floats);
      if (digits < 0 && ++failures * 8 > samples * 3) {
        return -1;
      } else if (digits >= 10) {
        tallyHigh += 1L << (6 * (digits - 10));
      } else if (digits >= 0) {
        tallyLow += 1L << (6 * digits);
      }
    }
    int best = -1;
    int bestCost = Integer.MAX_VALUE;
    int misfits = samples;
    for (int digits = 0; misfits > failures; digits++) {
      misfits -=
          (int)
              ((digits < 10 ? tallyLow >>> (6 * digits) : tallyHigh >>> (6 * (digits - 10))) & 63);
      int cost = samples * digits * 10 / 3 + misfits * (floats ? 36 : 60);
      if (cost < bestCost) {
        best = digits;
        bestCost = cost;
      }
    }
    return best;
  }

  private static int digitsOf(long bits, boolean floats) {
    double value = valueOf(bits, floats);
    for (int digits = 0; digits <= MAX_DIGITS; digits++) {
      double scaled = value * POWERS_OF_TEN[digits];
      if (!(Math.abs(scaled) < (floats ? FLOAT_LIMIT : DOUBLE_LIMIT))) {
        break;
      }
      if (bitsOf((long) Math.rint(scaled), POWERS_OF_TEN[digits], floats) == bits) {
        return digits;
      }
    }
    return -1;
  }

  private static double valueOf(long bits, boolean floats) {
    return floats ? Float.intBitsToFloat((int) bits) : Double.longBitsToDouble(bits);
  }

  /** One correctly rounded division, which gives the same bits on every JVM. */
  private static long bitsOf(long whole, double power, boolean floats) {
    double value = (double) whole / power;
    return floats
        ? Float.floatToRawIntBits((float) value) & 0xFFFFFFFFL
        : Double.doubleToRawLongBits(value);
  }

  @Override
  void read(ColumnReader reader, int variant, long[] numbers, int count)
      throws CorruptDataException {
    double power = POWERS_OF_TEN[reader.readCount("the count of digits", MAX_DIGITS)];
    boolean floats = variant == 1;
    reader.readNumbers("wholes", numbers, count);
    for (int index = 0; index < count; index++) {
      numbers[index] = bitsOf(numbers[index], power, floats);
    }
    SparseNumbers.readExceptions(reader, numbers, count);
  }
}
