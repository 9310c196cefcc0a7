package io.spillpack.codec.internal.rows;

import io.spillpack.codec.internal.rows.column.Span;
import io.spillpack.codec.internal.rows.entropy.HuffmanCode;
import io.spillpack.internal.Bytes;
import java.util.Arrays;

/**
 * Tells from a few samples of a block that plain zstd will do as well as columns, and sooner. A
 * wrong answer costs bytes or time, and nothing else.
 */
public final class Survey {
  /** A shorter block is over before a survey has paid for itself. */
  static final int SHORTEST_BLOCK = 2048;

  // Where too few bytes are set for samples to count them, some stretches are read whole.
  private static final int STRETCHES = 8;
  private static final int LONGEST_STRETCH = 1024;

  /** A table has a third of its bytes set, and a sketch that has seen 50 values an eighth. */
  private static final int NEARLY_EMPTY = 6;

  private static final int SAMPLES = 48;
  private static final int SKETCH_WORDS = 512;
  private static final int ENTROPY_SAMPLES = 128;
  private static final long EACH_BYTE = 0x0101010101010101L;

  /** The bits of a word of ten registers that are set if none of those counts above 15. */
  private static final long LOW_REGISTERS = 0x03CF3CF3CF3CF3CFL;

  private final int[] counts = new int[1 << Byte.SIZE];

  /**
   * Returns whether half of the bytes are zeros or lie in runs, as in an engine's rows and arrays.
   * A stronger level of zstd takes twice the time on those, and gains little.
   */
  public static boolean isSparse(byte[] block, int offset, int length) {
    if (length < SHORTEST_BLOCK) {
      return false;
    }
    int plainBytes = 0;
    for (int sample = 0; sample < SAMPLES; sample++) {
      int position = place(sample, offset, length);
      long word = Bytes.getLong(block, position);
      if (word != Bytes.getLong(block, position + Long.BYTES)) {
        plainBytes += zeros(word);
      } else if (word == Long.rotateLeft(word, Integer.SIZE)) {
        // Not in runs of small longs, where the fast level takes each one's zeros for a match.
        plainBytes += Long.BYTES;
      }
    }
    return plainBytes * 2 >= SAMPLES * Long.BYTES;
  }

  /**
   * Returns whether a block is nearly all zeros, and its columns still took a quarter more than the
   * other bytes. The few bits of a nearly empty sketch or bitmap lie anywhere in its words, so a
   * column pays for a wide number where zstd pays for one byte and a run of zeros.
   */
  public static boolean outweighsNonzeroBytes(
      byte[] block, int offset, int length, int payloadLength) {
    int step = length / STRETCHES;
    int stretch = Math.min(step, LONGEST_STRETCH) & -Long.BYTES;
    int window = STRETCHES * stretch;
    int most = window / NEARLY_EMPTY;
    int nonzero = 0;
    int text = 0;
    for (int index = 0; index < STRETCHES && nonzero <= most; index++) {
      int start = offset + index * step;
      for (int position = start; position < start + stretch; position += Long.BYTES) {
        long word = Bytes.getLong(block, position);
        if (word != 0) {
          nonzero += Long.BYTES - zeros(word);
          text += textBytes(word);
        }
      }
    }
    // Text may shrink to nothing, and a key's constant prefix would then hide the sketch's cost.
    return nonzero <= most && 4L * payloadLength * window > 5L * (nonzero - text) * length;
  }

  /**
   * Returns whether nearly all of a block is runs of equal numbers, as masks and constant arrays
   * are. zstd passes over those several times as fast as they can be made into a column.
   *
   * @param inArrays whether zeros alone will do, and positions too. In a table those are NULLs and
   *     keys, on which columns win.
   */
  static boolean isRuns(byte[] block, int offset, int length, boolean inArrays) {
    int breaks = 0;
    int filled = 0;
    for (int sample = 0; sample < SAMPLES && breaks <= SAMPLES / 8; sample++) {
      int position = place(sample, offset, length);
      long word = Bytes.getLong(block, position);
      long next = Bytes.getLong(block, position + Long.BYTES);
      boolean repeats = word == next || (inArrays && countsUp(word, next));
      breaks += repeats && !isLetters(word) ? 0 : 1;
      filled += repeats && word != 0 ? 1 : 0;
    }
    return breaks <= SAMPLES / 8 && (inArrays || filled >= SAMPLES / 8);
  }

