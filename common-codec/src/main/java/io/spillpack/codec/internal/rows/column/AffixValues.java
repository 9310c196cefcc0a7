package io.spillpack.codec.internal.rows.column;

import io.spillpack.CorruptDataException;
import io.spillpack.internal.Bytes;

/** The prefix and the suffix that all values share, once, and what lies between them. */
final class AffixValues extends ValueEncoding {
  AffixValues(int firstTag) {
    super("affix", firstTag, 1);
  }

  @Override
  boolean tryWrite(ValueColumn column, ColumnWriter writer) {
    int count = column.count;
    if (count < 4 || column.minLength < 2) {
      return false;
    }
    int prefix = commonPrefix(column);
    int suffix = commonSuffix(column, column.minLength - prefix);
    // Rebuilding each value costs a copy, which a small share of its bytes does not pay for.
    long saved = (long) (prefix + suffix) * count;
    if (saved < 32 || saved * 8 < column.totalLength) {
      return false;
    }
    long[] spans = column.spans;
    long[] middles =
        NumberColumn.plus(
            spans, Span.of(prefix, 0) - prefix - suffix, count, writer.stack.take(count));
    writer.writeTag(this, 0);
    writer.writeVarint(prefix);
    writer.writeVarint(suffix);
    writer.appendText(Span.offset(spans[0]), prefix);
    writer.appendText(Span.offset(spans[0]) + Span.length(spans[0]) - suffix, suffix);
    writer.writeValues(
        middles, count, ~(Encodings.DIGITS.bit | Encodings.HEX.bit | Encodings.TEXT.bit));
    return true;
  }

  private static int commonPrefix(ValueColumn column) {
    byte[] bytes = column.bytes;
    int first = Span.offset(column.spans[0]);
    int common = column.minLength;
    for (int index = 1; index < column.count && common > 0; index++) {
      int other = Span.offset(column.spans[index]);
      for (int same = 0; same < common; same += Long.BYTES) {
        long difference = Bytes.getLong(bytes, first + same) ^ Bytes.getLong(bytes, other + same);
        if (difference != 0) {
          common = Math.min(common, same + Long.numberOfTrailingZeros(difference) / Byte.SIZE);
        }
      }
    }
    return common;
  }

  private static int commonSuffix(ValueColumn column, int most) {
    byte[] bytes = column.bytes;
    int first = Span.offset(column.spans[0]) + Span.length(column.spans[0]);
    int common = most;
    for (int index = 1; index < column.count && common > 0; index++) {
      int other = Span.offset(column.spans[index]) + Span.length(column.spans[index]);
      // A word may start before its value, but not before the null bits of the value's row.
      for (int same = 0; same < common; same += Long.BYTES) {
        long difference =
            Bytes.getLong(bytes, first - same - Long.BYTES)
                ^ Bytes.getLong(bytes, other - same - Long.BYTES);
        if (difference != 0) {
          common = Math.min(common, same + Long.numberOfLeadingZeros(difference) / Byte.SIZE);
        }
      }
    }
    return common;
  }

  @Override
  void read(ColumnReader reader, int variant, long[] spans, int count) throws CorruptDataException {
    int prefix = reader.readCount("the length of a prefix", reader.blockLength());
    int suffix = reader.readCount("the length of a suffix", reader.blockLength());
    int affixes = reader.arena.takeText(prefix + suffix);
    long[] middles = reader.readValues("middles", count);
    NumberColumn.plus(Span.lengths(middles, count, spans), (long) prefix + suffix, count, spans);
    reader.arena.allocateValues(spans, count);
    join(reader.arena.array(), affixes, prefix, suffix, middles, spans, count);
  }

  private static void join(
      byte[] arena, int affixes, int prefix, int suffix, long[] middles, long[] spans, int count) {
    for (int index = 0; index < count; index++) {
      int offset = Span.offset(spans[index]);
      int middle = Span.length(middles[index]);
      System.arraycopy(arena, affixes, arena, offset, prefix);
      Span.append(arena, Span.offset(middles[index]), arena, offset + prefix, middle);
      if (suffix > 0) {
        System.arraycopy(arena, affixes + prefix, arena, offset + prefix + middle, suffix);
      }
    }
  }
}
