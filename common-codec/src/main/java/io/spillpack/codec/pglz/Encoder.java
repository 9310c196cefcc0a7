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

  private Encoder() {}

  static int encode(
      byte[] source,
      int sourceOffset,
      int sourceLength,
      byte[] target,
      int targetOffset,
      PglzStrategy strategy,
      History history) {
    int goodLength = strategy.goodLength();
    int dropFraction = ((strategy.dropPercent() << FRACTION_BITS) + 99) / 100;
    int lengthLimit = strategy.lengthLimit(sourceLength);
    // The first match lifts this to the length limit.
    int giveUpAt = Math.min(lengthLimit, strategy.firstSuccessBy());
    history.reset(sourceOffset, sourceLength);

    int end = sourceOffset + sourceLength;
    int position = sourceOffset;
    int linked = sourceOffset;
    int output = targetOffset;
    int flagOffset = targetOffset;
    int item = GROUP_ITEMS;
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
      }
      int match = search(source, position, end, history, goodLength, dropFraction);
      int length = match >>> LENGTH_SHIFT;
      if (length < MIN_MATCH) {
        target[output++] = source[position++];
      } else {
        target[flagOffset] = (byte) (target[flagOffset] | (1 << item));
        output = writeMatch(target, output, length, ~match & NEARNESS_MASK);
        position += length;
        giveUpAt = lengthLimit;
      }
      item++;
    }
    return output - targetOffset < lengthLimit ? output - targetOffset : REFUSED;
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
