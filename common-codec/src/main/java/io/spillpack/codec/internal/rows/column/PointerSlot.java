package io.spillpack.codec.internal.rows.column;

import io.spillpack.CorruptDataException;
import io.spillpack.internal.Bytes;
import java.util.Arrays;

/**
 * A slot that gives a string, a wide decimal or a nested value. Only the values are stored. A word
 * that points anywhere but at the row's next variable data is an exception.
 */
final class PointerSlot extends SlotEncoding {
  private static final int PADDED = 0;

  /** Values shorter than a word lie in the slot, as Flink's strings do. */
  private static final int INLINE = 1;

  /** Every value has two words, as wide decimals do. */
  private static final int RESERVED = 2;

  private static final int HAS_EXCEPTIONS = 4;
  private static final int RESERVED_LENGTH = 16;

  PointerSlot(int firstTag) {
    super("pointer", firstTag, 7);
  }

  @Override
  boolean tryWrite(RowSlots slots, ColumnWriter writer) {
    int kind = slots.slotBits >>> 32 == 0 ? -1 : kindOf(slots);
    if (kind < 0) {
      return false;
    }
    long[] words = slots.words[slots.slot];
    long[] values = writer.stack.take(slots.presentCount);
    long[] exceptions = writer.stack.take(slots.presentCount);
    int exceptionCount = follow(slots, kind, values, exceptions);
    slots.data[slots.slot] = words;
    writer.writeTag(this, kind | (exceptionCount > 0 ? HAS_EXCEPTIONS : 0));
    if (exceptionCount > 0) {
      SparseNumbers.writeExceptions(
          writer, slots.gather(words, writer.stack), exceptions, exceptionCount, Encodings.TYPED);
    }
    writer.writeValues(
        values, slots.presentCount - exceptionCount, kind == RESERVED ? 0 : Encodings.ON_REQUEST);
    return true;
  }

  /** Lists the values and moves the cursors past them, and returns the count of exceptions. */
  private static int follow(RowSlots slots, int kind, long[] values, long[] exceptions) {
    byte[] bytes = slots.bytes;
    long[] words = slots.words[slots.slot];
    long[] cursors = slots.cursors;
    int valueCount =
        kind == PADDED && slots.presentCount == slots.count
            ? followEveryRow(bytes, slots.rows, words, cursors, slots.count, values)
            : 0;
    int exceptionCount = 0;
    for (int index = valueCount; index < slots.presentCount; index++) {
      int row = (int) slots.present[index];
      long word = words[row];
      int start = Span.offset(slots.rows[row]);
      int cursor = (int) cursors[row];
      int length = Span.length(slots.rows[row]);
      if (kind == INLINE && Pointers.isInline(word)) {
        values[valueCount++] =
            Span.of(start + slots.slot * Long.BYTES, Pointers.inlineLength(word));
      } else if (Pointers.isNext(word, bytes, start, cursor, length)
          && (kind == PADDED
              || (kind == INLINE
                  ? Span.length(word) >= Long.BYTES
                  : isReserved(bytes, start, word, length)))) {
        values[valueCount++] = word + Span.of(start, 0);
        cursors[row] += (kind == RESERVED ? RESERVED_LENGTH : Span.padded(Span.length(word)));
      } else {
        exceptions[exceptionCount++] = index;
      }
    }
    return exceptionCount;
  }

  /** The usual case of {@link #follow}. Returns the count of rows before the first exception. */
  private static int followEveryRow(
      byte[] bytes, long[] rows, long[] words, long[] cursors, int count, long[] values) {
    for (int row = 0; row < count; row++) {
      long word = words[row];
      long cursor = cursors[row];
      long size = word - (cursor << 32);
      long next = cursor + ((size + 7) & ~7L);
      if (size >>> 31 != 0 || next > Span.length(rows[row])) {
        return row;
      }
      long value = word + (rows[row] & (-1L << 32));
      if (!Span.isZeroPadded(bytes, Span.offset(value), (int) size)) {
        return row;
      }
      values[row] = value;
      cursors[row] = next;
    }
    return count;
  }

