package io.spillpack.codec.internal.rows.layout;

import io.spillpack.codec.internal.rows.column.Shape;
import io.spillpack.codec.internal.rows.column.Span;
import org.jspecify.annotations.Nullable;

/**
 * Finds records in bytes that may start and end in mid-record and have gaps, by looking for a chain
 * of headers that each lead to the next. Reused.
 */
public final class RecordFinder {
  /** Chance seldom gives a chain this long. A shorter one must reach the end of the block. */
  private static final int CONVINCING_CHAIN = 6;

  /** How far to look for a chain. Farther finds longer rows, and slows blocks that have none. */
  private static final int SEARCH_LIMIT = 16 * 1024;

  /** Records up to this long are too many to walk just to find the last. */
  private static final int SHORT_RECORD = 512;

  // The end of a block in which the search for the last record starts afresh.
  private static final int SHORTEST_TAIL = 4096;
  private static final int TAIL_RECORDS = 24;

  /**
   * How many times over a block may be read to tell rows from false chains. Without a bound, a
   * block of equal ints is read again from each of thousands of offsets.
   */
  private static final int JUDGED_BLOCKS = 4;

  /**
   * What a false start counts as. This allows one for each 256 bytes of a block, where an array of
   * small numbers would have one for each of its elements.
   */
  private static final int BYTES_PER_FALSE_START = 256 * JUDGED_BLOCKS;

  /** Lets a short block be searched past the end of a nested row, which has many small numbers. */
  private static final int LEAST_BUDGET = 512 * BYTES_PER_FALSE_START;

  private final Shape shape;
  private RecordLayout layout = RecordLayouts.ALL[0];
  private long bytesLeftToJudge;

  public RecordFinder(Shape shape) {
    this.shape = shape;
  }

  /** Returns the layout of the chain that was found last. */
  public RecordLayout layout() {
    return layout;
  }

  /** Returns where the first credible chain of any layout starts, or -1. */
  public int findFirst(byte[] block, int from, int end) {
    bytesLeftToJudge = Math.max((long) JUDGED_BLOCKS * (end - from), LEAST_BUDGET);
    int limit = Math.min(end - Long.BYTES, from + SEARCH_LIMIT);
    int first = -1;
    for (int offset = from; (offset = nextCandidate(block, offset, limit)) >= 0; offset++) {
      // A sorter's stream has a count before its first record.
      boolean atStart = offset == from || offset == from + Integer.BYTES;
      RecordLayout found = layoutAt(block, offset, end, atStart);
      if (found == null) {
        continue;
      }
      int reach = atStart ? offset : endOfDoubt(found, block, offset, end);
      if (first < 0 || reach < limit) {
        layout = found;
        first = offset;
        limit = Math.min(limit, reach);
      }
    }
    return first;
  }

  /**
   * Takes the caller's word that a record of the plainest layout starts here, and returns where; or
   * -1 if it is no whole row.
   */
  public int acceptFirst(byte[] block, int from, int end) {
    bytesLeftToJudge = 0;
    layout = RecordLayouts.PLAINEST;
    return wholeBodyLength(layout, block, from, end) < 0 ? -1 : from;
  }

  /**
   * Lists the bodies of the whole records from the start of a chain on, passing over gaps.
   *
   * @return how many there are
   */
  public int collect(byte[] block, int start, int end, long[] bodies) {
    int count = 0;
    for (int offset = start; offset >= 0; ) {
      count = walk(layout, block, offset, end, bodies, count);
      offset =
          findNext(block, Span.offset(bodies[count - 1]) + Span.length(bodies[count - 1]) + 1, end);
    }
    return count;
  }

  /** Returns where the last whole record ends, or {@code from} if there is none. */
  public int endOfRecords(byte[] block, int from, int end) {
    int offset = findFirst(block, from, end);
    int length = offset < 0 ? Integer.MAX_VALUE : layout.bodyLength(block, offset, end);
    if (length <= SHORT_RECORD) {
      int tail = end - Math.max(SHORTEST_TAIL, TAIL_RECORDS * length);
      offset = tail > offset ? Math.max(offset, findNext(block, tail, end)) : offset;
    }
    int last = from;
    for (; offset >= 0; offset = findNext(block, last + 1, end)) {
      last = endOfChain(layout, block, offset, end);
    }
    return last;
  }

