package io.spillpack.codec.internal.rows;

import io.spillpack.CorruptDataException;
import io.spillpack.codec.BlockCodec;
import io.spillpack.codec.internal.rows.column.ColumnReader;
import io.spillpack.codec.internal.rows.column.RowTarget;
import io.spillpack.codec.internal.rows.column.Span;
import io.spillpack.codec.internal.rows.entropy.LetterCode;
import io.spillpack.codec.internal.rows.layout.LengthPrefixed;
import io.spillpack.codec.internal.rows.layout.RecordLayout;
import io.spillpack.codec.internal.rows.layout.RecordLayouts;
import io.spillpack.codec.internal.rows.layout.SortPrefix;
import io.spillpack.codec.internal.rows.report.BlockReport;
import io.spillpack.codec.internal.rows.report.BlockReport.TextMethod;
import io.spillpack.codec.internal.rows.report.ColumnReport;
import io.spillpack.internal.BlockBuffers;
import io.spillpack.internal.pool.Scratch;
import java.util.List;

/** Turns a payload of the method {@code rows} back into its block. Reused from block to block. */
final class RowDecoder implements Scratch, RowTarget {
  private static final long[] NONE = new long[0];

  private final ColumnReader reader = new ColumnReader("rows");

  // What was read of the current payload.
  private TextMethod textMethod = TextMethod.NONE;
  private int textLength;
  private int storedTextLength;
  private RecordLayout layout = RecordLayouts.all().get(0);
  private int count;
  private long[] gapPositions = NONE;
  private long[] gaps = NONE;
  private long[] keys = NONE;
  private long[] values = NONE;
  private long[] extras = NONE;

  // The block that is being decoded.
  private byte[] target = BlockBuffers.NONE;
  private int start;
  private int end;

  void decode(
      byte[] source,
      int sourceOffset,
      int sourceLength,
      BlockCodec textCodec,
      byte[] target,
      int targetOffset,
      int targetLength)
      throws CorruptDataException {
    reader.start(source, sourceOffset, sourceLength, targetLength);
    read(textCodec, target, targetOffset, targetLength);
  }

  @Override
  public long bytes() {
    return reader.bytes();
  }

  BlockReport describe(
      byte[] source, int sourceOffset, int sourceLength, BlockCodec textCodec, int blockLength)
      throws CorruptDataException {
    reader.start(source, sourceOffset, sourceLength, blockLength);
    List<ColumnReport> columns = reader.startReport();
    read(textCodec, new byte[blockLength], 0, blockLength);
    return new BlockReport(layout.name, count, textMethod, textLength, storedTextLength, columns);
  }

  private void read(BlockCodec textCodec, byte[] target, int offset, int length)
      throws CorruptDataException {
    this.target = target;
    start = offset;
    end = offset + length;
    try {
      readText(textCodec, length);
      int id = reader.readByte();
      RecordLayout named = RecordLayouts.withId(id);
      if (named == null) {
        throw reader.unknown("record layout", id);
      }
      layout = named;
      count =
          reader.readCount(
              "the count of records", length / (layout.headerLength + RecordLayout.MIN_ROW));
      readRecords();
    } catch (IndexOutOfBoundsException outside) {
      throw new CorruptDataException(
          0, reader.located("a column points outside its data: " + outside), outside);
    } finally {
      this.target = BlockBuffers.NONE;
    }
  }

  private void readText(BlockCodec textCodec, int blockLength) throws CorruptDataException {
    textLength = reader.readCount("the length of the text", blockLength);
    int compressed = reader.readCount("the length of the compressed text", textLength);
    storedTextLength = compressed > 0 ? compressed : textLength;
    int text = reader.skip(storedTextLength);
    byte[] arena = reader.arena.startText(textLength);
    if (compressed == 0) {
      textMethod = TextMethod.NONE;
      System.arraycopy(reader.input(), text, arena, 0, textLength);
    } else if (reader.input()[text] == LetterCode.MARKER) {
      textMethod = TextMethod.LETTERS;
      LetterCode.decode(reader.input(), text, compressed, arena, textLength);
    } else {
      textMethod = TextMethod.ZSTD;
      textCodec.decompress(reader.input(), text, compressed, arena, 0, textLength);
    }
  }

