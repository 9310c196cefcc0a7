package io.spillpack.codec.internal.rows;

import io.spillpack.codec.BlockCodec;
import io.spillpack.codec.internal.rows.column.ColumnWriter;
import io.spillpack.codec.internal.rows.column.Shape;
import io.spillpack.codec.internal.rows.column.Span;
import io.spillpack.codec.internal.rows.layout.LengthPrefixed;
import io.spillpack.codec.internal.rows.layout.RecordFinder;
import io.spillpack.codec.internal.rows.layout.RecordLayout;
import io.spillpack.codec.internal.rows.layout.RecordLayouts;
import io.spillpack.codec.internal.rows.layout.SortPrefix;
import io.spillpack.internal.BlockBuffers;
import io.spillpack.internal.pool.Scratch;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Turns a block into a payload of the method {@code rows}. Reused from block to block. */
final class RowEncoder implements Scratch {
  private static final int MANY_COLUMNS = 96;

  /** In fewer rows than this, each column's dictionary sees too few repeats to be sure of them. */
  private static final int FEW_ROWS = 128;

  /** A column's header takes about three bytes, which is an eighth of this. */
  private static final int SMALL_COLUMN = 24;

  private static final int LONG_TEXT = 1024;

  /** Rows up to this long have too few words for a survey of them to pay. */
  private static final int SHORT_ROW = 256;

  final RecordFinder finder = new RecordFinder(Shape.ENGINE_ROWS);
  private final ColumnWriter writer = new ColumnWriter();
  private final TextEncoder text = new TextEncoder();
  private final Survey survey = new Survey();

  /** The caller's array, or a copy if that has no slack after the block. */
  private byte[] block = BlockBuffers.NONE;

  private Shape shape = Shape.ENGINE_ROWS;
  private byte[] copy = new byte[0];
  private long[] bodies = new long[0];

  /**
   * Returns the length of the payload, or -1 if the block has no rows or they do not shrink.
   *
   * @param knownShape given if the block is known to be length-prefixed rows of that shape
   * @param chooser hears of findings; if there is one, blocks that suit zstd are declined too
   */
  int encode(
      byte[] source,
      int offset,
      int length,
      BlockCodec textCodec,
      @Nullable Shape knownShape,
      @Nullable Consumer<Finding> chooser,
      byte[] target,
      int targetOffset) {
    Consumer<Finding> surveyor = length >= Survey.SHORTEST_BLOCK ? chooser : null;
    if (surveyor != null && Survey.isRuns(source, offset, length, false)) {
      return -1;
    }
    shape = knownShape == null ? Shape.ENGINE_ROWS : knownShape;
    int start =
        knownShape == null
            ? finder.findFirst(source, offset, offset + length)
            : finder.acceptFirst(source, offset, offset + length);
    if (start < 0 && !ColumnWriter.isVector(source, offset, length)) {
      return -1;
    }
    int from = load(source, offset, length);
    int count = start < 0 ? 0 : findRows(from + start - offset, from + length);
    int fixedWords =
        count > 0 && length / count > SHORT_ROW ? shape.fixedWords(block, bodies, count) : 0;
    if (surveyor != null && count > 0 && suitsZstd(count, fixedWords, from, length)) {
      surveyor.accept(Finding.SUITS_ZSTD);
      return -1;
    }
    // A few numbers do not pay for a column, and do better all in one.
    if (isWide(fixedWords, count) && ColumnWriter.isVector(block, from, length)) {
      count = 0;
    }
    writeColumns(count > 0 ? finder.layout() : RecordLayouts.PLAINEST, count, from, length);

    // Bytes that are mostly not rows do better in one piece, under a stronger zstd.
    boolean mostlyOpaque = writer.opaqueLength() > length / 3 * 2;
    if (mostlyOpaque || !writer.isWithinLimits() || writer.outputLength() >= length) {
      return -1;
    }
    int position = text.write(writer, textCodec, target, targetOffset);
    System.arraycopy(writer.output(), 0, target, position, writer.outputLength());
    int payloadLength = position + writer.outputLength() - targetOffset;
    if (chooser != null) {
      report(chooser, count, from, length, payloadLength);
    }
    return payloadLength;
  }

  /** Takes the count of fixed words as 0 if the rows are short. */
  private boolean suitsZstd(int count, int fixedWords, int from, int length) {
    // Longer rows can afford a dictionary's codes, and take so much without one that zstd is tried.
    if (length / count < SHORT_ROW / 2 && RepeatedRows.cycle(block, bodies, count)) {
      return true;
    }
    if (fixedWords == 0) {
      return false;
    }
    boolean mostlyVariable = fixedWords * Long.BYTES < length / count / 4;
    if (mostlyVariable) {
      return Survey.isRuns(block, from, length, true);
    }
    boolean shortColumns = fixedWords > MANY_COLUMNS || count < FEW_ROWS;
    return Survey.hasSketches(block, bodies, count)
        || (shortColumns && RepeatedRows.recur(block, bodies, count));
  }

  /** Sets the block, with room for its records, and returns where it starts in its array. */
  private int load(byte[] source, int offset, int length) {
    int capacity = length / (Integer.BYTES + RecordLayout.MIN_ROW) + 1;
    if (bodies.length < capacity) {
      bodies = new long[capacity + capacity / 8];
    }
    if (source.length - offset - length >= Span.SLACK) {
      block = source;
      return offset;
    }
    if (copy.length < length + Span.SLACK) {
      copy = new byte[length + length / 8 + Span.SLACK];
    }
    System.arraycopy(source, offset, copy, 0, length);
    block = copy;
    return 0;
  }