  private static int walk(
      RecordLayout layout, byte[] block, int offset, int end, long[] bodies, int count) {
    for (int length; (length = wholeBodyLength(layout, block, offset, end)) >= 0; ) {
      bodies[count++] = Span.of(offset + layout.headerLength, length);
      offset += layout.headerLength + length;
    }
    return count;
  }

  private static int endOfChain(RecordLayout layout, byte[] block, int offset, int end) {
    for (int length; (length = wholeBodyLength(layout, block, offset, end)) >= 0; ) {
      offset += layout.headerLength + length;
    }
    return offset;
  }

  private static int wholeBodyLength(RecordLayout layout, byte[] block, int offset, int end) {
    int room = end - offset - layout.headerLength;
    int length = room < 0 ? -1 : LengthPrefixed.bodyLength(layout, block, offset, end);
    return length <= room ? length : -1;
  }

  private int findNext(byte[] block, int from, int end) {
    // A chain needs two whole records, which spares most blocks a search of their cut last one.
    int limit =
        Math.min(end - 2 * (layout.headerLength + RecordLayout.MIN_ROW), from + SEARCH_LIMIT);
    for (int offset = from; (offset = nextCandidate(block, offset, limit)) >= 0; offset++) {
      if (isChain(layout, block, offset, end, false)) {
        // Each chain pays for the search for the next, since some blocks have many gaps.
        bytesLeftToJudge += CONVINCING_CHAIN * BYTES_PER_FALSE_START;
        return offset;
      }
    }
    return -1;
  }

  private int nextCandidate(byte[] block, int from, int limit) {
    bytesLeftToJudge -= BYTES_PER_FALSE_START;
    return bytesLeftToJudge < 0 ? -1 : scan(block, from, limit);
  }

  private static int scan(byte[] block, int from, int limit) {
    int offset = from;
    for (; offset < limit - Long.BYTES; offset += Long.BYTES) {
      long marks = RecordLayouts.possibleStarts(block, offset);
      if (marks != 0) {
        return offset + Long.numberOfTrailingZeros(marks) / Byte.SIZE;
      }
    }
    for (; offset < limit; offset++) {
      if (RecordLayouts.mayStartRecord(block, offset)) {
        return offset;
      }
    }
    return -1;
  }

  private @Nullable RecordLayout layoutAt(byte[] block, int offset, int end, boolean atStart) {
    for (RecordLayout layout : RecordLayouts.ALL) {
      if (isChain(layout, block, offset, end, atStart) && layout.isLikely(block, offset, end)) {
        return layout;
      }
    }
    return null;
  }

  /**
   * At the start of a block, one record that ends exactly with it is a chain too. Elsewhere the
   * first must look like a row, since the offsets in a long array make chains of their own.
   */
  private boolean isChain(RecordLayout layout, byte[] block, int start, int end, boolean atStart) {
    int offset = start;
    int whole = 0;
    for (; whole < CONVINCING_CHAIN && offset + layout.headerLength <= end; whole++) {
      int length = layout.bodyLength(block, offset, end);
      if (length < 0) {
        return false;
      }
      if (length > end - offset - layout.headerLength) {
        return whole >= 2 && (atStart || startsWithRow(layout, block, start, end));
      }
      offset += layout.headerLength + length;
    }
    if (whole < 2) {
      return whole == 1 && atStart && offset == end;
    }
    return atStart || startsWithRow(layout, block, start, end);
  }

  private boolean startsWithRow(RecordLayout layout, byte[] block, int start, int end) {
    int length = layout.keyLength(block, start, end);
    bytesLeftToJudge -= length;
    return bytesLeftToJudge >= 0
        && shape.looksLikeRow(block, Span.of(start + layout.headerLength, length));
  }

  /**
   * Returns up to where a true chain may still start, if this one is of a kind that rows make by
   * chance. A small number that is read a byte off is a multiple of 256, and leaps over true
   * records. In rows of one length, a pointer to the last word reads as the sorter's header.
   */
  private static int endOfDoubt(RecordLayout layout, byte[] block, int start, int end) {
    int first = layout.bodyLength(block, start, end);
    int next = start + layout.headerLength + first;
    int second = layout.bodyLength(block, next, end);
    boolean doubtful =
        first % 256 == 0 || second % 256 == 0 || layout == RecordLayouts.SPARK_SORTER;
    return doubtful ? next + layout.headerLength + second : start;
  }
}
