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
    int count = column.count;
    int width = column.width;
    byte[] output;
    if (width > WIDEST_IN_WORD) {
      writer.writeTag(this, 0);
      output = writer.reserve(count * Long.BYTES);
      writer.advanceTo(putWords(column.numbers, count, output, writer.outputLength()));
      return true;
    }
    // Zero is the shortest base, and does as well as the least number unless it costs a bit.
    long base = column.min >= 0 && NumberColumn.bitLength(column.max) == width ? 0 : column.min;
    writer.writeTag(this, width);
    writer.writeSigned(base);
    int length = (count * width + 7) / Byte.SIZE;
    output = writer.reserve(length + Long.BYTES);
    int start = writer.outputLength();
    if (2 * width > WIDEST_IN_WORD) {
      pack(column.numbers, count, base, width, output, start);
    } else {
      packPairs(column.numbers, count, base, width, output, start);
    }
    writer.advanceTo(start + length);
    return true;
  }

  private static int putWords(long[] numbers, int count, byte[] output, int start) {
    for (int index = 0; index < count; index++) {
      Bytes.putLong(output, start + index * Long.BYTES, numbers[index]);
    }
    return start + count * Long.BYTES;
  }

  private static void pack(
      long[] numbers, int count, long base, int width, byte[] output, int position) {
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
  }

  /** Gives the same bytes as {@link #pack} with half the shifts and stores. */
  private static void packPairs(
      long[] numbers, int count, long base, int width, byte[] output, int position) {
    long scale = 1L << width;
    long bases = base + base * scale;
    long pending = 0;
    int pendingBits = 0;
    for (int index = 1; index < count; index += 2) {
      pending |= (numbers[index - 1] + numbers[index] * scale - bases) << pendingBits;
      pendingBits += 2 * width;
      Bytes.putLong(output, position, pending);
      position += pendingBits >>> 3;
      pending >>>= pendingBits & ~7;
      pendingBits &= 7;
    }
    if ((count & 1) != 0) {
      Bytes.putLong(output, position, pending | (numbers[count - 1] - base) << pendingBits);
    }
  }

  @Override
  void read(ColumnReader reader, int width, long[] numbers, int count) throws CorruptDataException {
    if (width == 0) {
      getWords(reader.input(), reader.skip((long) count * Long.BYTES), numbers, count);
    } else {
      long base = reader.readSigned();
      unpack(
          reader.input(),
          reader.skip(((long) count * width + 7) / Byte.SIZE),
          base,
          width,
          numbers,
          count);
    }
  }

  private static void getWords(byte[] input, int start, long[] numbers, int count) {
    for (int index = 0; index < count; index++) {
      numbers[index] = Bytes.getLong(input, start + index * Long.BYTES);
    }
  }

  private static void unpack(
      byte[] input, int start, long base, int width, long[] numbers, int count) {
    long mask = (1L << width) - 1;
    int bit = start * Byte.SIZE;
    int index = 0;
    for (int paired = 2 * width > WIDEST_IN_WORD ? 0 : count - 1;
        index < paired;
        index += 2, bit += 2 * width) {
      long pair = Bytes.getLong(input, bit >>> 3) >>> (bit & 7);
      numbers[index] = base + (pair & mask);
      numbers[index + 1] = base + ((pair >>> width) & mask);
    }
    for (; index < count; index++, bit += width) {
      numbers[index] = base + ((Bytes.getLong(input, bit >>> 3) >>> (bit & 7)) & mask);
    }
  }
}
