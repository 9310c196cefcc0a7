package io.spillpack.codec.internal.rows.column;

import io.spillpack.CorruptDataException;
import io.spillpack.internal.Bytes;
import java.util.Arrays;

/** Digests and UUIDs in hexadecimal, two digits to a byte. */
final class HexValues extends ValueEncoding {
  private static final int UPPER_CASE = 1;
  private static final int UUIDS = 2;

  private static final int UUID_LENGTH = 36;
  private static final long EACH_BYTE = 0x0101010101010101L;
  private static final long ZEROS = '0' * EACH_BYTE;

  HexValues(int firstTag) {
    super("hex", firstTag, 4);
  }

  @Override
  boolean tryWrite(ValueColumn column, ColumnWriter writer) {
    if (column.totalLength < 8L * column.count) {
      return false;
    }
    boolean uuids =
        column.minLength == UUID_LENGTH
            && column.maxLength == UUID_LENGTH
            && column.bytes[Span.offset(column.spans[0]) + 8] == '-';
    int start = writer.outputLength();
    for (int letterCase = 0; letterCase <= UPPER_CASE; letterCase++) {
      writer.writeTag(this, letterCase | (uuids ? UUIDS : 0));
      writer.writeVarint(uuids ? 0 : packedLength(column));
      boolean packed =
          uuids
              ? packUuids(column, writer, gapOf(letterCase))
              : pack(column, writer, gapOf(letterCase));
      if (packed) {
        if (!uuids) {
          writer.writeLengths(column);
        }
        return true;
      }
      writer.advanceTo(start);
    }
    return false;
  }

  private static int packedLength(ValueColumn column) {
    int length = column.totalLength;
    for (int index = 0; (column.lengthBits & 1) != 0 && index < column.count; index++) {
      length += Span.length(column.spans[index]) & 1;
    }
    return length / 2;
  }

  /** Returns how far the letters lie from where the digits would go on. */
  private static int gapOf(int variant) {
    return ((variant & UPPER_CASE) != 0 ? 'A' : 'a') - '9' - 1;
  }

  private static boolean pack(ValueColumn column, ColumnWriter writer, int gap) {
    byte[] bytes = column.bytes;
    byte[] output = writer.reserve(column.totalLength / 2 + column.count);
    int position = writer.outputLength();
    for (int index = 0; index < column.count; index++) {
      int offset = Span.offset(column.spans[index]);
      int length = Span.length(column.spans[index]);
      long wrong = 0;
      for (int done = 0; done < length; done += Long.BYTES) {
        long digits = Span.firstWord(bytes, offset + done, length - done);
        if (length - done < Long.BYTES) {
          digits |= ZEROS << ((length - done) << 3);
        }
        wrong |= packWord(digits, output, position + done / 2, gap);
      }
      if (wrong != 0) {
        return false;
      }
      position += (length + 1) / 2;
    }
    writer.advanceTo(position);
    return true;
  }

  private static boolean packUuids(ValueColumn column, ColumnWriter writer, int gap) {
    byte[] bytes = column.bytes;
    byte[] output = writer.reserve(column.count * 16);
    int position = writer.outputLength();
    for (int index = 0; index < column.count; index++, position += 16) {
      int offset = Span.offset(column.spans[index]);
      long wrong =
          (bytes[offset + 8] ^ '-')
              | (bytes[offset + 13] ^ '-')
              | (bytes[offset + 18] ^ '-')
              | (bytes[offset + 23] ^ '-');
      wrong |= packWord(Bytes.getLong(bytes, offset), output, position, gap);
      wrong |= packWord(twoGroups(bytes, offset + 9), output, position + 4, gap);
      wrong |= packWord(twoGroups(bytes, offset + 19), output, position + 8, gap);
      wrong |= packWord(Bytes.getLong(bytes, offset + 28), output, position + 12, gap);
      if (wrong != 0) {
        return false;
      }
    }
    writer.advanceTo(position);
    return true;
  }