  /** Returns the kind of pointer that the slot's first words are, or -1 if they are none. */
  private static int kindOf(RowSlots slots) {
    long[] words = slots.words[slots.slot];
    int pointers = 0;
    int inline = 0;
    int reserved = 0;
    int others = 0;
    for (int index = 0;
        index < slots.presentCount && pointers + inline < 4 && others < 4;
        index++) {
      int row = (int) slots.present[index];
      long word = words[row];
      int start = Span.offset(slots.rows[row]);
      int length = Span.length(slots.rows[row]);
      if (Pointers.isInline(word)) {
        inline++;
      } else if (Pointers.isNext(word, slots.bytes, start, (int) slots.cursors[row], length)) {
        pointers++;
        if (Span.length(word) <= Long.BYTES
            && isReserved(slots.bytes, start, word, length)
            && !isShared(slots, start, word)) {
          reserved++;
        }
      } else if (word != 0) {
        others++;
      }
    }
    if (pointers + inline <= others) {
      return -1;
    }
    // Only a word that holds its value has the top bit set.
    return reserved > 0 ? RESERVED : slots.slotBits < 0 ? INLINE : PADDED;
  }

  /** Returns whether a pointer's value is followed by zeros up to the reserved length. */
  private static boolean isReserved(byte[] bytes, int start, long word, int rowLength) {
    int size = Span.length(word);
    int target = start + Span.offset(word);
    return size <= RESERVED_LENGTH
        && Span.offset(word) + RESERVED_LENGTH <= rowLength
        && (size > 0 || Bytes.getLong(bytes, target) == 0)
        && (size > Long.BYTES || Bytes.getLong(bytes, target + Long.BYTES) == 0);
  }

  /**
   * Returns whether a later slot points into what would be reserved, as at a struct with no NULLs.
   */
  static boolean isShared(RowSlots slots, int start, long word) {
    int next = Span.offset(word) + Span.padded(Span.length(word));
    for (int slot = slots.slot + 1; slot < slots.fixedWords; slot++) {
      // The next pointer decides. Looking past it takes quadratic time in a row of many decimals.
      int target = Span.offset(Bytes.getLong(slots.bytes, start + slot * Long.BYTES));
      if (target >= next && target <= next + RESERVED_LENGTH && (target & 7) == 0) {
        return target == next;
      }
    }
    return false;
  }

  @Override
  void read(ColumnReader reader, int variant, RowSlots slots, long[] data)
      throws CorruptDataException {
    int kind = variant & ~HAS_EXCEPTIONS;
    if (kind > RESERVED) {
      throw reader.unknown("column encoding", firstTag + variant);
    }
    int presentCount = slots.presentCount;
    int exceptionCount =
        (variant & HAS_EXCEPTIONS) != 0
            ? reader.readCount("the count of exceptions", presentCount)
            : 0;
    long[] positions = reader.readIndexes(exceptionCount, presentCount);
    positions[exceptionCount] = -1;
    long[] exceptions = reader.readNumbers("exceptions", exceptionCount);
    slots.data[slots.slot] = data;
    if (kind == PADDED && presentCount - exceptionCount == slots.count) {
      reader.readValues("values", data, slots.count);
      pointEveryRow(data, slots.cursors, slots.words[slots.slot], slots.count);
      return;
    }
    long[] values = reader.readValues("values", presentCount - exceptionCount);
    if (presentCount < slots.count) {
      Arrays.fill(slots.words[slots.slot], 0, slots.count, 0);
    }
    Arrays.fill(data, 0, slots.count, 0);
    point(slots, kind, reader, values, positions, exceptions);
  }

  /** The usual case of {@link #point}, in a form that the JIT turns into vector instructions. */
  private static void pointEveryRow(long[] values, long[] cursors, long[] words, int count) {
    for (int row = 0; row < count; row++) {
      long length = values[row] & 0xFFFFFFFFL;
      long cursor = cursors[row];
      words[row] = cursor << 32 | length;
      cursors[row] = cursor + ((length + 7) & ~7L);
    }
  }

  private static void point(
      RowSlots slots,
      int kind,
      ColumnReader reader,
      long[] values,
      long[] positions,
      long[] exceptions)
      throws CorruptDataException {
    long[] words = slots.words[slots.slot];
    long[] data = slots.data[slots.slot];
    long[] cursors = slots.cursors;
    byte[] arena = reader.arena.array();
    int excepted = 0;
    for (int index = 0; index < slots.presentCount; index++) {
      int row = (int) slots.present[index];
      if (index == positions[excepted]) {
        words[row] = exceptions[excepted++];
        continue;
      }
      long value = values[index - excepted];
      int length = Span.length(value);
      if (kind == INLINE && length < Long.BYTES) {
        words[row] = Pointers.inline(arena, value);
      } else {
        reader.check(
            kind != RESERVED || length <= RESERVED_LENGTH,
            "a decimal is too long: it has %d bytes, and %d are allowed",
            length,
            RESERVED_LENGTH);
        words[row] = cursors[row] << 32 | length;
        data[row] = value;
        cursors[row] += kind == RESERVED ? RESERVED_LENGTH : Span.padded(length);
      }
    }
  }
}
