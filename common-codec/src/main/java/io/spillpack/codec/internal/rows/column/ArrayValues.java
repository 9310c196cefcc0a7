package io.spillpack.codec.internal.rows.column;

import io.spillpack.CorruptDataException;
import io.spillpack.internal.Bytes;
import java.util.Arrays;

/**
 * Arrays, as their sizes, their null bits, and one column of the elements that are not NULL.
 *
 * <p>An array is a size, null bits, a slot for each element, padding, and variable data. The size
 * and each group of null bits take eight bytes in Spark and four in Flink.
 */
final class ArrayValues extends ValueEncoding {
  private static final int FLINK = 1;

  // The kinds of element, in the rest of the variant.
  private static final int WORDS = 0;
  private static final int INTS = 2;
  private static final int POINTERS = 4;

  /** The order in which kinds are tried. Short strings in Flink would pass for words. */
  private static final int[] KINDS = {POINTERS, WORDS, INTS};

  /** A shorter array of bytes has few enough words to be stored as if it were a struct. */
  private static final int LONG_ARRAY = 256;

  ArrayValues(int firstTag) {
    super("array", firstTag, 6);
  }

  @Override
  boolean tryWrite(ValueColumn column, ColumnWriter writer) {
    if (column.minLength < Long.BYTES
        || (column.lengthBits & 7) != 0
        || Integer.compareUnsigned(
                Bytes.getInt(column.bytes, Span.offset(column.spans[0])), column.maxLength)
            > 0) {
      return false;
    }
    long[] sizes = writer.stack.take(column.count);
    long[] nulls = writer.stack.take(column.totalLength / 128 + column.count);
    long[] elements = writer.stack.take(column.totalLength / Integer.BYTES);
    for (int dialect = 0; dialect <= FLINK; dialect++) {
      for (int kind : KINDS) {
        int variant = kind | dialect;
        int present = takeApart(column, variant, sizes, nulls, elements);
        if (present >= 0) {
          writer.writeTag(this, variant);
          writer.writeNumbers(sizes, column.count, Encodings.NOT_FOR_COUNTS);
          writer.writeNumbers(
              nulls, nullGroups(sizes, column.count, unitOf(variant)), Encodings.TYPED);
          if (kind == POINTERS) {
            writer.writeValues(elements, present);
          } else {
            writer.writeNumbers(elements, present);
          }
          return true;
        }
      }
    }
    return false;
  }

  /**
   * Returns how many elements are not NULL, or -1 unless every array is exactly of this variant.
   */
  private static int takeApart(
      ValueColumn column, int variant, long[] sizes, long[] nulls, long[] elements) {
    byte[] bytes = column.bytes;
    int unit = unitOf(variant);
    int width = widthOf(variant);
    int groups = 0;
    int present = 0;
    for (int index = 0; index < column.count; index++) {
      int offset = Span.offset(column.spans[index]);
      int length = Span.length(column.spans[index]);
      long claimed = Span.firstWord(bytes, offset, unit);
      if (claimed < 0 || claimed > length) {
        return -1;
      }
      int size = (int) claimed;
      int slots = headerLength(size, unit);
      int cursor = Span.padded(slots + size * width);
      if (cursor > length || !Span.isZeroPadded(bytes, offset, slots + size * width)) {
        return -1;
      }
      sizes[index] = size;
      int element = 0;
      if (isPlain(variant) && hasNoNulls(bytes, offset + unit, offset + slots, unit)) {
        Arrays.fill(nulls, groups, groups + slots / unit - 1, 0);
        groups += slots / unit - 1;
        if (variant == POINTERS) {
          cursor = followAll(bytes, offset, slots, size, length, elements, present);
        } else {
          Words.get(bytes, offset + slots, size, width, elements, present);
        }
        present += size;
        element = size;
      }
      for (long nullBits = 0; element < size; element++, nullBits >>>= 1) {
        if ((element & (unit * Byte.SIZE - 1)) == 0) {
          nullBits = Span.firstWord(bytes, offset + unit + element / Byte.SIZE, unit);
          nulls[groups++] = nullBits;
        }
        int slot = offset + slots + element * width;
        long word = Span.firstWord(bytes, slot, width);
        if ((nullBits & 1) != 0) {
          if (word != 0) {
            return -1;
          }
        } else if (variant < POINTERS) {
          elements[present++] = word;
        } else if ((variant & FLINK) != 0 && Pointers.isInline(word)) {
          elements[present++] = Span.of(slot, Pointers.inlineLength(word));
        } else if (Pointers.isNext(word, bytes, offset, cursor, length)
            && ((variant & FLINK) == 0 || Span.length(word) >= Long.BYTES)) {
          elements[present++] = word + Span.of(offset, 0);
          cursor += Span.padded(Span.length(word));
        } else {
          return -1;
        }
      }
      if (cursor != length) {
        return -1;
      }
    }
    return present;
  }

