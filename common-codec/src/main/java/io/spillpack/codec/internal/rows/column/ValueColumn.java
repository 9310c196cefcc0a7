package io.spillpack.codec.internal.rows.column;

/**
 * A column of byte strings that is about to be written, and what the encodings choose by. Reused.
 */
final class ValueColumn {
  /** The block, which the spans point into. */
  byte[] bytes = new byte[0];

  long[] spans = new long[0];
  int count;

  /** The encodings that this column may not use. */
  long excluded;

  int minLength;
  int maxLength;
  int totalLength;

  /** The bits that are set in some length. */
  int lengthBits;

  void describe(byte[] bytes, long[] spans, int count, long excluded) {
    this.bytes = bytes;
    this.spans = spans;
    this.count = count;
    this.excluded = excluded;
    int least = Integer.MAX_VALUE;
    int most = 0;
    int total = 0;
    int bits = 0;
    for (int index = 0; index < count; index++) {
      int length = Span.length(spans[index]);
      least = Math.min(least, length);
      most = Math.max(most, length);
      total += length;
      bits |= length;
    }
    minLength = least;
    maxLength = most;
    totalLength = total;
    lengthBits = bits;
  }
}
