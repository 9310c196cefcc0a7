package io.spillpack.codec.pglz;

/**
 * When the pglz encoder refuses an input, and how hard it looks for matches. Immutable. For a
 * custom strategy, start from one of PostgreSQL's two; values out of range are clamped as there.
 */
public final class PglzStrategy {
  /** What TOAST uses. It takes 32 bytes or more, and must save a quarter of them. */
  public static final PglzStrategy DEFAULT =
      new PglzStrategy(32, Integer.MAX_VALUE, 25, 1024, 128, 10);

  /** Takes any input that it can shrink by one byte. It still refuses the rest. */
  public static final PglzStrategy ALWAYS =
      new PglzStrategy(0, Integer.MAX_VALUE, 0, Integer.MAX_VALUE, 128, 6);

  private final int minInputSize;
  private final int maxInputSize;
  private final int minCompressionRate;
  private final int firstSuccessBy;
  private final int matchSizeGood;
  private final int matchSizeDrop;

  private PglzStrategy(
      int minInputSize,
      int maxInputSize,
      int minCompressionRate,
      int firstSuccessBy,
      int matchSizeGood,
      int matchSizeDrop) {
    this.minInputSize = minInputSize;
    this.maxInputSize = maxInputSize;
    this.minCompressionRate = minCompressionRate;
    this.firstSuccessBy = firstSuccessBy;
    this.matchSizeGood = matchSizeGood;
    this.matchSizeDrop = matchSizeDrop;
  }

  /**
   * Returns a copy that refuses an input of fewer than {@code min} or more than {@code max} bytes:
   * {@code min_input_size} and {@code max_input_size}.
   */
  public PglzStrategy withInputSize(int min, int max) {
    return new PglzStrategy(
        min, max, minCompressionRate, firstSuccessBy, matchSizeGood, matchSizeDrop);
  }

  /**
   * Returns a copy that refuses an input unless it saves more than this percentage, 0 to 99: {@code
   * min_comp_rate}.
   */
  public PglzStrategy withMinCompressionRate(int percent) {
    return new PglzStrategy(
        minInputSize, maxInputSize, percent, firstSuccessBy, matchSizeGood, matchSizeDrop);
  }

  /**
   * Returns a copy that gives up after writing this many bytes without a match: {@code
   * first_success_by}.
   */
  public PglzStrategy withFirstSuccessBy(int bytes) {
    return new PglzStrategy(
        minInputSize, maxInputSize, minCompressionRate, bytes, matchSizeGood, matchSizeDrop);
  }

  /**
   * Returns a copy that ends a search at a match of this length, 17 to 273: {@code
   * match_size_good}. With zero or less, it refuses every input.
   */
  public PglzStrategy withMatchSizeGood(int bytes) {
    return new PglzStrategy(
        minInputSize, maxInputSize, minCompressionRate, firstSuccessBy, bytes, matchSizeDrop);
  }

  /**
   * Returns a copy that lowers the good length by this percentage, 0 to 100, after each candidate
   * of a search: {@code match_size_drop}.
   */
  public PglzStrategy withMatchSizeDrop(int percent) {
    return new PglzStrategy(
        minInputSize, maxInputSize, minCompressionRate, firstSuccessBy, matchSizeGood, percent);
  }

  boolean attempts(int length) {
    return matchSizeGood > 0 && length >= minInputSize && length <= maxInputSize;
  }

  /** Returns the length that the stream must stay below. */
  int lengthLimit(int length) {
    int keptPercent = 100 - clamp(minCompressionRate, 0, 99);
    // PostgreSQL divides first where 32 bits could overflow. That rounds differently from 64 bits.
    return length > Integer.MAX_VALUE / 100
        ? length / 100 * keptPercent
        : length * keptPercent / 100;
  }

  int firstSuccessBy() {
    return firstSuccessBy;
  }

  int goodLength() {
    return clamp(matchSizeGood, Pglz.MIN_LONG_MATCH - 1, Pglz.MAX_MATCH);
  }

  int dropPercent() {
    return clamp(matchSizeDrop, 0, 100);
  }

  private static int clamp(int value, int least, int most) {
    return Math.max(least, Math.min(most, value));
  }

  @Override
  public String toString() {
    return String.format(
        "min_input_size=%s max_input_size=%s min_comp_rate=%s first_success_by=%s"
            + " match_size_good=%s match_size_drop=%s",
        minInputSize,
        maxInputSize,
        minCompressionRate,
        firstSuccessBy,
        matchSizeGood,
        matchSizeDrop);
  }
}
