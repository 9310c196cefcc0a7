package io.spillpack.frame.internal;

import io.spillpack.internal.Bytes;
import io.spillpack.internal.pool.SpareArrays;
import java.util.Arrays;

/**
 * Tells whether blocks repeat bytes that lie far back, in themselves or in the few blocks that it
 * saw before. It remembers a fingerprint of some hundreds of random places in each. As with
 * birthdays, a dozen of those then fall on the same bytes if a block repeats as a whole.
 *
 * <p>Any table has short repeats, which its columns store well. So it looks for two signs of more:
 * repeats that go on for 64 bytes, and repeats that all lie the same distance back.
 */
final class RepeatProbe {
  private static final int TABLE_BITS = 12;
  private static final int DISTANCE_BITS = 6;

  static final int BYTES = Integer.BYTES << TABLE_BITS;

  /** A shorter block has no room for repeats that are far apart. */
  static final int SHORTEST_BLOCK = 8 * 1024;

  private static final int LONG_REPEAT = 64;

  /** Nearer repeats are mostly the constant parts of neighbouring rows. */
  private static final int NEAREST_INTS = 512;

  /** Chance gives a block one long repeat, or two at one distance. */
  private static final int CONVINCING = 5;

  private static final int FEWEST_BITS = 6;
  private static final long MULTIPLIER = 0x9E3779B97F4A7C15L;

  private static final SpareArrays TABLES = new SpareArrays(BYTES);

  /** A byte of the hash of 16 bytes, a byte of that of 64, and their place in ints modulo 2^16. */
  private final byte[] table = TABLES.take();

  /** For some distances in the current block, {@code distance << 16 | repeats}. */
  private final int[] distances = new int[1 << DISTANCE_BITS];

  private int random;
  private int streamOffset;

  // The repeats in the current block.
  private int repeats;
  private int longRepeats;
  private int mostAtOneDistance;

  RepeatProbe() {
    clear();
  }

  /** Gives up the table, after which this probe must not be used. */
  void recycle() {
    TABLES.recycle(table);
  }

  void clear() {
    Arrays.fill(table, (byte) 0);
    random = 0;
    streamOffset = 0;
  }

  /** Looks at the next block, and returns whether matches are likely to beat its best form. */
  boolean findsRepeats(Candidates candidates) {
    Arrays.fill(distances, 0);
    repeats = 0;
    longRepeats = 0;
    mostAtOneDistance = 0;
    sample(candidates.block(), candidates.blockOffset(), candidates.blockLength());
    boolean cycles = mostAtOneDistance >= CONVINCING + repeats / 50;
    // The columns of a block that shrank well have dealt with its repeats, unless most are long.
    boolean unused = longRepeats * 8 >= repeats * (candidates.takesOneIn(4) ? 1 : 6);
    return cycles || (longRepeats >= CONVINCING && unused);
  }

  private void sample(byte[] block, int offset, int length) {
    // The count of repeats that are met goes with the length over the square of this.
    int stride = ((int) Math.sqrt(length / 5.0) + Integer.BYTES) & -Integer.BYTES;
    for (int from = 0; from + stride + LONG_REPEAT <= length; from += stride) {
      random = random * 1_664_525 + 1_013_904_223;
      int place = from + ((((random >>> 16) * stride) >>> 16) & -Integer.BYTES);
      look(block, offset + place, (streamOffset + place) / Integer.BYTES);
    }
    streamOffset = (streamOffset + length) & (Integer.MAX_VALUE >>> 1);
  }

  private void look(byte[] block, int position, int place) {
    long first = Bytes.getLong(block, position);
    long second = Bytes.getLong(block, position + Long.BYTES);
    if (Long.bitCount(first) + Long.bitCount(second) < FEWEST_BITS) {
      return;
    }
    long hash = (Long.rotateLeft(first * MULTIPLIER, 31) + second) * MULTIPLIER;
    long rest = 0;
    for (int next = 2 * Long.BYTES; next < LONG_REPEAT; next += Long.BYTES) {
      rest = Long.rotateLeft(rest, 11) ^ Bytes.getLong(block, position + next);
    }
    int index = (int) (hash >>> -TABLE_BITS) * Integer.BYTES;
    int entry =
        ((int) (hash >>> (Long.SIZE - TABLE_BITS - Byte.SIZE)) << 24)
            | ((int) ((rest * MULTIPLIER) >>> -Byte.SIZE) << 16)
            | (place & 0xFFFF);
    int earlier = Bytes.getInt(table, index);
    Bytes.putInt(table, index, entry);
    int distance = (entry - earlier) & 0xFFFF;
    if ((entry ^ earlier) >>> 24 == 0 && distance >= NEAREST_INTS) {
      repeats++;
      longRepeats += (entry ^ earlier) >>> 16 == 0 ? 1 : 0;
      tally(distance);
    }
  }

  /** A distance loses its place only when others have outvoted it. */
  private void tally(int distance) {
    int index = (distance * 0x9E3779B1) >>> -DISTANCE_BITS;
    int votes = distances[index] & 0xFFFF;
    if (distances[index] >>> 16 == distance) {
      distances[index]++;
      mostAtOneDistance = Math.max(mostAtOneDistance, votes + 1);
    } else {
      distances[index] = votes <= 1 ? distance << 16 | 1 : distances[index] - 1;
    }
  }
}
