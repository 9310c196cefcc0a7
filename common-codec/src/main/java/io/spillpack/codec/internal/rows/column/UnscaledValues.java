package io.spillpack.codec.internal.rows.column;

import io.spillpack.CorruptDataException;
import io.spillpack.internal.Bytes;

/**
 * The unscaled values of wide decimals, which are big-endian and usually fit a long. A length is
 * stored as its excess over the fewest bytes that hold the number, so mostly as zero.
 */
final class UnscaledValues extends ValueEncoding {
  UnscaledValues(int firstTag) {
    super("unscaled", firstTag, 1);
  }

  @Override
  boolean tryWrite(ValueColumn column, ColumnWriter writer) {
    if (column.maxLength > Long.BYTES) {
      return false;
    }
    long[] numbers = writer.stack.take(column.count);
    long[] excesses = writer.stack.take(column.count);
    parse(column.bytes, column.spans, column.count, numbers, excesses);
    writer.writeTag(this, 0);
    writer.writeNumbers(numbers, column.count, Encodings.TYPED);
    writer.writeNumbers(excesses, column.count, Encodings.NOT_FOR_COUNTS);
    return true;
  }

  private static void parse(
      byte[] bytes, long[] spans, int count, long[] numbers, long[] excesses) {
    for (int index = 0; index < count; index++) {
      int length = Span.length(spans[index]);
      long bigEndian = Long.reverseBytes(Bytes.getLong(bytes, Span.offset(spans[index])));
      long number = length == 0 ? 0 : bigEndian >> -(length << 3);
      numbers[index] = number;
      excesses[index] = (long) length - fewestBytes(number);
    }
  }

  private static int fewestBytes(long number) {
    return NumberColumn.bitLength(number ^ number >> 63) / Byte.SIZE + 1;
  }

  @Override
  void read(ColumnReader reader, int variant, long[] spans, int count) throws CorruptDataException {
    long[] numbers = reader.readNumbers("numbers", count);
    reader.readNumbers("lengths", spans, count);
    measure(reader, numbers, spans, count);
    reader.arena.allocateValues(spans, count);
    print(numbers, spans, count, reader.arena.array());
  }

  /** Turns each excess into a length. */
  private static void measure(ColumnReader reader, long[] numbers, long[] spans, int count)
      throws CorruptDataException {
    for (int index = 0; index < count; index++) {
      spans[index] += fewestBytes(numbers[index]);
      reader.check(
          spans[index] <= Long.BYTES,
          "an unscaled number is too long: it has %d bytes, and %d are allowed",
          spans[index],
          Long.BYTES);
    }
  }

  private static void print(long[] numbers, long[] spans, int count, byte[] arena) {
    for (int index = 0; index < count; index++) {
      long bigEndian = numbers[index] << -(Span.length(spans[index]) << 3);
      Bytes.putLong(arena, Span.offset(spans[index]), Long.reverseBytes(bigEndian));
    }
  }
}
