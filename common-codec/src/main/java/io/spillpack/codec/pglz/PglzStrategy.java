package io.spillpack.codec.pglz;

/** PostgreSQL's two choices of when pglz refuses an input, and of how hard it looks for matches. */
public enum PglzStrategy {
  /** What TOAST uses. It takes 32 bytes or more, and must save a quarter of them. */
  DEFAULT(32, 25, 1024, 10),

  /** Takes any input that it can shrink by one byte. It still refuses the rest. */
  ALWAYS(0, 0, Integer.MAX_VALUE, 6);

  /** A match of this length ends a search: {@code match_size_good}. */
  static final int GOOD_LENGTH = 128;

  /** The encoder gives up after writing this many bytes without a match. */
  final int firstSuccessBy;

  /** How far the good length falls after each candidate of a search: {@code match_size_drop}. */
  final int dropPercent;

  private final int minInputSize;
  private final int savedPercent;

  PglzStrategy(int minInputSize, int savedPercent, int firstSuccessBy, int dropPercent) {
    this.minInputSize = minInputSize;
    this.savedPercent = savedPercent;
    this.firstSuccessBy = firstSuccessBy;
    this.dropPercent = dropPercent;
  }

  boolean attempts(int length) {
    return length >= minInputSize;
  }

  /** Returns the length that the stream must stay below. */
  int lengthLimit(int length) {
    int keptPercent = 100 - savedPercent;
    // PostgreSQL divides first where 32 bits could overflow. That rounds differently from 64 bits.
    return length > Integer.MAX_VALUE / 100
        ? length / 100 * keptPercent
        : length * keptPercent / 100;
  }
}
