package io.spillpack.codec.internal.rows.column;

import io.spillpack.CorruptDataException;

/** The lengths, with the bytes end to end in the block's text. */
final class TextValues extends ValueEncoding {
  TextValues(int firstTag) {
    super("text", firstTag, 1);
  }

  @Override
  boolean tryWrite(ValueColumn column, ColumnWriter writer) {
    writer.writeTag(this, 0);
    writer.writeLengths(column);
    writer.appendText(column.spans, column.count);
    return true;
  }

  @Override
  void read(ColumnReader reader, int variant, long[] spans, int count) throws CorruptDataException {
    reader.readNumbers("lengths", spans, count);
    reader.arena.takeText(spans, count);
  }
}