  /**
   * Returns whether the words of some rows each hold several small fields, as the buffers of {@code
   * approx_count_distinct} do. As numbers those are wide and far apart.
   */
  static boolean hasSketches(byte[] block, long[] rows, int count) {
    int nonzero = 0;
    int scattered = 0;
    int left = SKETCH_WORDS;
    for (int row = count / 2; row < count && left > 0 && nonzero < SAMPLES; row++) {
      int words = Math.min(left, Span.length(rows[row]) / Long.BYTES);
      for (int index = 0; index < words; index++) {
        long word = Bytes.getLong(block, Span.offset(rows[row]) + index * Long.BYTES);
        nonzero += word != 0 ? 1 : 0;
        scattered += isScattered(word) || isRegisters(word) ? 1 : 0;
      }
      left -= words;
    }
    return scattered >= 3 && scattered * 4 > nonzero;
  }

  /** Returns about the bytes that a code for single bytes, such as zstd has, makes of a block. */
  int entropy(byte[] block, int offset, int length) {
    Arrays.fill(counts, 0);
    for (int sample = 0; sample < ENTROPY_SAMPLES; sample++) {
      int position = place(sample, offset, length);
      for (int index = 0; index < Long.BYTES; index++) {
        counts[block[position + index] & 0xFF]++;
      }
    }
    int total = ENTROPY_SAMPLES * Long.BYTES;
    float bits = total * HuffmanCode.log2(total);
    for (int count : counts) {
      // A sample seems more orderly than its source, by about 0.7 bits for each byte that it has.
      bits -= count == 0 ? 0 : count * HuffmanCode.log2(count) - 0.7f;
    }
    return (int) (bits / total / Byte.SIZE * length);
  }

  /** Returns whether a word has a few high bits, and is no pointer, float or double. */
  private static boolean isScattered(long word) {
    boolean pointer = word >>> 48 == 0 && (word >>> Integer.SIZE & 7) == 0 && word >>> 35 != 0;
    boolean real = word >>> 60 != 0 || word >>> 29 == 1 || word >>> 29 == 2;
    return word >>> 20 != 0 && Long.bitCount(word) <= 4 && !pointer && !real;
  }

  private static boolean isRegisters(long word) {
    return (word & ~LOW_REGISTERS) == 0 && word >>> 48 != 0;
  }

  /** Returns whether two words count up from near zero, as the positions in a sequence do. */
  private static boolean countsUp(long word, long next) {
    return Long.bitCount(next - word) <= 2 && zeros(word) >= 4;
  }

  /** Padding and filler have an encoding of their own, which is as fast as zstd. */
  private static boolean isLetters(long word) {
    return zeros(word & 0x60 * EACH_BYTE) == 0;
  }

  /** Returns how many ASCII letters a word has, or 0 if it is less than half text. */
  private static int textBytes(long word) {
    int letters = Long.BYTES - zeros(word & 0x60 * EACH_BYTE);
    return letters >= Integer.BYTES && (word & EACH_BYTE << 7) == 0 ? letters : 0;
  }

  private static int zeros(long word) {
    long low = 0x7F * EACH_BYTE;
    return Long.bitCount(~(((word & low) + low) | word | low));
  }

  /** Returns where a sample of two words lies. The steps are uneven, as data has periods. */
  private static int place(int sample, int offset, int length) {
    long fraction = ((sample + 1) * 0x9E3779B9L) & 0xFFFFFFFFL;
    return offset + (int) ((fraction * (length - 2 * Long.BYTES)) >>> Integer.SIZE);
  }
}
