package io.spillpack.codec.internal.rows.column;

/** The shape of Spark's rows where the count of their fields is known. */
public final class SparkRowShape implements Shape {
  private final int fixedWords;

  public SparkRowShape(int fields) {
    int nullWords = (fields + Long.SIZE - 1) / Long.SIZE;
    this.fixedWords = Math.min(nullWords + fields, Limits.MAX_SLOTS);
  }

  @Override
  public int fixedWords(byte[] bytes, long[] rows, int count) {
    return fixedWords;
  }

  @Override
  public int nullBitOffset(byte[] bytes, long[] rows, int count, int fixedWords) {
    return 0;
  }

  @Override
  public boolean looksLikeRow(byte[] bytes, long value) {
    return true;
  }
}
