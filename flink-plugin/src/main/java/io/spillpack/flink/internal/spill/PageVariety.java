package io.spillpack.flink.internal.spill;

import java.nio.ByteBuffer;
import java.util.BitSet;

/**
 * A rough guess at how far a page shrinks. An estimator sorts pages by that, and a page has no
 * compressed length of its own: it is either written raw, or as part of a longer block.
 *
 * <p>The guess need only tell pages apart that are half empty, repetitive or noise. It is the share
 * of distinct values among a few words from all over the page.
 */
final class PageVariety {
  private static final int WORDS = 128;
  private static final int HASH_BITS = 10;
  private static final int GOLDEN_RATIO = 0x9E3779B9;

  private PageVariety() {}

  /** Returns 1 to {@code length}. */
  static int of(byte[] page, int length) {
    if (length < Integer.BYTES) {
      return 1;
    }
    ByteBuffer words = ByteBuffer.wrap(page);
    BitSet seen = new BitSet(1 << HASH_BITS);
    for (int index = 0; index < WORDS; index++) {
      // Steps of the golden ratio cover the page evenly, and fall in step with no length of row.
      long fraction = Integer.toUnsignedLong(index * GOLDEN_RATIO);
      int offset = (int) ((fraction * (length - Integer.BYTES)) >>> Integer.SIZE);
      seen.set((words.getInt(offset) * GOLDEN_RATIO) >>> (Integer.SIZE - HASH_BITS));
    }
    return Math.max(1, (int) ((long) length * seen.cardinality() / WORDS));
  }
}
