package io.spillpack.codec.pglz;

import static io.spillpack.codec.pglz.Pglz.GROUP_ITEMS;
import static io.spillpack.codec.pglz.Pglz.LONG_MATCH_MARK;
import static io.spillpack.codec.pglz.Pglz.MAX_MATCH;
import static io.spillpack.codec.pglz.Pglz.MIN_LONG_MATCH;
import static io.spillpack.codec.pglz.Pglz.MIN_MATCH;
import static io.spillpack.codec.pglz.Pglz.REFUSED;

import io.spillpack.internal.Bytes;

/** The greedy encoder. Every choice in it shows in the output, so none may be improved. */
final class Encoder {
  /**
   * A match is one number, its length times 4096 less its distance, plus 4095. The better of two is
   * then the greater: the longer, or else the nearer.
   */
  private static final int LENGTH_SHIFT = 12;

  private static final int NEARNESS_MASK = (1 << LENGTH_SHIFT) - 1;

  /** Sixteen bits of fraction give the same result as dividing by 100, for any match length. */
  private static final int FRACTION_BITS = 16;

  /** After this many literals in a row, a whole group of them is likely. */
  private static final int NOISE_RUN = 32;

  private Encoder() {}

  static int encode(
      byte[] source,
      int sourceOffset,
      int sourceLength,
      byte[] target,
      int targetOffset,
      PglzStrategy strategy,
      History history) {
    int goodLength = PglzStrategy.GOOD_LENGTH;
    int dropFraction = ((strategy.dropPercent << FRACTION_BITS) + 99) / 100;
    int lengthLimit = strategy.lengthLimit(sourceLength);
    // The first match lifts this to the length limit.
    int giveUpAt = Math.min(lengthLimit, strategy.firstSuccessBy);
    history.reset(sourceOffset, sourceLength);

    int end = sourceOffset + sourceLength;
    int position = sourceOffset;
    int linked = sourceOffset;
    int output = targetOffset;
    int flagOffset = targetOffset;
    int item = GROUP_ITEMS;
    int lastMatchEnd = sourceOffset;
    while (position < end) {
      if (output - targetOffset >= giveUpAt) {
        return REFUSED;
      }
      if (position >= linked) {
        linked = history.linkAhead(source, position, end);
      }
      if (item == GROUP_ITEMS) {
        item = 0;
        flagOffset = output++;
        target[flagOffset] = 0;
        if (position - lastMatchEnd >= NOISE_RUN
            && linked - position >= GROUP_ITEMS + Integer.BYTES
            && giveUpAt - (output - targetOffset) >= GROUP_ITEMS
            && surelyLiterals(source, sourceOffset, position, history)) {
          Bytes.putLong(target, output, Bytes.getLong(source, position));
          output += GROUP_ITEMS;
          position += GROUP_ITEMS;
          item = GROUP_ITEMS;
          continue;
        }
      }
      int match = search(source, position, end, history, goodLength, dropFraction);
      int length = match >>> LENGTH_SHIFT;
      if (length < MIN_MATCH) {
        target[output++] = source[position++];
      } else {
        target[flagOffset] = (byte) (target[flagOffset] | (1 << item));
        output = writeMatch(target, output, length, ~match & NEARNESS_MASK);
        position += length;
        lastMatchEnd = position;
        giveUpAt = lengthLimit;
      }
      item++;
    }
    return output - targetOffset < lengthLimit ? output - targetOffset : REFUSED;
  }

  /**
   * Returns true only if none of the next eight positions has a match. On noise this beats eight
   * searches, as it has no branch to mispredict.
   *
   * <p>Two positions in one bucket that agree on three bytes agree on the fourth as well, since the
   * hash ends with that byte. So it is enough to compare four.
   */
  private static boolean surelyLiterals(byte[] source, int start, int group, History history) {
    int doubts = 0;
    for (int position = group; position < group + GROUP_ITEMS; position++) {
      int word = Bytes.getInt(source, position);
      // The link of a position that is out of reach may be stale, and must not lead back in.
      int first = history.previous(position);
      int second = Math.min(first, history.previous(first));
      int third = Math.min(second, history.previous(second));
      doubts |= signIfZero(word ^ Bytes.getInt(source, Math.max(first, start)));
      doubts |= signIfZero(word ^ Bytes.getInt(source, Math.max(second, start)));
      doubts |= position - History.MAX_DISTANCE - 1 - third;
    }
    return doubts >= 0;
  }

  private static int signIfZero(int value) {
    return (value - 1) & ~value;
  }

  /** Returns the best match at {@code position}, whose length may be too short to write. */
  private static int search(
      byte[] source, int position, int end, History history, int goodLength, int dropFraction) {
    int maxLength = Math.min(MAX_MATCH, end - position);
    int farthest = position - History.MAX_DISTANCE;
    int best = 0;
    for (int candidate = history.previous(position);
        candidate >= farthest;
        candidate = history.previous(candidate)) {
      int length = commonLength(source, candidate, position, maxLength);
      best = Math.max(best, (length << LENGTH_SHIFT) + NEARNESS_MASK - (position - candidate));
      if (best >>> LENGTH_SHIFT >= goodLength) {
        break;
      }
      goodLength -= (goodLength * dropFraction) >>> FRACTION_BITS;
    }
    return best;
  }

  private static int commonLength(byte[] source, int earlier, int later, int maxLength) {
    int length = 0;
    while (length + Long.BYTES <= maxLength) {
      long difference =
          Bytes.getLong(source, earlier + length) ^ Bytes.getLong(source, later + length);
      if (difference != 0) {
        return length + (Long.numberOfTrailingZeros(difference) >>> 3);
      }
      length += Long.BYTES;
    }
    while (length < maxLength && source[earlier + length] == source[later + length]) {
      length++;
    }
    return length;
  }

  private static int writeMatch(byte[] target, int output, int length, int distance) {
    int lengthBits = Math.min(length - MIN_MATCH, LONG_MATCH_MARK);
    target[output++] = (byte) (((distance >>> 8) << 4) | lengthBits);
    target[output++] = (byte) distance;
    if (length >= MIN_LONG_MATCH) {
      target[output++] = (byte) (length - MIN_LONG_MATCH);
    }
    return output;
  }
}
