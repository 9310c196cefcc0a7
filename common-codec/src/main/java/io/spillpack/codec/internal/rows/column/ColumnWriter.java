package io.spillpack.codec.internal.rows.column;

import io.spillpack.codec.internal.rows.entropy.HuffmanCode;
import io.spillpack.internal.BlockBuffers;
import java.util.Arrays;

/**
 * Writes the columns of one block, each in the first encoding that takes it. It gives two outputs:
 * the columns, and the text that they leave to a general-purpose codec. Reused from block to block.
 */
public final class ColumnWriter {
  /**
   * Past this depth only encodings that nest little are tried, to stay within the format's limit.
   */
  private static final int DEEPEST_CHOICE = Limits.MAX_DEPTH - 4;

  /** About what the tables of fixed size take together. */
  private static final long TABLE_BYTES = 128 * 1024;

  public final ColumnStack stack = new ColumnStack();
  final RecentCodes recentCodes = new RecentCodes();
  final CodeTable codeTable = new CodeTable();
  final HuffmanCode huffman = new HuffmanCode();

  private final NumberColumn[] numberColumns = new NumberColumn[Limits.MAX_DEPTH];
  private final ValueColumn[] valueColumns = new ValueColumn[Limits.MAX_DEPTH];
  private final RowSlots[] slotsByDepth = new RowSlots[Limits.MAX_DEPTH + 1];

  private byte[] block = BlockBuffers.NONE;
  private byte[] output = new byte[0];
  private int position;
  private byte[] text = new byte[0];
  private int textLength;
  private int opaqueLength;
  private int entryBytes;
  private int columns;
  private int depth;
  private Shape recordShape = Shape.ENGINE_ROWS;
  private int entriesLeft;

  /** The greatest depth of any block so far. */
  private int deepest;

  private long slotBytes;

  public ColumnWriter() {
    Arrays.setAll(numberColumns, unused -> new NumberColumn());
    Arrays.setAll(valueColumns, unused -> new ValueColumn());
    Arrays.setAll(slotsByDepth, unused -> new RowSlots());
  }

  /** Starts on a block, which must have {@link Span#SLACK} bytes after it. */
  public void start(byte[] block, int blockLength) {
    this.block = block;
    if (text.length < blockLength + Span.SLACK) {
      text = new byte[blockLength + blockLength / 8 + Span.SLACK];
    }
    stack.reset(blockLength);
    recentCodes.clear();
    position = 0;
    textLength = 0;
    opaqueLength = 0;
    entryBytes = 0;
    columns = 0;
    depth = 0;
    entriesLeft = Limits.maxEntries(blockLength);
  }

  /** Lets go of the block, and of the columns that the stack may later replace. */
  public void finish() {
    block = BlockBuffers.NONE;
    slotBytes = 0;
    for (int level = 0; level < deepest; level++) {
      numberColumns[level].of(ColumnStack.NONE, 0, 0);
      valueColumns[level].of(block, ColumnStack.NONE, 0, 0);
      slotBytes += slotsByDepth[level + 1].forget();
    }
  }

  /** Returns about the memory that it holds after {@link #finish}. */
  public long bytes() {
    return TABLE_BYTES
        + stack.bytes()
        + recentCodes.bytes()
        + slotBytes
        + output.length
        + text.length;
  }

  /** Returns whether a decoder will accept as many entries as were written. */
  public boolean isWithinLimits() {
    return entriesLeft >= 0;
  }

  public byte[] output() {
    return output;
  }

  public int outputLength() {
    return position;
  }

  public byte[] text() {
    return text;
  }

  public int textLength() {
    return textLength;
  }

  /** Returns about how many columns were written, nested ones included. */
  public int columns() {
    return columns;
  }

  /** Returns about the bytes that went to the entries of dictionaries which are used often. */
  public int entryBytes() {
    return entryBytes;
  }

  /** Returns about the bytes written so far, once the text is compressed. */
  public int likelyLength() {
    return position + textLength / 2;
  }

  /** Returns what {@link #countEntries} needs to know of the time before a dictionary's entries. */
  int markEntries() {
    return likelyLength() - entryBytes;
  }

  /** Counts all that was written since the mark, if a fifth or more of the uses are repeats. */
  void countEntries(int mark, int count, int distinct) {
    if (count * 4 >= distinct * 5) {
      entryBytes = likelyLength() - mark;
    }
  }

  /** Returns how much of the text came through {@link #writeText}. */
  public int opaqueLength() {
    return opaqueLength;
  }

  /** Writes a column of numbers, which it leaves unchanged. An empty column takes no bytes. */
  public void writeNumbers(long[] numbers, int count) {
    writeNumbers(numbers, count, 0);
  }

  void writeNumbers(long[] numbers, int count, long excluded) {
    if (count == 0) {
      return;
    }
    writeNested(numberColumns[depth].of(numbers, count, excludedHere(excluded)), count);
  }

  /** Writes one or more lengths or codes, whose least and greatest the caller knows. */
  void writeCounts(long[] numbers, int count, long min, long max) {
    writeWithin(numbers, count, min, max, Encodings.NOT_FOR_COUNTS);
  }

  /** Writes numbers whose least and greatest the caller knows, which saves a pass over them. */
  void writeWithin(long[] numbers, int count, long min, long max, long excluded) {
    if (count > 0) {
      writeNested(
          numberColumns[depth].of(numbers, count, excludedHere(excluded)).within(min, max), count);
    }
  }

