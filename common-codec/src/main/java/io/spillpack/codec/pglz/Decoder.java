package io.spillpack.codec.pglz;

import static io.spillpack.codec.pglz.Pglz.GROUP_ITEMS;
import static io.spillpack.codec.pglz.Pglz.LONG_MATCH_MARK;
import static io.spillpack.codec.pglz.Pglz.MAX_MATCH;
import static io.spillpack.codec.pglz.Pglz.MIN_LONG_MATCH;
import static io.spillpack.codec.pglz.Pglz.MIN_MATCH;

import io.spillpack.CorruptDataException;
import io.spillpack.internal.Bytes;
import java.util.Objects;

/**
 * The decoder. It copies eight bytes at a time, and lets the next item overwrite the excess, except
 * near the end of either range.
 */
final class Decoder {
  /** Marks the end of a group's flags. Once it is the lowest bit, the group is used up. */
  private static final int FLAGS_END = 1 << GROUP_ITEMS;

  /** How far past its end a match that is copied by words may write. */
  private static final int MATCH_EXCESS = 2 * Long.BYTES;

  /** Past this, a call to System.arraycopy pays for itself. */
  private static final int LONGEST_WORD_COPY = 64;

  /** By distance below eight: what repeats that many low bytes through a word. */
  private static final long[] REPEATERS = {
    0,
    0x0101010101010101L,
    0x0001000100010001L,
    0x0001000001000001L,
    0x0000000100000001L,
    0x0000010000000001L,
    0x0001000000000001L,
    0x0100000000000001L
  };

  /** By distance below eight: its greatest multiple that fits in a word. */
  private static final int[] PERIODS = {0, 8, 8, 6, 8, 5, 6, 7};

  private Decoder() {}

  static int decode(
      byte[] source,
      int sourceOffset,
      int sourceLength,
      byte[] target,
      int targetOffset,
      int targetLength,
      boolean checkComplete)
      throws CorruptDataException {
    Objects.checkFromIndexSize(sourceOffset, sourceLength, source.length);
    Objects.checkFromIndexSize(targetOffset, targetLength, target.length);
    int inputEnd = sourceOffset + sourceLength;
    int outputEnd = targetOffset + targetLength;
    int input = sourceOffset;
    int output = targetOffset;
    int flags = 1;
    int runEnd = 0;
    int runDistance = 0;
    while (input < inputEnd && output < outputEnd) {
      if (flags == 1) {
        flags = (source[input++] & 0xFF) | FLAGS_END;
        continue;
      }
      if (inputEnd - input > Long.BYTES && outputEnd - output > Long.BYTES) {
        // Copying no literals costs less than a branch on whether there are any.
        int literals = Integer.numberOfTrailingZeros(flags);
        Bytes.putLong(target, output, Bytes.getLong(source, input));
        input += literals;
        output += literals;
        flags >>>= literals;
        if (flags == 1) {
          continue;
        }
      } else if ((flags & 1) == 0) {
        target[output++] = source[input++];
        flags >>>= 1;
        continue;
      }

      flags >>>= 1;
      int first = source[input];
      int length = (first & LONG_MATCH_MARK) + MIN_MATCH;
      int matchBytes = length == MIN_LONG_MATCH ? 3 : 2;
      if (matchBytes > inputEnd - input) {
        throw new CorruptDataException(input - sourceOffset, "pglz stream ends inside a match");
      }
      int distance = ((first & 0xF0) << 4) | (source[input + 1] & 0xFF);
      if (distance == 0 || distance > output - targetOffset) {
        throw badDistance(input - sourceOffset, distance, output - targetOffset);
      }
      if (length == MIN_LONG_MATCH) {
        length += source[input + 2] & 0xFF;
      }
      input += matchBytes;
      if (length > LONGEST_WORD_COPY || length + MATCH_EXCESS > outputEnd - output) {
        length = Math.min(length, outputEnd - output);
        // Where a run goes on from a match of the greatest length, one copy from before it will do.
        boolean continuesRun = output == runEnd && distance == runDistance;
        int reach = continuesRun ? (MAX_MATCH / distance + 1) * distance : distance;
        copyExactly(target, output, reach, length);
        runEnd = output + length;
        runDistance = length == MAX_MATCH ? distance : 0;
      } else if (distance < Long.BYTES) {
        repeatPattern(target, output, distance, length);
      } else {
        copyWords(target, output, distance, length);
      }
      output += length;
    }
    if (checkComplete && (input < inputEnd || output < outputEnd)) {
      throw wrongLength(input - sourceOffset, output - targetOffset, targetLength);
    }
    return output - targetOffset;
  }

  /** A match may overlap what it writes. Each copy doubles the part that is safe to read. */
  private static void copyExactly(byte[] target, int output, int distance, int length) {
    int start = output - distance;
    int end = output + length;
    while (output < end) {
      int count = Math.min(output - start, end - output);
      System.arraycopy(target, start, target, output, count);
      output += count;
    }
  }

  private static void repeatPattern(byte[] target, int output, int distance, int length) {
    long pattern = Bytes.getLong(target, output - distance) & ((1L << (Byte.SIZE * distance)) - 1);
    long word = pattern * REPEATERS[distance];
    int period = PERIODS[distance];
    int end = output + length;
    do {
      Bytes.putLong(target, output, word);
      output += period;
    } while (output < end);
  }

  private static void copyWords(byte[] target, int output, int distance, int length) {
    int end = output + length;
    do {
      Bytes.putLong(target, output, Bytes.getLong(target, output - distance));
      output += Long.BYTES;
      Bytes.putLong(target, output, Bytes.getLong(target, output - distance));
      output += Long.BYTES;
    } while (output < end);
  }

  private static CorruptDataException badDistance(int offset, int distance, int decoded) {
    return new CorruptDataException(
        offset, "pglz match has distance " + distance + " after " + decoded + " decoded bytes");
  }

  private static CorruptDataException wrongLength(int offset, int decoded, int expected) {
    return new CorruptDataException(
        offset,
        decoded < expected
            ? "pglz stream holds " + decoded + " bytes, expected " + expected
            : "pglz stream goes on after the " + expected + " bytes expected");
  }
}
