package io.spillpack.codec.internal.rows.column;

import io.spillpack.CorruptDataException;
import io.spillpack.codec.internal.rows.entropy.HuffmanTable;
import io.spillpack.codec.internal.rows.report.ColumnReport;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads the columns of one block. Values are rebuilt in its {@link Arena}. Reused from block to
 * block.
 *
 * <p>Whatever sizes an allocation or a loop is checked here first. Inner loops leave their indexes
 * to the JVM's own checks: they touch only this reader's arrays, so damage there ends in an
 * IndexOutOfBoundsException or in wrong bytes, which the frame's checksum refuses.
 */
public final class ColumnReader extends PayloadReader {
  /** About what the tables of fixed size take together. */
  private static final long TABLE_BYTES = 32 * 1024;

  public final Arena arena = new Arena(this);
  public final ColumnStack stack = new ColumnStack();
  final RecentCodes recentCodes = new RecentCodes();
  final HuffmanTable huffman = new HuffmanTable();

  private final RowSlots[] slotsByDepth = new RowSlots[Limits.MAX_DEPTH + 1];

  private int blockLength;
  private int depth;
  private int entriesLeft;

  /** The greatest depth of any block so far. */
  private int deepest;

  private long slotBytes;

  /** Where the outermost rows go, if not in the arena. */
  private @Nullable RowTarget rowTarget;

  /** Makes a reader whose errors name a method. */
  public ColumnReader(String method) {
    super(method);
    Arrays.setAll(slotsByDepth, unused -> new RowSlots());
  }

  /** Starts on the payload of a block. */
  public void start(byte[] source, int offset, int length, int blockLength) {
    load(source, offset, length);
    this.blockLength = blockLength;
    arena.start(blockLength);
    stack.reset(blockLength);
    recentCodes.clear();
    depth = 0;
    rowTarget = null;
    entriesLeft = Limits.maxEntries(blockLength);
  }

  /** Returns a list that gets a report of each outermost column that is read from now on. */
  public List<ColumnReport> startReport() {
    return trail.startReport();
  }

  /** Fails unless the columns and the text have been used up, and lets go of the columns. */
  public void finish() throws CorruptDataException {
    checkUsedUp();
    arena.checkTextUsedUp();
    slotBytes = 0;
    for (int level = 1; level <= deepest; level++) {
      slotBytes += slotsByDepth[level].forget();
    }
  }

  /** Returns about the memory that it holds after {@link #finish}. */
  public long bytes() {
    return TABLE_BYTES
        + stack.bytes()
        + recentCodes.bytes()
        + slotBytes
        + input().length
        + arena.array().length;
  }

  /** Reads a column of numbers into a new column of the stack. */
  public long[] readNumbers(String role, int count) throws CorruptDataException {
    long[] numbers = stack.take(count);
    readNumbers(role, numbers, count);
    return numbers;
  }

  void readNumbers(String role, long[] numbers, int count) throws CorruptDataException {
    if (count > 0) {
      int tag = readByte();
      NumberEncoding encoding = Encodings.withTag(tag, NumberEncoding.class, this);
      int mark = enter(role, tag, count);
      encoding.read(this, tag - encoding.firstTag, numbers, count);
      leave(mark);
    }
  }

  /** Reads a column of values, as spans of the arena, into a new column of the stack. */
  public long[] readValues(String role, int count) throws CorruptDataException {
    long[] spans = stack.take(count);
    readValues(role, spans, count);
    return spans;
  }

  void readValues(String role, long[] spans, int count) throws CorruptDataException {
    if (count > 0) {
      int tag = readByte();
      ValueEncoding encoding = Encodings.withTag(tag, ValueEncoding.class, this);
      int mark = enter(role, tag, count);
      encoding.read(this, tag - encoding.firstTag, spans, count);
      leave(mark);
    }
  }

  /**
   * Returns whether the next column, which must be the last of values, is stored as rows. If so,
   * they will be rebuilt in {@code target}.
   */
  public boolean tryPlacingRows(RowTarget target) {
    boolean rows = Encodings.ROWS.hasTag(peekByte());
    rowTarget = rows ? target : null;
    return rows;
  }

  /** Reads what follows the count of {@link ColumnWriter#writeIndexes}: indexes below the limit. */
  public long[] readIndexes(int count, int limit) throws CorruptDataException {
    return sumSkips(readNumbers("positions", count), count, limit);
  }

  private long[] sumSkips(long[] indexes, int count, int limit) throws CorruptDataException {
    long next = 0;
    for (int index = 0; index < count; index++) {
      check(
          indexes[index] >= 0 && indexes[index] < limit - next,
          "a position is out of range: it skips %d entries, and %d are left",
          indexes[index],
          limit - next);
      indexes[index] += next;
      next = indexes[index] + 1;
    }
    return indexes;
  }

  /**
   * Returns the sum of lengths or counts, having checked that none is negative and that it fits.
   */
  public int sumOf(long[] lengths, int count) throws CorruptDataException {
    long bits = 0;
    long total = 0;
    for (int index = 0; index < count; index++) {
      bits |= lengths[index];
      total += lengths[index];
    }
    if (bits >>> 31 != 0) {
      long wrong =
          Arrays.stream(lengths).filter(length -> length >>> 31 != 0).findFirst().orElse(0);
      throw damage(
          "lengths exceed the block: one is "
              + wrong
              + ", and the block has "
              + blockLength
              + " bytes");
    }
    check(
        total <= blockLength,
        "lengths exceed the block: their sum is %d, and the block has %d bytes",
        total,
        blockLength);
    return (int) total;
  }

  /** Turns lengths into the spans of new rows, and returns the array that those lie in. */
  byte[] allocateRows(long[] lengths, int count) throws CorruptDataException {
    if (depth == 1 && rowTarget != null) {
      sumOf(lengths, count);
      return rowTarget.place(lengths, count);
    }
    arena.allocateValues(lengths, count);
    return arena.array();
  }

  int blockLength() {
    return blockLength;
  }

  /** Returns the slots that belong to the column being read. */
  RowSlots rowSlots() {
    return slotsByDepth[depth];
  }

  /** Counts entries against the limit for the block. */
  void spend(int entries) throws CorruptDataException {
    entriesLeft -= entries;
    int limit = Limits.maxEntries(blockLength);
    check(
        entriesLeft >= 0,
        "columns have more entries than the limit: %d, and %d are allowed",
        (long) limit - entriesLeft,
        limit);
  }

  /** Enters a column whose tag was just read, and that begins at {@code start} in the payload. */
  void beginColumn(String role, int tag, int count, int start) {
    trail.enter(role, tag, count, start, arena.textPosition());
  }

  void endColumn() {
    trail.leave(position(), arena.textPosition());
  }

  private int enter(String role, int tag, int count) throws CorruptDataException {
    beginColumn(role, tag, count, position() - 1);
    depth++;
    check(
        depth <= Limits.MAX_DEPTH,
        "columns are nested past the limit: %d deep, and %d are allowed",
        depth,
        Limits.MAX_DEPTH);
    deepest = Math.max(deepest, depth);
    spend(count);
    return stack.mark();
  }

  private void leave(int mark) {
    endColumn();
    stack.release(mark);
    depth--;
  }
}
