package io.spillpack.codec.internal.rows.column;

import io.spillpack.CorruptDataException;
import io.spillpack.internal.Bytes;
import java.util.Arrays;

/**
 * Rows and structs, as a column for each word of their fixed part. Pointers, padding and the rows'
 * lengths follow from the lengths of the variable data, and are not stored.
 */
final class RowValues extends ValueEncoding {
  /** The variant in which null bits start after a byte for the row's kind. */
  private static final int FLINK = 1;

  /** Rows are filled this many bytes at a time, which stay in the processor's first cache. */
  private static final int BATCH_BYTES = 16 * 1024;

  RowValues(int firstTag) {
    super("rows", firstTag, 2);
  }

  @Override
  boolean tryWrite(ValueColumn column, ColumnWriter writer) {
    if (column.minLength < Long.BYTES || (column.lengthBits & 7) != 0) {
      return false;
    }
    Shape shape = writer.shapeHere();
    int count = column.count;
    if (!column.holdsRows() && !looksLikeStructs(column, shape)) {
      return false;
    }
    int fixedWords =
        Math.min(
            shape.fixedWords(column.bytes, column.spans, count), column.minLength / Long.BYTES);
    // Most rows have no NULLs, and then it does not matter where their bits would be.
    long[] firstWords = writer.stack.take(count);
    long firstBits = gather(column, 0, firstWords);
    boolean hasNulls = firstBits != 0 || RowSlots.nullWords(fixedWords, Byte.SIZE) > 1;
    int nullBitOffset =
        hasNulls ? shape.nullBitOffset(column.bytes, column.spans, count, fixedWords) : 0;
    writer.writeTag(this, nullBitOffset == 0 ? 0 : FLINK);
    writer.writeVarint(fixedWords);
    writer.spend(count * fixedWords);
    RowSlots slots = writer.rowSlots();
    slots.bytes = column.bytes;
    slots.rows = column.spans;
    slots.start(count, fixedWords, nullBitOffset, writer.stack);
    slots.nullBitsInUse = writer.stack.take(slots.nullWords);
    for (int slot = 0; slot < fixedWords; slot++) {
      slots.startSlot(slot, slot == 0 ? firstWords : writer.stack.take(count));
      slots.slotBits = slot == 0 ? firstBits : gather(column, slot, slots.words[slot]);
      if (slot < slots.nullWords) {
        slots.nullBitsInUse[slot] = slots.slotBits;
      }
      writer.write(slots);
    }
    boolean allFixed = column.maxLength == fixedWords * Long.BYTES;
    long[] positions = writer.stack.take(allFixed ? 0 : count);
    long[] tails = writer.stack.take(allFixed ? 0 : count);
    int tailCount = allFixed ? 0 : findTails(slots, positions, tails);
    writer.writeIndexes(positions, tailCount);
    writer.writeText(tails, tailCount);
    return true;
  }

  private static boolean looksLikeStructs(ValueColumn column, Shape shape) {
    return column.minLength > Long.BYTES
        && !ArrayValues.isLongAndNarrow(column.bytes, column.spans[0])
        && shape.looksLikeRow(column.bytes, column.spans[0])
        && shape.looksLikeRow(column.bytes, column.spans[column.count / 2])
        && shape.looksLikeRow(column.bytes, column.spans[column.count - 1]);
  }

  private static long gather(ValueColumn column, int slot, long[] words) {
    byte[] bytes = column.bytes;
    long[] rows = column.spans;
    long bits = 0;
    for (int row = 0; row < column.count; row++) {
      long word = Bytes.getLong(bytes, Span.offset(rows[row]) + slot * Long.BYTES);
      words[row] = word;
      bits |= word;
    }
    return bits;
  }

  /** Lists the bytes at the ends of rows that no slot accounted for. */
  private static int findTails(RowSlots slots, long[] positions, long[] tails) {
    int tailCount = 0;
    for (int row = 0; row < slots.count; row++) {
      int cursor = (int) slots.cursors[row];
      int length = Span.length(slots.rows[row]) - cursor;
      if (length > 0) {
        positions[tailCount] = row;
        tails[tailCount++] = Span.of(Span.offset(slots.rows[row]) + cursor, length);
      }
    }
    return tailCount;
  }

