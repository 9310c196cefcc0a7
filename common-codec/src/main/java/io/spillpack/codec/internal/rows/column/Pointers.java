package io.spillpack.codec.internal.rows.column;

import io.spillpack.internal.Bytes;

/** The two ways in which a slot of a row or an array gives a value of variable length. */
final class Pointers {
  private static final int INLINE_MARK = 0x80;

  private Pointers() {}

  /**
   * Returns whether a word points at zero-padded data that starts at the cursor, as it does when an
   * engine has written the values in order.
   *
   * @param start where the row or array starts in {@code bytes}; the cursor counts from there
   * @param length the length of the row or array, which like the cursor is of whole words
   */
  static boolean isNext(long word, byte[] bytes, int start, int cursor, int length) {
    int size = Span.length(word);
    return Span.offset(word) == cursor
        && size >= 0
        && size <= length - cursor
        && Span.isZeroPadded(bytes, start + cursor, size);
  }

  /** Returns whether a word holds up to seven bytes itself, as Flink writes them. */
  static boolean isInline(long word) {
    int length = inlineLength(word);
    return word == (Span.lowBytes(word, length) | (long) (INLINE_MARK | length) << 56);
  }

  static int inlineLength(long word) {
    return (int) (word >>> 56) & 7;
  }

  /** Returns the word that holds a value of up to seven bytes. */
  static long inline(byte[] bytes, long span) {
    int length = Span.length(span);
    return Span.lowBytes(Bytes.getLong(bytes, Span.offset(span)), length)
        | (long) (INLINE_MARK | length) << 56;
  }
}
