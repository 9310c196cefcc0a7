package io.spillpack.codec.internal.rows.column;

import io.spillpack.CorruptDataException;
import java.util.Arrays;

/**
 * Strings of decimal digits, as numbers. Variant 0 has no leading zeros, and in variant 1 every
 * value has the same length.
 */
final class DigitValues extends ValueEncoding {
  private static final int MAX_DIGITS = 18;

  DigitValues(int firstTag) {
    super("digits", firstTag, 2);
  }

  @Override
  boolean tryWrite(ValueColumn column, ColumnWriter writer) {
    if (column.minLength == 0 || column.maxLength > MAX_DIGITS || column.totalLength < 16) {
      return false;
    }
    boolean sameLength = column.minLength == column.maxLength;
    long[] numbers = writer.stack.take(column.count);
    if (!parse(column, sameLength, numbers)) {
      return false;
    }
    writer.writeTag(this, sameLength ? 1 : 0);
    if (sameLength) {
      writer.writeByte(column.maxLength);
    }
    writer.writeNumbers(numbers, column.count, Encodings.TYPED);
    return true;
  }

  private static boolean parse(ValueColumn column, boolean sameLength, long[] numbers) {
    byte[] bytes = column.bytes;
    for (int index = 0; index < column.count; index++) {
      int offset = Span.offset(column.spans[index]);
      int length = Span.length(column.spans[index]);
      long number = 0;
      for (int position = offset; position < offset + length; position++) {
        int digit = bytes[position] - '0';
        if (digit < 0 || digit > 9) {
          return false;
        }
        number = number * 10 + digit;
      }
      if (!sameLength && length > 1 && bytes[offset] == '0') {
        return false;
      }
      numbers[index] = number;
    }
    return true;
  }

  @Override
  void read(ColumnReader reader, int variant, long[] spans, int count) throws CorruptDataException {
    int sameLength = variant == 1 ? reader.readCount("the count of digits", MAX_DIGITS) : 0;
    long[] numbers = reader.readNumbers("numbers", count);
    if (variant == 1) {
      Arrays.fill(spans, 0, count, sameLength);
    } else {
      countDigits(numbers, count, spans);
    }
    reader.arena.allocateValues(spans, count);
    print(numbers, spans, count, reader.arena.array());
  }

  private static void countDigits(long[] numbers, int count, long[] lengths) {
    for (int index = 0; index < count; index++) {
      lengths[index] = digitsIn(numbers[index]);
    }
  }

  private static void print(long[] numbers, long[] spans, int count, byte[] arena) {
    for (int index = 0; index < count; index++) {
      int offset = Span.offset(spans[index]);
      long number = numbers[index];
      for (int position = offset + Span.length(spans[index]) - 1; position >= offset; position--) {
        arena[position] = (byte) ('0' + number % 10);
        number /= 10;
      }
    }
  }

  private static int digitsIn(long number) {
    int digits = 1;
    for (long power = 10; digits < MAX_DIGITS && number >= power; power *= 10) {
      digits++;
    }
    return digits;
  }
}
