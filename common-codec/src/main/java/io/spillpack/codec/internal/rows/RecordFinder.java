package io.spillpack.codec.internal.rows;

import io.spillpack.codec.internal.rows.column.Span;
import org.jspecify.annotations.Nullable;

/**
 * Finds records in bytes that may start and end in mid-record and have gaps, by looking for a chain
 * of headers that each lead to the next. Reused.
 */
final class RecordFinder {
  /** Chance seldom gives a chain this long. A shorter one must reach the end of the block. */
  private static final int CONVINCING_CHAIN = 4;

  /** How far to look for a chain. Farther finds longer rows, and slows blocks that have none. */
  private static final int SEARCH_LIMIT = 16 * 1024;

  private RecordLayout layout = RecordLayouts.ALL[0];

  /** Returns the layout of the chain that was found last. */
  RecordLayout layout() {
    return layout;
  }

  /** Returns where the first chain of any layout starts, or -1. */
  int findFirst(byte[] block, int from, int end) {
    int limit = Math.min(end - Long.BYTES, from + SEARCH_LIMIT);
    for (int offset = from; offset < limit; offset++) {
      RecordLayout found =
          RecordLayouts.mayStartRecord(block, offset) ? layoutAt(block, offset, end) : null;
      if (found != null) {
        layout = found;
        return offset;
      }
    }
    return -1;
  }

  /**
   * Lists the bodies of the whole records from the start of a chain on, passing over gaps.
   *
   * @return how many there are
   */
  int collect(byte[] block, int start, int end, long[] bodies) {
    RecordLayout layout = this.layout;
    int count = 0;
    int offset = start;
    while (offset >= 0 && offset + layout.headerLength <= end) {
      int body = offset + layout.headerLength;
      int length = layout.bodyLength(block, offset, end);
      if (length >= 0 && length <= end - body) {
        bodies[count++] = Span.of(body, length);
        offset = body + length;
      } else {
        offset = findNext(block, offset + 1, end);
      }
    }
    return count;
  }

  /** Returns where the chain from {@code start} has its last whole record end. */
  int endOfChain(byte[] block, int start, int end) {
    int offset = start;
    while (offset + layout.headerLength <= end) {
      int length = layout.bodyLength(block, offset, end);
      if (length < 0 || length > end - offset - layout.headerLength) {
        break;
      }
      offset += layout.headerLength + length;
    }
    return offset;
  }

  private int findNext(byte[] block, int from, int end) {
    int limit = Math.min(end - Long.BYTES, from + SEARCH_LIMIT);
    for (int offset = from; offset < limit; offset++) {
      if (RecordLayouts.mayStartRecord(block, offset)
          && isChain(layout, block, offset, end, false)) {
        return offset;
      }
    }
    return -1;
  }

  private static @Nullable RecordLayout layoutAt(byte[] block, int offset, int end) {
    for (RecordLayout layout : RecordLayouts.ALL) {
      if (isChain(layout, block, offset, end, offset <= Integer.BYTES)
          && layout.isLikely(block, offset, end)) {
        return layout;
      }
    }
    return null;
  }

  /** At the start of a stream, one record that ends exactly with the block is a chain too. */
  private static boolean isChain(
      RecordLayout layout, byte[] block, int start, int end, boolean atStart) {
    int offset = start;
    for (int whole = 0; whole < CONVINCING_CHAIN; whole++) {
      if (offset + layout.headerLength > end) {
        return whole >= 2 || (whole == 1 && atStart && offset == end);
      }
      int length = layout.bodyLength(block, offset, end);
      if (length < 0) {
        return false;
      }
      offset += layout.headerLength + length;
      if (offset > end) {
        return whole >= 2;
      }
    }
    return true;
  }
}
