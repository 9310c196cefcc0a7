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
  private static boolean fits(Table table) {
    long[] words = table.words[table.slot];
    for (int index = 0; index < table.presentCount; index++) {
      int row = (int) table.present[index];
      if (Span.offset(words[row]) != table.cursors[row]
          || table.cursors[row] >= Span.length(table.rows[row])) {
        return false;
      }
    }
    return true;
  }

  @Override
  boolean tryWrite(Table table, ColumnWriter writer) {
    if (!isTimestamp(table) || !fits(table)) {
      return false;
    }
    long[] nanos = writer.stack.take(table.presentCount);
    long[] millis = writer.stack.take(table.presentCount);
    for (int index = 0; index < table.presentCount; index++) {
      int row = (int) table.present[index];
      nanos[index] = table.words[table.slot][row] & 0xFFFFFFFFL;
      millis[index] =
          Bytes.getLong(table.bytes, Span.offset(table.rows[row]) + (int) table.cursors[row]);
      table.cursors[row] += Long.BYTES;
    }
    table.data[table.slot] = table.words[table.slot];
    writer.writeTag(this, 0);
    writer.writeNumbers(nanos, table.presentCount, Encodings.TYPED);
    writer.writeNumbers(millis, table.presentCount, Encodings.TYPED);
    return true;
  }

  /** Tells by the first row: its slot is no pointer, or one to nothing where a word must be. */
  private static boolean isTimestamp(Table table) {
    int row = (int) table.present[0];
    long word = table.words[table.slot][row];
    int cursor = (int) table.cursors[row];
    int start = Span.offset(table.rows[row]);
    int length = Span.length(table.rows[row]);
    if (Span.offset(word) != cursor || cursor >= length) {
      return false;
    }
    return Span.length(word) == 0
        ? Bytes.getLong(table.bytes, start + cursor) != 0
            && !PointerSlot.isShared(table, start, word)
        : !Pointers.isNext(word, table.bytes, start, cursor, length);
  }

  @Override
  void read(ColumnReader reader, int variant, Table table, long[] data)
      throws CorruptDataException {
    long[] nanos = reader.readNumbers("nanos", table.presentCount);
    long[] millis = reader.readNumbers("millis", table.presentCount);
    int offset = reader.allocate(table.presentCount * Long.BYTES);
    long[] words = table.words[table.slot];
    Arrays.fill(words, 0, table.count, 0);
    Arrays.fill(data, 0, table.count, 0);
    for (int index = 0; index < table.presentCount; index++, offset += Long.BYTES) {
      int row = (int) table.present[index];
      Bytes.putLong(reader.arena(), offset, millis[index]);
      words[row] = table.cursors[row] << 32 | (nanos[index] & 0xFFFFFFFFL);
      data[row] = Span.of(offset, Long.BYTES);
      table.cursors[row] += Long.BYTES;
    }
    table.data[table.slot] = data;
  }
}
