package io.spillpack.codec.internal.rows.column;

import io.spillpack.CorruptDataException;
import io.spillpack.internal.Bytes;
import java.util.Arrays;

/**
 * Flink's timestamps finer than milliseconds: a pointer to the millis, with the nanos as its
 * length.
 */
final class TimestampSlot extends SlotEncoding {
  static final int NANOS_PER_MILLI = 1_000_000;

  TimestampSlot(int firstTag) {
    super("timestamp", firstTag, 1);
  }

  /** Returns whether every present row's slot points at one word at its cursor. */
  private static boolean fits(RowSlots slots) {
    long[] words = slots.words[slots.slot];
    for (int index = 0; index < slots.presentCount; index++) {
      int row = (int) slots.present[index];
      if (Span.offset(words[row]) != slots.cursors[row]
          || slots.cursors[row] >= Span.length(slots.rows[row])) {
        return false;
      }
    }
    return true;
  }

  @Override
  boolean tryWrite(RowSlots slots, ColumnWriter writer) {
    if (!isTimestamp(slots) || !fits(slots)) {
      return false;
    }
    long[] nanos = writer.stack.take(slots.presentCount);
    long[] millis = writer.stack.take(slots.presentCount);
    for (int index = 0; index < slots.presentCount; index++) {
      int row = (int) slots.present[index];
      nanos[index] = slots.words[slots.slot][row] & 0xFFFFFFFFL;
      millis[index] =
          Bytes.getLong(slots.bytes, Span.offset(slots.rows[row]) + (int) slots.cursors[row]);
      slots.cursors[row] += Long.BYTES;
    }
    slots.data[slots.slot] = slots.words[slots.slot];
    writer.writeTag(this, 0);
    writer.writeNumbers(nanos, slots.presentCount, Encodings.TYPED);
    writer.writeNumbers(millis, slots.presentCount, Encodings.TYPED);
    return true;
  }

  /** Tells by the first row: its slot is no pointer, or one to nothing where a word must be. */
  private static boolean isTimestamp(RowSlots slots) {
    int row = (int) slots.present[0];
    long word = slots.words[slots.slot][row];
    int cursor = (int) slots.cursors[row];
    int start = Span.offset(slots.rows[row]);
    int length = Span.length(slots.rows[row]);
    if (Span.offset(word) != cursor || cursor >= length) {
      return false;
    }
    return Span.length(word) == 0
        ? Bytes.getLong(slots.bytes, start + cursor) != 0
            && !PointerSlot.isShared(slots, start, word)
        : !Pointers.isNext(word, slots.bytes, start, cursor, length);
  }

  @Override
  void read(ColumnReader reader, int variant, RowSlots slots, long[] data)
      throws CorruptDataException {
    long[] nanos = reader.readNumbers("nanos", slots.presentCount);
    long[] millis = reader.readNumbers("millis", slots.presentCount);
    int offset = reader.arena.allocate(slots.presentCount * Long.BYTES);
    long[] words = slots.words[slots.slot];
    Arrays.fill(words, 0, slots.count, 0);
    Arrays.fill(data, 0, slots.count, 0);
    for (int index = 0; index < slots.presentCount; index++, offset += Long.BYTES) {
      int row = (int) slots.present[index];
      Bytes.putLong(reader.arena.array(), offset, millis[index]);
      words[row] = slots.cursors[row] << 32 | (nanos[index] & 0xFFFFFFFFL);
      data[row] = Span.of(offset, Long.BYTES);
      slots.cursors[row] += Long.BYTES;
    }
    slots.data[slots.slot] = data;
  }
}