  /** Returns four digits and the four after the hyphen that follows them. */
  private static long twoGroups(byte[] bytes, int offset) {
    return (Bytes.getInt(bytes, offset) & 0xFFFFFFFFL)
        | (long) Bytes.getInt(bytes, offset + 5) << 32;
  }

  /** Puts eight digits as four bytes, and returns zero if they were digits. */
  private static long packWord(long digits, byte[] output, int position, int gap) {
    long nibbles =
        ((digits & 0x0F * EACH_BYTE) + (digits >>> 6 & EACH_BYTE) * 9) & 0x0F * EACH_BYTE;
    long packed = (nibbles | nibbles >>> 4) & 0x00FF00FF00FF00FFL;
    packed = (packed | packed >>> 8) & 0x0000FFFF0000FFFFL;
    Bytes.putInt(output, position, (int) (packed | packed >>> 16));
    return digits ^ digitsOf(nibbles, gap);
  }

  private static long unpackWord(byte[] input, int position, int gap) {
    long spread = Bytes.getInt(input, position) & 0xFFFFFFFFL;
    spread = (spread | spread << 16) & 0x0000FFFF0000FFFFL;
    spread = (spread | spread << 8) & 0x00FF00FF00FF00FFL;
    return digitsOf((spread | spread << 4) & 0x0F * EACH_BYTE, gap);
  }

  private static long digitsOf(long nibbles, int gap) {
    long letters = (nibbles + 6 * EACH_BYTE) >>> 4 & EACH_BYTE;
    return nibbles + ZEROS + letters * gap;
  }

  @Override
  void read(ColumnReader reader, int variant, long[] spans, int count) throws CorruptDataException {
    int packedLength = reader.readCount("the length of packed digits", reader.blockLength());
    int gap = gapOf(variant);
    if ((variant & UUIDS) != 0) {
      readUuids(reader, spans, count, gap);
      return;
    }
    int start = reader.skip(packedLength);
    reader.readNumbers("lengths", spans, count);
    reader.arena.allocateValues(spans, count);
    int end = unpack(reader.input(), start, spans, count, reader.arena.array(), gap);
    reader.check(
        end == start + packedLength,
        "packed digits do not match their lengths: they take %d bytes, expected %d",
        end - start,
        packedLength);
  }

  private static int unpack(
      byte[] input, int position, long[] spans, int count, byte[] arena, int gap) {
    for (int index = 0; index < count; index++) {
      int offset = Span.offset(spans[index]);
      int length = Span.length(spans[index]);
      for (int done = 0; done < length; done += Long.BYTES) {
        Bytes.putLong(arena, offset + done, unpackWord(input, position + done / 2, gap));
      }
      position += (length + 1) / 2;
    }
    return position;
  }

  private static void readUuids(ColumnReader reader, long[] spans, int count, int gap)
      throws CorruptDataException {
    int position = reader.skip(16L * count);
    Arrays.fill(spans, 0, count, UUID_LENGTH);
    reader.arena.allocateValues(spans, count);
    unpackUuids(reader.input(), position, spans, count, reader.arena.array(), gap);
  }

  private static void unpackUuids(
      byte[] input, int position, long[] spans, int count, byte[] arena, int gap) {
    for (int index = 0; index < count; index++, position += 16) {
      int offset = Span.offset(spans[index]);
      Bytes.putLong(arena, offset, unpackWord(input, position, gap));
      putTwoGroups(arena, offset + 9, unpackWord(input, position + 4, gap));
      putTwoGroups(arena, offset + 19, unpackWord(input, position + 8, gap));
      Bytes.putLong(arena, offset + 28, unpackWord(input, position + 12, gap));
    }
  }

  private static void putTwoGroups(byte[] arena, int offset, long digits) {
    arena[offset - 1] = '-';
    Bytes.putInt(arena, offset, (int) digits);
    arena[offset + 4] = '-';
    Bytes.putInt(arena, offset + 5, (int) (digits >>> 32));
  }
}