  private int findRows(int start, int end) {
    int count = finder.collect(block, start, end, bodies);
    return finder.layout().separatorLength() < 0 ? dropShortRows(count) : count;
  }

  private void writeColumns(RecordLayout layout, int count, int from, int length) {
    writer.start(block, length);
    writer.writeByte(layout.id);
    writer.writeVarint(count);
    writeGaps(layout, count, from, from + length);
    writeRecords(layout, count);
  }

  private void report(
      Consumer<Finding> chooser, int count, int from, int length, int payloadLength) {
    boolean documents = writer.textLength() > Math.max(length / 4 * 3, LONG_TEXT * count);
    boolean bytesArePlainer =
        length >= Survey.SHORTEST_BLOCK
            && payloadLength > length / 4
            && payloadLength > survey.entropy(block, from, length);
    boolean headersMatter =
        isWide(writer.columns(), count) && payloadLength < writer.columns() * SMALL_COLUMN;
    // A dictionary gives up on a column whose first repeat comes late, as after a fan-out join.
    boolean missedRepeats = payloadLength > length / 3 && RepeatedRows.recur(block, bodies, count);
    if (headersMatter || documents || bytesArePlainer || missedRepeats) {
      chooser.accept(Finding.DOUBT);
    }
    if (writer.entryBytes() > writer.likelyLength() / 8 * 5) {
      chooser.accept(Finding.LOOKUPS);
    }
  }

  /** Returns whether there are more columns than so few rows can pay for. */
  private static boolean isWide(int columns, int count) {
    return columns > Math.max(MANY_COLUMNS, 2 * count);
  }

  /** Lets go of the caller's array, which an idle encoder must not keep alive. */
  void finish() {
    block = BlockBuffers.NONE;
    writer.finish();
  }

  @Override
  public long bytes() {
    return writer.bytes() + TextEncoder.BYTES + copy.length + Scratch.bytesOf(bodies);
  }

  /** One false record that is shorter than the fixed part would cut that part short for all. */
  private int dropShortRows(int count) {
    int shortest = Long.BYTES * shape.fixedWords(block, bodies, count);
    int shortRows = 0;
    for (int index = 0; index < count; index++) {
      shortRows += (Span.length(bodies[index]) - shortest) >>> 31;
    }
    if (shortRows == 0 || shortRows * 8 > count) {
      return count;
    }
    int kept = 0;
    for (int index = 0; index < count; index++) {
      if (Span.length(bodies[index]) >= shortest) {
        bodies[kept++] = bodies[index];
      }
    }
    return kept;
  }

  /** Writes the bytes before each record that has any, and those after the last. */
  private void writeGaps(RecordLayout layout, int count, int from, int end) {
    long[] positions = writer.stack.take(count + 1);
    long[] gaps = writer.stack.take(count + 1);
    int gapCount = findGaps(layout.headerLength, count, from, end, positions, gaps);
    writer.writeIndexes(positions, gapCount);
    writer.writeText(gaps, gapCount);
  }

  private int findGaps(
      int headerLength, int count, int from, int end, long[] positions, long[] gaps) {
    int gapCount = 0;
    int previousEnd = from;
    for (int index = 0; index <= count; index++) {
      int start = index < count ? Span.offset(bodies[index]) - headerLength : end;
      if (start > previousEnd) {
        positions[gapCount] = index;
        gaps[gapCount++] = Span.of(previousEnd, start - previousEnd);
      }
      previousEnd = Span.offset(bodies[index]) + Span.length(bodies[index]);
    }
    return gapCount;
  }

  private void writeRecords(RecordLayout layout, int count) {
    if (layout.separatorLength() < 0) {
      writer.writeRows(bodies, count, shape);
    } else {
      long[] values = splitOffValues(layout, count);
      writer.writeRows(bodies, count, shape);
      writer.writeRows(values, count, shape);
    }
    if (!layout.extraName().isEmpty()) {
      long[] extras = extrasOf(layout, count);
      int rule = SortPrefix.findRule(block, bodies, extras, count);
      SortPrefix.addPredictions(block, bodies, rule, -1, extras, count);
      writer.writeVarint(rule);
      writer.writeNumbers(extras, count);
    }
  }

  /** Cuts each body down to its key, and returns the values. */
  private long[] splitOffValues(RecordLayout layout, int count) {
    long[] values = writer.stack.take(count);
    int separator = layout.separatorLength();
    for (int index = 0; index < count; index++) {
      int body = Span.offset(bodies[index]);
      int keyLength = layout.keyLength(block, body - layout.headerLength, block.length);
      values[index] =
          Span.of(body + keyLength + separator, Span.length(bodies[index]) - keyLength - separator);
      bodies[index] = Span.of(body, keyLength);
    }
    return values;
  }

  private long[] extrasOf(RecordLayout layout, int count) {
    long[] extras = writer.stack.take(count);
    for (int index = 0; index < count; index++) {
      extras[index] =
          LengthPrefixed.extra(layout, block, Span.offset(bodies[index]) - layout.headerLength);
    }
    return extras;
  }
}
