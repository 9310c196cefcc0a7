package io.spillpack.codec.internal.history;

import io.spillpack.internal.Bytes;
import java.util.Arrays;

/**
 * Finds the long stretches of a block that came earlier in its stream, and leaves short ones to
 * zstd. One stream owns it. What it finds depends on that stream's bytes alone.
 */
public final class MatchFinder {
  static final int SHORTEST_MATCH = 2 * Long.BYTES;

  private static final int TABLE_BITS = 15;

  /** The memory that it holds. */
  public static final int BYTES = History.LENGTH + (Integer.BYTES << TABLE_BITS);

  /** A new distance takes about three bytes, and zstd does as well on anything shorter. */
  private static final int SHORTEST_AT_NEW_DISTANCE = 24;

  /** One position in this many is indexed. Every step of the search is odd, and so meets some. */
  private static final int INDEX_STEP = 16;

  /** Bytes that were found this near are still indexed there, and will be for some blocks. */
  private static final int NEAR = 256 * 1024;

  /** Bytes with fewer bits set are padding and small numbers, which come up everywhere. */
  private static final int FEWEST_KEY_BITS = 8;

  private static final int FIRST_FRESH_LOOK = 32;

  final History history = History.forWriting();

  /** For each hash of 16 bytes, where in the ring they were last indexed. */
  private final int[] table = new int[1 << TABLE_BITS];

  // A cross join alternates between the row before and the same row of the last round.
  private int lastDistance;
  private int distanceBefore;

  // The block that is being searched.
  private int start;
  private int reach;
  private int literals;
  private int indexed;

  /** Gives up the history, after which this finder must not be used. */
  public void recycle() {
    history.recycle();
  }

  /** Makes the stream's next block one that later matches can refer to, without searching it. */
  public void remember(byte[] block, int offset, int length) {
    stage(block, offset, length);
    index(block, offset + length - SHORTEST_MATCH);
    keep(length);
  }

  /** Ends a block that {@link #search} has seen, however it was stored. */
  public void keep(int length) {
    history.advance(length);
  }

  /** Lists the matches of the stream's next block, and puts the block in the ring. */
  void search(byte[] block, int offset, int length, Matches matches) {
    stage(block, offset, length);
    int end = offset + length;
    for (int found = 1; ; found++) {
      // A poor distance could keep it from ever meeting a better one, so it then looks afresh. It
      // does so ever more rarely, since each look breaks the pattern of the matches, and that costs
      // bytes.
      boolean afresh =
          found >= FIRST_FRESH_LOOK
              && Integer.bitCount(found) == 1
              && matches.lastArePoor(FIRST_FRESH_LOOK - 1);
      if ((afresh || !resume(block, end, matches)) && !findNew(block, end, matches)) {
        break;
      }
    }
    index(block, end - SHORTEST_MATCH);
    matches.addLiterals(block, literals, end - literals);
  }

  private void stage(byte[] block, int offset, int length) {
    history.stage(block, offset, length);
    start = offset;
    reach = history.reach(length);
    literals = offset;
    indexed = offset;
  }

  /**
   * Takes a match at one of the last two distances, if it starts within two words. The last goes
   * first, since a few literals in each row cost less than two matches that take turns.
   */
  private boolean resume(byte[] block, int end, Matches matches) {
    return resumeAt(lastDistance, block, end, matches)
        || resumeAt(distanceBefore, block, end, matches);
  }

  private boolean resumeAt(int distance, byte[] block, int end, Matches matches) {
    for (int position = literals; position <= literals + 2 * Long.BYTES; position += Long.BYTES) {
      if (take(block, position, end, distance, SHORTEST_MATCH, matches)) {
        return true;
      }
    }
    return false;
  }

  private boolean findNew(byte[] block, int end, Matches matches) {
    for (int position = literals;
        position <= end - SHORTEST_MATCH;
        position += stepAfter(position - literals)) {
      index(block, position);
      int distance = lookUp(block, position);
      if (take(block, position, end, distance, SHORTEST_AT_NEW_DISTANCE, matches)) {
        return true;
      }
    }
    return false;
  }

