package io.spillpack.codec.internal.rows.column;

import io.spillpack.CorruptDataException;
import io.spillpack.internal.Bytes;

/**
 * Rows and structs, as a column for each word of their fixed part. Pointers, padding and the rows'
 * lengths follow from the lengths of the variable data, and are not stored.
 */
final class RowValues extends ValueEncoding {
  /** The variant in which null bits start after a byte for the row's kind. */
  private static final int FLINK = 1;

  RowValues(int firstTag) {
    super("rows", firstTag, 2);
  }

  @Override
  boolean tryWrite(ValueColumn column, ColumnWriter writer) {
    if (column.minLength < Long.BYTES || (column.lengthBits & 7) != 0) {
      return false;
    }
    Shape shape = Shape.ENGINE_ROWS;
    int count = column.count;
    boolean knownToBeRows = (column.excluded & Encodings.ARRAYS.bit) != 0;
    if (!knownToBeRows && !looksLikeStructs(column, shape)) {
      return false;
    }
    int fixedWords =
        Math.min(
            shape.fixedWords(column.bytes, column.spans, count), column.minLength / Long.BYTES);
    int nullBitOffset = shape.nullBitOffset(column.bytes, column.spans, count, fixedWords);
    writer.writeTag(this, nullBitOffset == 0 ? 0 : FLINK);
    writer.writeVarint(fixedWords);
    writer.spend(count * fixedWords);
    Table table = writer.table();
    table.bytes = column.bytes;
    table.rows = column.spans;
    table.start(count, fixedWords, nullBitOffset, writer.stack);
    table.nullBitsInUse = writer.stack.take(table.nullWords);
    for (int slot = 0; slot < fixedWords; slot++) {
      table.slotBits = gather(column, slot, table.startSlot(slot, writer.stack));
      if (slot < table.nullWords) {
        table.nullBitsInUse[slot] = table.slotBits;
      }
      writer.write(table);
    }
    writeTails(table, writer);
    return true;
  }

  private static boolean looksLikeStructs(ValueColumn column, Shape shape) {
    return column.minLength > Long.BYTES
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

  /** Writes the bytes at the ends of rows that no slot accounted for. */
  private static void writeTails(Table table, ColumnWriter writer) {
    long[] positions = writer.stack.take(table.count);
    long[] tails = writer.stack.take(table.count);
    int tailCount = findTails(table, positions, tails);
    writer.writeIndexes(positions, tailCount);
    writer.writeText(tails, tailCount);
  }

  private static int findTails(Table table, long[] positions, long[] tails) {
    int tailCount = 0;
    for (int row = 0; row < table.count; row++) {
      int cursor = (int) table.cursors[row];
      int length = Span.length(table.rows[row]) - cursor;
      if (length > 0) {
        positions[tailCount] = row;
        tails[tailCount++] = Span.of(Span.offset(table.rows[row]) + cursor, length);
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
    ColumnReader.check(fixedWords > 0, "rows have no slots");
    reader.spend(count * fixedWords);
    Table table = reader.table();
    table.start(count, fixedWords, variant == FLINK ? Byte.SIZE : 0, reader.stack);
    for (int slot = 0; slot < fixedWords; slot++) {
      long[] words = table.startSlot(slot, reader.stack);
      if (slot < table.nullWords) {
        reader.readNumbers("null bits", words, count);
      } else {
        readSlot(table, reader);
      }
    }
    int tailCount = reader.readCount("the count of tails", count);
    long[] positions = reader.readIndexes(tailCount, count);
    long[] tails = reader.readValues("tails", tailCount);
    System.arraycopy(table.cursors, 0, spans, 0, count);
    for (int index = 0; index < tailCount; index++) {
      spans[(int) positions[index]] += Span.length(tails[index]);
    }
    reader.allocateZeroedValues(spans, count);
    byte[] arena = reader.arena();
    for (int slot = 0; slot < fixedWords; slot++) {
      scatterWords(table.words[slot], slot * Long.BYTES, spans, count, arena);
      if (table.hasData(slot)) {
        scatterData(table.words[slot], table.data[slot], spans, count, arena);
      }
    }
    for (int index = 0; index < tailCount; index++) {
      int row = (int) positions[index];
      int target = Span.offset(spans[row]) + (int) table.cursors[row];
      System.arraycopy(arena, Span.offset(tails[index]), arena, target, Span.length(tails[index]));
    }
  }

  private static void readSlot(Table table, ColumnReader reader) throws CorruptDataException {
    int start = reader.position();
    boolean nullable = reader.peekByte() == Encodings.NULLABLE_TAG;
    int tag = reader.input()[nullable ? reader.skip(1) + 1 : start] & 0xFF;
    // The spans of variable data must outlive the columns that they are read through.
    long[] data =
        tag > Encodings.NULLABLE_TAG ? reader.stack.take(table.count) : table.data[table.slot];
    int mark = reader.stack.mark();
    if (nullable) {
      table.selectNotNull(reader.stack);
    }
    String role = reader.isReporting() ? "field " + (table.slot - table.nullWords) : "";
    if (table.presentCount > 0 && tag > Encodings.NULLABLE_TAG) {
      SlotEncoding encoding = Encodings.withTag(reader.readByte(), SlotEncoding.class);
      reader.beginReport(role, encoding.name, table.presentCount, start);
      encoding.read(reader, tag - encoding.firstTag, table, data);
      reader.endReport();
    } else {
      reader.readNumbers(role, table.words[table.slot], table.presentCount);
      table.spread(table.words[table.slot], reader.stack);
    }
    reader.stack.release(mark);
  }

  private static void scatterWords(
      long[] words, int position, long[] rows, int count, byte[] arena) {
    for (int row = 0; row < count; row++) {
      Bytes.putLong(arena, Span.offset(rows[row]) + position, words[row]);
    }
  }

  private static void scatterData(
      long[] pointers, long[] data, long[] rows, int count, byte[] arena) {
    for (int row = 0; row < count; row++) {
      int target = Span.offset(rows[row]) + Span.offset(pointers[row]);
      Span.copyIntoZeros(arena, Span.offset(data[row]), target, Span.length(data[row]));
    }
  }
}