  /** Lists an array's values and returns where they end, or -1 unless they lie in order. */
  private static int followAll(
      byte[] bytes, int offset, int slots, int size, int length, long[] elements, int first) {
    int cursor = slots + size * Long.BYTES;
    for (int element = 0; element < size; element++) {
      long word = Bytes.getLong(bytes, offset + slots + element * Long.BYTES);
      if (!Pointers.isNext(word, bytes, offset, cursor, length)) {
        return -1;
      }
      elements[first + element] = word + Span.of(offset, 0);
      cursor += Span.padded(Span.length(word));
    }
    return cursor;
  }

  /** Returns whether a value is a long array of bytes or shorts, which no variant takes. */
  static boolean isLongAndNarrow(byte[] bytes, long value) {
    int size = Bytes.getInt(bytes, Span.offset(value));
    int length = Span.length(value);
    if (size < LONG_ARRAY || size > length) {
      return false;
    }
    for (int unit = Integer.BYTES; unit <= Long.BYTES; unit += Integer.BYTES) {
      int header = headerLength(size, unit);
      if (length == Span.padded(header + size)
          || length == Span.padded(header + Short.BYTES * size)) {
        return true;
      }
    }
    return false;
  }

  private static boolean hasNoNulls(byte[] bytes, int from, int to, int unit) {
    long bits = 0;
    for (int position = from; position < to; position += unit) {
      bits |= Span.firstWord(bytes, position, unit);
    }
    return bits == 0;
  }

  @Override
  void read(ColumnReader reader, int variant, long[] spans, int count) throws CorruptDataException {
    int unit = unitOf(variant);
    int width = widthOf(variant);
    long[] sizes = reader.readNumbers("sizes", count);
    int total = reader.sumOf(sizes, count);
    int most = reader.blockLength() / width;
    reader.check(
        total <= most, "arrays exceed the block: they have %d elements, and %d fit", total, most);
    long[] nulls = reader.readNumbers("nulls", nullGroups(sizes, count, unit));
    int present = countPresent(sizes, nulls, unit, spans, count);
    long[] elements =
        variant < POINTERS
            ? reader.readNumbers("elements", present)
            : reader.readValues("elements", present);
    measure(variant, sizes, elements, spans, count);
    reader.arena.allocateZeroedValues(spans, count);
    putTogether(reader.arena.array(), variant, spans, count, sizes, nulls, elements);
  }

  /** Counts the elements of each array that are not NULL, and returns the total. */
  private static int countPresent(long[] sizes, long[] nulls, int unit, long[] counts, int count) {
    long groupSize = (long) unit * Byte.SIZE;
    int total = 0;
    int group = 0;
    for (int index = 0; index < count; index++) {
      counts[index] = sizes[index];
      for (long left = sizes[index]; left > 0; left -= groupSize) {
        counts[index] -= Long.bitCount(nulls[group++] << -Math.min(left, groupSize));
      }
      total += (int) counts[index];
    }
    return total;
  }

