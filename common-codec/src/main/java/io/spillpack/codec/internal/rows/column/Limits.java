package io.spillpack.codec.internal.rows.column;

/** The limits of the format, which bound a decoder's memory and time whatever its input. */
final class Limits {
  /** The most columns that may lie one within another. */
  static final int MAX_DEPTH = 24;

  /** The most words in the fixed part of a row. */
  static final int MAX_SLOTS = 16384;

  private Limits() {}

  /** Returns the most entries that all the columns of a block may have together. */
  static int maxEntries(int blockLength) {
    return 2 * blockLength + 1024;
  }

  /**
   * Returns the most bytes that the text and all the rebuilt values of a block may have together.
   */
  static int maxArena(int blockLength) {
    return (MAX_DEPTH + 1) * blockLength;
  }
}
