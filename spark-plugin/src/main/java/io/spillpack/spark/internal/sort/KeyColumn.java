package io.spillpack.spark.internal.sort;

import java.nio.ByteOrder;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;

/**
 * One key of a sort, as words that compare as signed numbers. Two values are in the order of their
 * first words. If those are equal, {@link #after} tells where both have their next word, or that
 * the values are equal. The direction and the place of NULLs are in the words.
 */
public final class KeyColumn {
  /** How a value lies in its row. */
  public enum Type {
    BYTE,
    SHORT,
    INT,
    LONG,
    FLOAT,
    DOUBLE,

    /** A decimal of more than 18 digits, as the shortest bytes of a big-endian integer. */
    WIDE_DECIMAL,

    /** Bytes that compare as unsigned numbers. */
    BYTES
  }

  /** The position of the first word. */
  static final int START = 0;

  /** The position after the last word. */
  static final int END = -1;

  /** A word of {@link Type#BYTES} has this many, and then a byte for how many were left. */
  private static final int BYTES_IN_WORD = Long.BYTES - 1;

  // A number is one word, unless that is one of the two that NULLs and wide decimals share with it.
  // It is then spelled out in 128 bits, whose high half no number takes to either end.
  private static final int HIGH_HALF = 1;
  private static final int LOW_HALF = 2;

  private static final boolean IS_LITTLE_ENDIAN =
      ByteOrder.nativeOrder().equals(ByteOrder.LITTLE_ENDIAN);

  private final Type type;
  private final int ordinal;
  private final @Nullable UnaryOperator<UnsafeRow> projection;
  private final long direction;
  private final long nullWord;

  /**
   * Describes a key.
   *
   * @param projection computes a row that has the key at {@code ordinal}; or null if the sorted row
   *     itself has it there
   */
  public KeyColumn(
      Type type,
      int ordinal,
      @Nullable UnaryOperator<UnsafeRow> projection,
      boolean isAscending,
      boolean hasNullsFirst) {
    this.type = type;
    this.ordinal = ordinal;
    this.projection = projection;
    this.direction = isAscending ? 0 : -1;
    this.nullWord = hasNullsFirst ? Long.MIN_VALUE : Long.MAX_VALUE;
  }

  boolean isComputed() {
    return projection != null;
  }

  boolean isBytes() {
    return type == Type.BYTES;
  }

  /** The key must not be computed. */
  boolean isNull(UnsafeRow row) {
    return row.isNullAt(ordinal);
  }

  /** Returns a row's word at {@link #START}, or at a position that {@link #after} gave for it. */
  long word(UnsafeRow sorted, int position) {
    UnsafeRow row = projection == null ? sorted : projection.apply(sorted);
    if (row.isNullAt(ordinal)) {
      return nullWord;
    }
    if (type == Type.BYTES) {
      return wordOfBytes(row, position) ^ direction;
    }
    if (type == Type.WIDE_DECIMAL) {
      return wordOfDecimal(row, position) ^ direction;
    }
    return (position == HIGH_HALF ? 0 : number(row)) ^ direction;
  }

  /** Returns the position of the next word of the values that share this one, or {@link #END}. */
  int after(long word, int position) {
    if (type == Type.BYTES) {
      boolean goesOn = word != nullWord && ((word ^ direction) & 0xFF) == Long.BYTES + 1;
      return goesOn ? position + BYTES_IN_WORD : END;
    }
    if (position == START) {
      return word == Long.MIN_VALUE || word == Long.MAX_VALUE ? HIGH_HALF : END;
    }
    return position == HIGH_HALF && type == Type.WIDE_DECIMAL && word != nullWord ? LOW_HALF : END;
  }

  /**
   * Returns how far, in whole words from {@code from} and up to {@code limit}, two values of bytes
   * are equal. Neither may be NULL or computed.
   */
  int endOfCommonBytes(UnsafeRow left, UnsafeRow right, int from, int limit) {
    long leftSlot = left.getLong(ordinal);
    long rightSlot = right.getLong(ordinal);
    long leftStart = left.getBaseOffset() + (leftSlot >> Integer.SIZE);
    long rightStart = right.getBaseOffset() + (rightSlot >> Integer.SIZE);
    int end = Math.min(limit, Math.min((int) leftSlot, (int) rightSlot));
    int position = from;
    while (end - position >= Long.BYTES
        && Platform.getLong(left.getBaseObject(), leftStart + position)
            == Platform.getLong(right.getBaseObject(), rightStart + position)) {
      position += Long.BYTES;
    }
    return position;
  }

  private long number(UnsafeRow row) {
    switch (type) {
      case BYTE:
        return row.getByte(ordinal);
      case SHORT:
        return row.getShort(ordinal);
      case INT:
        return row.getInt(ordinal);
      case FLOAT:
        return inOrder(row.getFloat(ordinal));
      case DOUBLE:
        return inOrder(row.getDouble(ordinal));
      default:
        return row.getLong(ordinal);
    }
  }

  /** Adding zero turns -0.0 into 0.0, and these bits are the same for all NaNs, above infinity. */
  private static long inOrder(double value) {
    long bits = Double.doubleToLongBits(value + 0.0);
    return bits ^ ((bits >> (Long.SIZE - 1)) & Long.MAX_VALUE);
  }

  /** The last byte is 1 to 9, so a value precedes its extensions, and no word is a NULL's. */
  private long wordOfBytes(UnsafeRow row, int position) {
    long slot = row.getLong(ordinal);
    int left = Math.min((int) slot - position, Long.BYTES);
    long end = row.getBaseOffset() + (slot >> Integer.SIZE) + position + left;
    long bytes = left == 0 ? 0 : bytesBefore(row, end) << (Byte.SIZE * (Long.BYTES - left));
    return ((bytes & ~0xFFL) | (left + 1)) ^ Long.MIN_VALUE;
  }

  /** Most wide decimals fit in one word. The others start with the highest or the lowest. */
  private long wordOfDecimal(UnsafeRow row, int position) {
    long slot = row.getLong(ordinal);
    int length = (int) slot;
    long end = row.getBaseOffset() + (slot >> Integer.SIZE) + length;
    long low = signExtended(bytesBefore(row, end), Math.min(length, Long.BYTES));
    long high =
        length <= Long.BYTES
            ? low >> (Long.SIZE - 1)
            : signExtended(bytesBefore(row, end - Long.BYTES), length - Long.BYTES);
    if (position == START) {
      return high == low >> (Long.SIZE - 1) ? low : high < 0 ? Long.MIN_VALUE : Long.MAX_VALUE;
    }
    return position == HIGH_HALF ? high : low ^ Long.MIN_VALUE;
  }

  private static long signExtended(long bytes, int length) {
    int unused = Byte.SIZE * (Long.BYTES - length);
    return (bytes << unused) >> unused;
  }

  /** Reading backwards from a value's end stays within its row, which has a fixed part first. */
  private static long bytesBefore(UnsafeRow row, long end) {
    long bytes = Platform.getLong(row.getBaseObject(), end - Long.BYTES);
    return IS_LITTLE_ENDIAN ? Long.reverseBytes(bytes) : bytes;
  }
}