  /** Adds the match at a distance that goes through a position, if it is long enough. */
  private boolean take(
      byte[] block, int position, int end, int distance, int shortest, Matches matches) {
    int after = lengthAt(block, position, end, distance);
    int before = after == 0 ? 0 : lengthBefore(block, position, distance);
    if (before + after < shortest) {
      return false;
    }
    matches.add(block, literals, position - before - literals, before + after, distance);
    if (distance != lastDistance) {
      distanceBefore = lastDistance;
      lastDistance = distance;
    }
    literals = position + after;
    if (distance < NEAR && before + after > 4 * INDEX_STEP) {
      index(block, position - before);
      indexed = literals;
    }
    return true;
  }

  /**
   * Hurries through bytes that are new. A match is then found late, and extended backwards. The
   * step keeps changing, as a fixed one can meet the index in the same field of every row.
   */
  private static int stepAfter(int literals) {
    return Math.min(literals >>> 4, INDEX_STEP - 6 + (literals >>> 7 & 6)) | 1;
  }

  /** Indexes the positions that are due before {@code to}. */
  private void index(byte[] block, int to) {
    for (; indexed < to; indexed += INDEX_STEP) {
      table[hash(block, indexed)] = placeOf(indexed);
    }
  }

  /** Returns the distance to where the bytes at a position may have been, or 0. */
  private int lookUp(byte[] block, int position) {
    int bits =
        Long.bitCount(Bytes.getLong(block, position))
            + Long.bitCount(Bytes.getLong(block, position + Long.BYTES));
    return bits < FEWEST_KEY_BITS
        ? 0
        : History.wrap(placeOf(position) - table[hash(block, position)] + History.LENGTH);
  }

  /** Returns the length of the match at a distance, or 0 if it is too short or out of reach. */
  private int lengthAt(byte[] block, int position, int end, int distance) {
    if (distance == 0 || distance > reach + position - start) {
      return 0;
    }
    byte[] ring = history.ring;
    int from = History.wrap(placeOf(position) - distance + History.LENGTH);
    int most = Math.min(end - position, History.LENGTH - from);
    if (most < SHORTEST_MATCH
        || Bytes.getLong(block, position) != Bytes.getLong(ring, from)
        || Bytes.getLong(block, position + Long.BYTES) != Bytes.getLong(ring, from + Long.BYTES)) {
      return 0;
    }
    int same = Arrays.mismatch(block, position, position + most, ring, from, from + most);
    return same < 0 ? most : same;
  }

  /** Returns how many of the literals before a match belong to it. */
  private int lengthBefore(byte[] block, int position, int distance) {
    int from = History.wrap(placeOf(position) - distance + History.LENGTH);
    int most = Math.min(Math.min(position - literals, from), reach + position - start - distance);
    int same = 0;
    for (; same + Long.BYTES <= most; same += Long.BYTES) {
      long difference =
          Bytes.getLong(block, position - same - Long.BYTES)
              ^ Bytes.getLong(history.ring, from - same - Long.BYTES);
      if (difference != 0) {
        return same + Long.numberOfLeadingZeros(difference) / Byte.SIZE;
      }
    }
    while (same < most && block[position - 1 - same] == history.ring[from - 1 - same]) {
      same++;
    }
    return same;
  }

  private int placeOf(int position) {
    return History.wrap(history.end + position - start);
  }

  private static int hash(byte[] block, int position) {
    long first = Bytes.getLong(block, position) * 0xC2B2AE3D27D4EB4FL;
    long second = Long.rotateLeft(first, 29) + Bytes.getLong(block, position + Long.BYTES);
    return (int) (((second ^ second >>> 32) * 0x9E3779B97F4A7C15L) >>> -TABLE_BITS);
  }
}
