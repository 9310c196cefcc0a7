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
      Words.put(column.numbers, 0, count, Long.BYTES, output, writer.outputLength());
      writer.advanceTo(writer.outputLength() + count * Long.BYTES);
      return true;
    }
    // Zero is the shortest base, and does as well as the least number unless it costs a bit.
    long base = column.min >= 0 && NumberColumn.bitLength(column.max) == width ? 0 : column.min;
    writer.writeTag(this, width);
    writer.writeSigned(base);
    int length = (count * width + 7) / Byte.SIZE;
    output = writer.reserve(length + 2 * Long.BYTES);
    int start = writer.outputLength();
    long[] numbers = column.numbers;
    int done = packGroups(numbers, count, base, width, output, start);
    pack(numbers, done, count, base, width, output, start + done / Byte.SIZE * width);
    writer.advanceTo(start + length);
    return true;
  }

  private static void pack(
      long[] numbers, int from, int to, long base, int width, byte[] output, int position) {
    long pending = 0;
    int pendingBits = 0;
    for (int index = from; index < to; index++) {
      pending |= (numbers[index] - base) << pendingBits;
      pendingBits += width;
      Bytes.putLong(output, position, pending);
      position += pendingBits >>> 3;
      pending >>>= pendingBits & ~7;
      pendingBits &= 7;
    }
  }

  /**
   * Eight numbers end on a byte. This packs as many whole eights as there are, with fewer stores
   * than {@link #pack} and less waiting for the number before, and returns how many that was.
   */
  private static int packGroups(
      long[] numbers, int count, long base, int width, byte[] output, int position) {
    if (width <= Byte.SIZE) {
      return packEights(numbers, count, base, width, output, position);
    } else if (width <= 2 * Byte.SIZE) {
      return packFours(numbers, count, base, width, output, position);
    } else if (2 * width > WIDEST_IN_WORD) {
      return 0;
    }
    return 2 * width % Byte.SIZE == 0
        ? packAlignedPairs(numbers, count, base, width, output, position)
        : packPairs(numbers, count, base, width, output, position);
  }

  private static int packEights(
      long[] numbers, int count, long base, int width, byte[] output, int position) {
    long scale = 1L << width;
    long bases = (base + base * scale) * (1 + scale * scale);
    int index = 0;
    for (; index < count - 7; index += 8, position += width) {
      long first = four(numbers, index, scale) - bases;
      long second = four(numbers, index + 4, scale) - bases;
      Bytes.putLong(output, position, first | second << (4 * width));
    }
    return index;
  }

  private static int packFours(
      long[] numbers, int count, long base, int width, byte[] output, int position) {
    long scale = 1L << width;
    long bases = (base + base * scale) * (1 + scale * scale);
    int index = 0;
    for (; index < count - 7; index += 8, position += width) {
      long first = four(numbers, index, scale) - bases;
      long second = four(numbers, index + 4, scale) - bases;
      // Two shifts, since one of 64 bits would be taken for none.
      Bytes.putLong(output, position, first | second << 1 << (4 * width - 1));
      Bytes.putLong(output, position + Long.BYTES, second >>> (Long.SIZE - 4 * width));
    }
    return index;
  }

  /** Packs pairs that end on a byte, as the fractions of floats do. */
  private static int packAlignedPairs(
      long[] numbers, int count, long base, int width, byte[] output, int position) {
    long scale = 1L << width;
    long bases = base + base * scale;
    int step = 2 * width / Byte.SIZE;
    int whole = count & -8;
    for (int index = 0; index < whole; index += 2, position += step) {
      Bytes.putLong(output, position, numbers[index] + numbers[index + 1] * scale - bases);
    }
    return whole;
  }

  private static int packPairs(
      long[] numbers, int count, long base, int width, byte[] output, int position) {
    long scale = 1L << width;
    long bases = base + base * scale;
    long pending = 0;
    int pendingBits = 0;
    int whole = count & -8;
    for (int index = 0; index < whole; index += 2) {
      pending |= (numbers[index] + numbers[index + 1] * scale - bases) << pendingBits;
      pendingBits += 2 * width;
      Bytes.putLong(output, position, pending);
      position += pendingBits >>> 3;
      pending >>>= pendingBits & ~7;
      pendingBits &= 7;
    }
    return whole;
  }

  /** Returns four numbers as the digits of one. It may wrap, which taking off the bases undoes. */
  private static long four(long[] numbers, int index, long scale) {
    return numbers[index]
        + numbers[index + 1] * scale
        + (numbers[index + 2] + numbers[index + 3] * scale) * (scale * scale);
  }

  @Override
  void read(ColumnReader reader, int width, long[] numbers, int count) throws CorruptDataException {
    byte[] input = reader.input();
    if (width == 0) {
      Words.get(input, reader.skip((long) count * Long.BYTES), count, Long.BYTES, numbers, 0);
      return;
    }
    long base = reader.readSigned();
    int bit = reader.skip(((long) count * width + 7) / Byte.SIZE) * Byte.SIZE;
    int done =
        4 * width <= WIDEST_IN_WORD
            ? unpackFours(input, bit, base, width, numbers, count)
            : 2 * width <= WIDEST_IN_WORD
                ? unpackPairs(input, bit, base, width, numbers, count)
                : 0;
    unpack(input, bit + done * width, base, width, numbers, done, count);
  }

  private static void unpack(
      byte[] input, int bit, long base, int width, long[] numbers, int from, int to) {
    long mask = (1L << width) - 1;
    for (int index = from; index < to; index++, bit += width) {
      numbers[index] = base + ((Bytes.getLong(input, bit >>> 3) >>> (bit & 7)) & mask);
    }
  }

  private static int unpackPairs(
      byte[] input, int bit, long base, int width, long[] numbers, int count) {
    long mask = (1L << width) - 1;
    int index = 0;
    for (; index < count - 1; index += 2, bit += 2 * width) {
      long pair = Bytes.getLong(input, bit >>> 3) >>> (bit & 7);
      numbers[index] = base + (pair & mask);
      numbers[index + 1] = base + ((pair >>> width) & mask);
    }
    return index;
  }

  private static int unpackFours(
      byte[] input, int bit, long base, int width, long[] numbers, int count) {
    long mask = (1L << width) - 1;
    int index = 0;
    for (; index < count - 3; index += 4, bit += 4 * width) {
      long four = Bytes.getLong(input, bit >>> 3) >>> (bit & 7);
      numbers[index] = base + (four & mask);
      numbers[index + 1] = base + ((four >>>= width) & mask);
      numbers[index + 2] = base + ((four >>>= width) & mask);
      numbers[index + 3] = base + ((four >>> width) & mask);
    }
    return index;
  }
}
