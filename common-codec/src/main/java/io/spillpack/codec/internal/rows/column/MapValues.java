package io.spillpack.codec.internal.rows.column;

import io.spillpack.CorruptDataException;
import io.spillpack.internal.Bytes;

/**
 * Maps, as their arrays of keys and their arrays of values. A map starts with the length of the
 * first: eight bytes in Spark (variant 0), four in Flink (variant 1).
 */
final class MapValues extends ValueEncoding {
  MapValues(int firstTag) {
    super("map", firstTag, 2);
  }

  @Override
  boolean tryWrite(ValueColumn column, ColumnWriter writer) {
    if (column.minLength < 20 || (column.lengthBits & 3) != 0) {
      return false;
    }
    int variant = (column.lengthBits & 4) == 0 ? 0 : 1;
    int header = Long.BYTES >> variant;
    byte[] bytes = column.bytes;
    long[] keys = writer.stack.take(column.count);
    long[] values = writer.stack.take(column.count);
    for (int index = 0; index < column.count; index++) {
      int offset = Span.offset(column.spans[index]) + header;
      int length = Span.length(column.spans[index]) - header;
      long keysLength = Span.firstWord(bytes, offset - header, header);
      if (keysLength < Long.BYTES
          || keysLength > length - Long.BYTES
          || (keysLength & 7) != 0
          || Bytes.getInt(bytes, offset) != Bytes.getInt(bytes, offset + (int) keysLength)) {
        return false;
      }
      keys[index] = Span.of(offset, (int) keysLength);
      values[index] = Span.of(offset + (int) keysLength, length - (int) keysLength);
    }
    writer.writeTag(this, variant);
    writer.writeValues(keys, column.count);
    writer.writeValues(values, column.count);
    return true;
  }

  @Override
  void read(ColumnReader reader, int variant, long[] spans, int count) throws CorruptDataException {
    int header = Long.BYTES >> variant;
    long[] keys = reader.readValues("keys", count);
    long[] values = reader.readValues("values", count);
    for (int index = 0; index < count; index++) {
      spans[index] = (long) header + Span.length(keys[index]) + Span.length(values[index]);
    }
    reader.arena.allocateValues(spans, count);
    byte[] arena = reader.arena.array();
    for (int index = 0; index < count; index++) {
      int offset = Span.offset(spans[index]);
      int keysLength = Span.length(keys[index]);
      Bytes.putLong(arena, offset, keysLength);
      Span.append(arena, Span.offset(keys[index]), arena, offset + header, keysLength);
      Span.append(
          arena,
          Span.offset(values[index]),
          arena,
          offset + header + keysLength,
          Span.length(values[index]));
    }
  }
}
