package io.spillpack.spark.internal.join;

/**
 * A Bloom filter on the keys of the build rows that were spilled. A probe row that fails it has no
 * match, and need not be written and read back. All bits of a key are in one word, so that a test
 * costs one cache miss.
 */
final class KeyFilter {
  private static final int SEED = -1;
  private static final int MOST_WORDS = 1 << 24;

  /** After this many tests in a row that all passed, the filter rests for 16 times as many. */
  private static final int PATIENCE = 1024;

  private long[] words;
  private int passedInARow;
  private int resting;

  KeyFilter(long bytes) {
    words = new long[(int) Math.min(bytes / Long.BYTES, MOST_WORDS)];
  }

  /** Frees the filter's memory. Every key passes from now on. */
  void drop() {
    words = new long[] {-1};
  }

  void add(long code) {
    long hash = JoinKey.scatter(code, SEED);
    words[JoinKey.below(words.length, hash)] |= bits(hash);
  }

  /** Returns false only for a code that was never added. */
  boolean mayContain(long code) {
    if (resting > 0) {
      resting--;
      return true;
    }
    long hash = JoinKey.scatter(code, SEED);
    if ((~words[JoinKey.below(words.length, hash)] & bits(hash)) != 0) {
      passedInARow = 0;
      return false;
    }
    if (++passedInARow == PATIENCE) {
      passedInARow = 0;
      resting = 16 * PATIENCE;
    }
    return true;
  }

  private static long bits(long hash) {
    // A shift takes only the lowest six bits of its distance.
    int low = (int) hash;
    return (1L << low) | (1L << (low >>> 6)) | (1L << (low >>> 12));
  }
}
