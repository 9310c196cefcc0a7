package io.spillpack.codec.internal.rows.column;

import io.spillpack.CorruptDataException;
import io.spillpack.internal.Bytes;

/** Each number's distance from the least, in as many bits as the greatest needs. */
final class PackedNumbers extends NumberEncoding {
  /** The most bits that one unaligned word always holds. Wider numbers take whole words. */
  static final int WIDEST_IN_WORD = 56;

  PackedNumbers(int firstTag) {
    super("packed", firstTag, WIDEST_IN_WORD + 1);
  }

  @Override
  boolean tryWrite(NumberColumn column, ColumnWriter writer) {
    long[] numbers = column.numbers;
    int count = column.count;
    if (column.width > WIDEST_IN_WORD) {
      writer.writeTag(this, 0);
      byte[] output = writer.reserve(count * Long.BYTES);
      int start = writer.outputLength();
      for (int index = 0; index < count; index++) {
        Bytes.putLong(output, start + index * Long.BYTES, numbers[index]);
      }
      writer.advanceTo(start + count * Long.BYTES);
      return true;
    }
    int width = column.width;
    // Zero is the shortest base, and does as well as the least number unless it costs a bit.
    long base = column.min >= 0 && NumberColumn.bitLength(column.max) == width ? 0 : column.min;
    writer.writeTag(this, width);
    writer.writeSigned(base);
    byte[] output = writer.reserve(count * width / Byte.SIZE + 1);
    int position = writer.outputLength();
    long pending = 0;
    int pendingBits = 0;
    for (int index = 0; index < count; index++) {
      pending |= (numbers[index] - base) << pendingBits;
      pendingBits += width;
      Bytes.putLong(output, position, pending);
      position += pendingBits >>> 3;
      pending >>>= pendingBits & ~7;
      pendingBits &= 7;
    }
    writer.advanceTo(position + (pendingBits + 7) / Byte.SIZE);
    return true;
  }

  @Override
  void read(ColumnReader reader, int width, long[] numbers, int count) throws CorruptDataException {
    byte[] input = reader.input();
    if (width == 0) {
      int start = reader.skip((long) count * Long.BYTES);
      for (int index = 0; index < count; index++) {
        numbers[index] = Bytes.getLong(input, start + index * Long.BYTES);
      }
      return;
    }
    long base = reader.readSigned();
    int bit = Byte.SIZE * reader.skip(((long) count * width + 7) / Byte.SIZE);
    long mask = (1L << width) - 1;
    for (int index = 0; index < count; index++, bit += width) {
      numbers[index] = base + (Bytes.getLong(input, bit >>> 3) >>> (bit & 7) & mask);
    }
  }
}