  /** Writes numbers that have at most so many bits, without looking for a better encoding. */
  void writePacked(long[] numbers, int count, int width) {
    writeWithin(numbers, count, 0, (1L << width) - 1, Encodings.NOT_PACKED);
  }

  /** Writes a column of zeros without looking at it. */
  void writeZeros(int count) {
    spend(count);
    writeTag(Encodings.CONSTANT, ConstantNumbers.ZERO);
  }

  /** Writes a column of spans of the block that do not overlap, and leaves it unchanged. */
  void writeValues(long[] spans, int count) {
    writeValues(spans, count, Encodings.ON_REQUEST);
  }

  /** Writes a column of values that are known to be no whole values of an engine. */
  public void writeText(long[] spans, int count) {
    int before = textLength;
    writeValues(spans, count, ~(Encodings.VECTORS.bit | Encodings.TEXT.bit));
    opaqueLength += textLength - before;
  }

  /** Returns whether {@link #writeText} would store a range mostly as floating-point numbers. */
  public static boolean isVector(byte[] bytes, int offset, int length) {
    return VectorValues.suits(bytes, offset, length);
  }

  /** Writes a column of values that are known to be rows, each of whole words. */
  public void writeRows(long[] spans, int count, Shape shape) {
    recordShape = shape;
    writeValues(spans, count, Encodings.NOT_FOR_ROWS);
  }

  void writeValues(long[] spans, int count, long excluded) {
    if (count == 0) {
      return;
    }
    writeNested(valueColumns[depth].of(block, spans, count, excludedHere(excluded)), count);
  }

  /** Writes a column at the present depth, and takes back the scratch columns that it used. */
  void write(Column column) {
    int mark = stack.mark();
    column.write(this);
    stack.release(mark);
  }

  /** Writes the lengths of a column's values as a column of numbers. */
  void writeLengths(ValueColumn column) {
    long[] lengths = Span.lengths(column.spans, column.count, stack.take(column.count));
    writeCounts(lengths, column.count, column.minLength, column.maxLength);
  }

  /** Writes rising indexes as their count, and a column of how many indexes each skips. */
  public void writeIndexes(long[] indexes, int count) {
    writeVarint(count);
    if (count > 0) {
      writeNumbers(skipsOf(indexes, count, stack.take(count)), count, Encodings.NOT_FOR_POSITIONS);
    }
  }

  private static long[] skipsOf(long[] indexes, int count, long[] skips) {
    long next = 0;
    for (int index = 0; index < count; index++) {
      skips[index] = indexes[index] - next;
      next = indexes[index] + 1;
    }
    return skips;
  }

  /** Returns the slots that belong to the column being written. */
  RowSlots rowSlots() {
    return slotsByDepth[depth];
  }

  void writeTag(Encoding encoding, int variant) {
    columns++;
    writeByte(encoding.firstTag + variant);
  }

  public void writeByte(int value) {
    reserve(1)[position++] = (byte) value;
  }

  public void writeVarint(long value) {
    if (value >>> 7 == 0) {
      writeByte((int) value);
    } else {
      position = putVarint(reserve(10), position, value);
    }
  }

  void writeSigned(long value) {
    writeVarint(value << 1 ^ value >> 63);
  }

  /** Puts an unsigned number seven bits to a byte, low bits first, and returns where it ends. */
  public static int putVarint(byte[] target, int offset, long value) {
    for (; value >>> 7 != 0; value >>>= 7) {
      target[offset++] = (byte) (value | 0x80);
    }
    target[offset] = (byte) value;
    return offset + 1;
  }

  /** Adds a column's values to the text. */
  void appendText(long[] spans, int count) {
    int end = textLength;
    for (int index = 0; index < count; index++) {
      Span.append(block, Span.offset(spans[index]), text, end, Span.length(spans[index]));
      end += Span.length(spans[index]);
    }
    textLength = end;
  }

  /** Adds bytes of the block to the text. */
  void appendText(int offset, int length) {
    System.arraycopy(block, offset, text, textLength, length);
    textLength += length;
  }

  /**
   * Returns the output, with room for that many bytes and one more word at {@link #outputLength}.
   */
  byte[] reserve(int length) {
    if (output.length - position < length + Long.BYTES) {
      growOutput(length);
    }
    return output;
  }

  /** Takes in the bytes up to {@code end}, which the caller has put into the reserved room. */
  void advanceTo(int end) {
    position = end;
  }

  /** Counts entries against the limit for the block, exactly as a reader will. */
  void spend(int entries) {
    entriesLeft -= entries;
  }

  /** Returns the shape of the column that is being written. That of a nested one is never known. */
  Shape shapeHere() {
    return depth == 1 ? recordShape : Shape.ENGINE_ROWS;
  }

  private long excludedHere(long excluded) {
    return depth < DEEPEST_CHOICE ? excluded : Encodings.NESTING;
  }

  private void writeNested(Column column, int count) {
    spend(count);
    depth++;
    deepest = Math.max(deepest, depth);
    write(column);
    depth--;
  }

  private void growOutput(int length) {
    output = Arrays.copyOf(output, Math.max(output.length * 3 / 2, position + length + 1024));
  }
}