  private void readRecords() throws CorruptDataException {
    int gapCount = reader.readCount("the count of gaps", count + 1);
    gapPositions = reader.readIndexes(gapCount, count + 1);
    gapPositions[gapCount] = -1;
    gaps = reader.readValues("gaps", gapCount);
    boolean pairs = layout.separatorLength() >= 0;
    boolean inPlace = !pairs && count > 0 && reader.tryPlacingRows(this);
    keys = reader.readValues(pairs ? "keys" : "rows", count);
    values = pairs ? reader.readValues("values", count) : keys;
    boolean hasExtras = !layout.extraName().isEmpty();
    int rule =
        hasExtras
            ? reader.readCount("the rule for a sort prefix", Integer.MAX_VALUE)
            : SortPrefix.NO_RULE;
    extras = hasExtras ? reader.readNumbers(layout.extraName(), count) : keys;
    reader.finish();

    SortPrefix.addPredictions(
        inPlace ? target : reader.arena.array(), keys, rule, 1, extras, count);
    int length = join(inPlace) - start;
    reader.check(
        length == end - start,
        "the records are shorter than the block: they have %d bytes, expected %d",
        length,
        end - start);
  }

  /** Leaves room before each row for its header, and for the gap before that. */
  @Override
  public byte[] place(long[] lengths, int count) throws CorruptDataException {
    long position = start;
    int next = 0;
    for (int gap = 0; gapPositions[gap] >= 0; gap++) {
      position = space(lengths, next, (int) gapPositions[gap], position) + Span.length(gaps[gap]);
      next = (int) gapPositions[gap];
    }
    checkRoom(space(lengths, next, count, position) - start, start);
    return target;
  }

  private long space(long[] lengths, int from, int to, long position) {
    int headerLength = layout.headerLength;
    for (int index = from; index < to; index++) {
      long length = lengths[index];
      lengths[index] = (position + headerLength) << 32 | length;
      position += headerLength + length;
    }
    return position;
  }

  /** Lays the gaps and the records end to end, and returns where they end. */
  private int join(boolean inPlace) throws CorruptDataException {
    byte[] arena = reader.arena.array();
    int position = start;
    int next = 0;
    for (int gap = 0; gapPositions[gap] >= 0; gap++) {
      position = putRecords(next, (int) gapPositions[gap], position, inPlace);
      position = copyExactly(arena, gaps[gap], position);
      next = (int) gapPositions[gap];
    }
    return putRecords(next, count, position, inPlace);
  }

  private int putRecords(int from, int to, int position, boolean inPlace)
      throws CorruptDataException {
    byte[] arena = reader.arena.array();
    if (inPlace && from < to) {
      return addHeaders(from, to);
    }
    RecordLayout layout = this.layout;
    int separator = layout.separatorLength();
    for (int index = from; index < to; index++) {
      int record = position;
      long key = keys[index];
      long value = 0;
      position = copy(arena, key, record + layout.headerLength);
      if (separator >= 0) {
        value = values[index];
        position = copyExactly(arena, value, position + separator);
      }
      LengthPrefixed.writeHeader(
          layout, target, record, Span.length(key), Span.length(value), extras[index]);
    }
    return position;
  }

  /** Turns rows that are in place into records, and returns where the last ends. */
  private int addHeaders(int from, int to) {
    RecordLayout layout = this.layout;
    for (int index = from; index < to; index++) {
      int record = Span.offset(keys[index]) - layout.headerLength;
      LengthPrefixed.writeHeader(
          layout, target, record, Span.length(keys[index]), 0, extras[index]);
    }
    return Span.offset(keys[to - 1]) + Span.length(keys[to - 1]);
  }

  /**
   * Copies a value to the caller's array, touching nothing from {@code end} on; returns its end.
   */
  private int copy(byte[] arena, long span, int position) throws CorruptDataException {
    int length = Span.length(span);
    if (length > Span.SHORT || end - position < Span.SLACK) {
      return copyExactly(arena, span, position);
    }
    Span.append(arena, Span.offset(span), target, position, length);
    return position + length;
  }

  private int copyExactly(byte[] arena, long span, int position) throws CorruptDataException {
    int length = Span.length(span);
    checkRoom(length, position);
    System.arraycopy(arena, Span.offset(span), target, position, length);
    return position + length;
  }

  private void checkRoom(long length, int position) throws CorruptDataException {
    reader.check(
        length <= end - position,
        "the records are longer than the block: %d more bytes follow, with room for %d",
        length,
        end - position);
  }
}