  @Override
  void read(ColumnReader reader, int variant, long[] spans, int count) throws CorruptDataException {
    int fixedWords =
        reader.readCount(
            "the count of slots",
            Math.min(Limits.MAX_SLOTS, reader.blockLength() / Long.BYTES / count));
    reader.check(
        fixedWords > 0, "rows have no slots: the count is %d, and the least is %d", fixedWords, 1);
    reader.spend(count * fixedWords);
    RowSlots slots = reader.rowSlots();
    slots.start(count, fixedWords, variant == FLINK ? Byte.SIZE : 0, reader.stack);
    for (int slot = 0; slot < fixedWords; slot++) {
      long[] words = reader.stack.take(count);
      slots.startSlot(slot, words);
      reader.trail.atSlot(slot);
      slots.zero[slot] = reader.peekByte() == Encodings.CONSTANT.firstTag + ConstantNumbers.ZERO;
      if (slot < slots.nullWords) {
        reader.readNumbers("null bits", words, count);
      } else {
        readSlot(slots, reader);
      }
    }
    reader.trail.afterSlots();
    int tailCount = reader.readCount("the count of tails", count);
    long[] positions = reader.readIndexes(tailCount, count);
    long[] tails = reader.readValues("tails", tailCount);
    System.arraycopy(slots.cursors, 0, spans, 0, count);
    for (int index = 0; index < tailCount; index++) {
      spans[(int) positions[index]] += Span.length(tails[index]);
    }
    byte[] target = reader.allocateRows(spans, count);
    byte[] arena = reader.arena.array();
    int averageLength = (Span.offset(spans[count - 1]) - Span.offset(spans[0])) / count + 1;
    int batch = Math.max(16, BATCH_BYTES / averageLength);
    for (int from = 0; from < count; from += batch) {
      scatter(slots, spans, from, Math.min(count, from + batch), arena, target);
    }
    for (int index = 0; index < tailCount; index++) {
      int row = (int) positions[index];
      int end = Span.offset(spans[row]) + (int) slots.cursors[row];
      System.arraycopy(arena, Span.offset(tails[index]), target, end, Span.length(tails[index]));
    }
  }

  private static void readSlot(RowSlots slots, ColumnReader reader) throws CorruptDataException {
    int start = reader.position();
    boolean nullable = reader.peekByte() == Encodings.NULLABLE_TAG;
    int tag = reader.input()[nullable ? reader.skip(1) + 1 : start] & 0xFF;
    // The spans of variable data must outlive the columns that they are read through.
    long[] data =
        tag > Encodings.NULLABLE_TAG ? reader.stack.take(slots.count) : slots.data[slots.slot];
    int mark = reader.stack.mark();
    if (nullable) {
      slots.selectNotNull(reader.stack);
    }
    String role = reader.trail.isReporting() ? "field " + (slots.slot - slots.nullWords) : "";
    if (slots.presentCount > 0 && tag > Encodings.NULLABLE_TAG) {
      SlotEncoding encoding = Encodings.withTag(reader.readByte(), SlotEncoding.class, reader);
      reader.beginColumn(role, tag, slots.presentCount, start);
      encoding.read(reader, tag - encoding.firstTag, slots, data);
      reader.endColumn();
    } else {
      reader.readNumbers(role, slots.words[slots.slot], slots.presentCount);
      slots.spread(slots.words[slots.slot], reader.stack);
    }
    reader.stack.release(mark);
  }

  private static void scatter(
      RowSlots slots, long[] rows, int from, int to, byte[] arena, byte[] target) {
    int end = Span.offset(rows[to - 1]) + Span.length(rows[to - 1]);
    Arrays.fill(target, Span.offset(rows[from]), end, (byte) 0);
    for (int slot = 0; slot < slots.fixedWords; slot++) {
      if (slots.hasData(slot)) {
        scatterData(
            slots.words[slot], slots.data[slot], slot * Long.BYTES, rows, from, to, arena, target);
      } else if (slot + 1 < slots.fixedWords && isPlain(slots, slot) && isPlain(slots, slot + 1)) {
        scatterPairs(
            slots.words[slot], slots.words[slot + 1], slot * Long.BYTES, rows, from, to, target);
        slot++;
      } else if (!slots.zero[slot]) {
        scatterWords(slots.words[slot], slot * Long.BYTES, rows, from, to, target);
      }
    }
  }

  private static boolean isPlain(RowSlots slots, int slot) {
    return !slots.zero[slot] && !slots.hasData(slot);
  }

  private static void scatterPairs(
      long[] firsts, long[] seconds, int position, long[] rows, int from, int to, byte[] target) {
    for (int row = from; row < to; row++) {
      int offset = Span.offset(rows[row]) + position;
      Bytes.putLong(target, offset, firsts[row]);
      Bytes.putLong(target, offset + Long.BYTES, seconds[row]);
    }
  }

  private static void scatterWords(
      long[] words, int position, long[] rows, int from, int to, byte[] target) {
    for (int row = from; row < to; row++) {
      Bytes.putLong(target, Span.offset(rows[row]) + position, words[row]);
    }
  }

  private static void scatterData(
      long[] pointers,
      long[] data,
      int position,
      long[] rows,
      int from,
      int to,
      byte[] arena,
      byte[] target) {
    for (int row = from; row < to; row++) {
      int start = Span.offset(rows[row]);
      Bytes.putLong(target, start + position, pointers[row]);
      Span.copyIntoZeros(
          arena,
          Span.offset(data[row]),
          target,
          start + Span.offset(pointers[row]),
          Span.length(data[row]));
    }
  }
}