  /** Replaces each array's count of elements that are not NULL with its length in bytes. */
  private static void measure(
      int variant, long[] sizes, long[] elements, long[] counts, int count) {
    int next = 0;
    for (int index = 0; index < count; index++) {
      int size = (int) sizes[index];
      long length = Span.padded(headerLength(size, unitOf(variant)) + size * widthOf(variant));
      for (int end = next + (int) counts[index]; variant >= POINTERS && next < end; next++) {
        length += isInline(variant, elements[next]) ? 0 : Span.padded(Span.length(elements[next]));
      }
      counts[index] = length;
    }
  }

  private static void putTogether(
      byte[] arena,
      int variant,
      long[] spans,
      int count,
      long[] sizes,
      long[] nulls,
      long[] elements) {
    int unit = unitOf(variant);
    int width = widthOf(variant);
    int group = 0;
    int next = 0;
    for (int index = 0; index < count; index++) {
      int offset = Span.offset(spans[index]);
      int size = (int) sizes[index];
      int slots = headerLength(size, unit);
      int cursor = Span.padded(slots + size * width);
      Bytes.putInt(arena, offset, size);
      if (isPlain(variant) && NumberColumn.areZero(nulls, group, group + slots / unit - 1)) {
        if (variant == POINTERS) {
          pointAtAll(arena, offset, slots, size, elements, next);
        } else {
          Words.put(elements, next, size, width, arena, offset + slots);
        }
        group += slots / unit - 1;
        next += size;
        continue;
      }
      long nullBits = 0;
      for (int element = 0; element < size; element++, nullBits >>>= 1) {
        if ((element & (unit * Byte.SIZE - 1)) == 0) {
          nullBits = nulls[group++];
          put(arena, offset + unit + element / Byte.SIZE, unit, nullBits);
        }
        if ((nullBits & 1) != 0) {
          continue;
        }
        long word = elements[next++];
        if (variant >= POINTERS && isInline(variant, word)) {
          word = Pointers.inline(arena, word);
        } else if (variant >= POINTERS) {
          int length = Span.length(word);
          Span.copyIntoZeros(arena, Span.offset(word), arena, offset + cursor, length);
          word = Span.of(cursor, length);
          cursor += Span.padded(length);
        }
        put(arena, offset + slots + element * width, width, word);
      }
    }
  }

  private static void pointAtAll(
      byte[] arena, int offset, int slots, int size, long[] elements, int first) {
    int cursor = slots + size * Long.BYTES;
    for (int element = 0; element < size; element++) {
      long value = elements[first + element];
      int length = Span.length(value);
      Span.copyIntoZeros(arena, Span.offset(value), arena, offset + cursor, length);
      Bytes.putLong(arena, offset + slots + element * Long.BYTES, Span.of(cursor, length));
      cursor += Span.padded(length);
    }
  }

  private static void put(byte[] arena, int offset, int width, long word) {
    if (width == Long.BYTES) {
      Bytes.putLong(arena, offset, word);
    } else {
      Bytes.putInt(arena, offset, (int) word);
    }
  }

  /** Returns whether all elements are stored alike, unlike Flink's strings. */
  private static boolean isPlain(int variant) {
    return variant != (POINTERS | FLINK);
  }

  private static boolean isInline(int variant, long span) {
    return (variant & FLINK) != 0 && Span.length(span) < Long.BYTES;
  }

  private static int unitOf(int variant) {
    return Long.BYTES >> (variant & FLINK);
  }

  private static int widthOf(int variant) {
    return (variant & INTS) != 0 ? Integer.BYTES : Long.BYTES;
  }

  private static int headerLength(int size, int unit) {
    return unit + (((size + 7) / Byte.SIZE + unit - 1) & -unit);
  }

  private static int nullGroups(long[] sizes, int count, int unit) {
    int length = 0;
    for (int index = 0; index < count; index++) {
      length += headerLength((int) sizes[index], unit) - unit;
    }
    return length / unit;
  }
}
