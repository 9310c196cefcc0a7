package io.spillpack.spark.internal.sort;

import io.spillpack.spark.internal.memory.OperatorMemory;
import io.spillpack.spark.internal.rows.RowPages;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.memory.MemoryBlock;
import org.jspecify.annotations.Nullable;

/** The rows of a sort as they arrived. A record's key is its row's first word. */
final class SortPages extends RowPages {
  /** The rows that {@link #touch} is best given. They then still lie in the first cache. */
  static final int TOUCHED_AT_ONCE = 64;

  /** Used even if Spark grants none, or each run would be a handful of rows. */
  static final long LEAST_BYTES = 512 * 1024;

  private static final int CACHE_LINE = 64;
  private static final int MOST_TOUCHED_BYTES = 3 * CACHE_LINE;

  private final OperatorMemory memory;

  /** No record is shorter. */
  private int touchedBytes = MOST_TOUCHED_BYTES;

  /** Keeps the compiler from dropping the reads of {@link #touch}. */
  long touched;

  SortPages(OperatorMemory memory) {
    this.memory = memory;
  }

  /** Returns the address, or {@link #NONE} if there is no memory. There always is for the first. */
  long add(long firstWord, UnsafeRow row) {
    touchedBytes = Math.min(touchedBytes - HEADER, row.getSizeInBytes()) + HEADER;
    return append(firstWord, 0, row, /* marked= */ false);
  }

  /**
   * Brings rows into the cache. In sorted order each lies somewhere else, and a loop that does
   * nothing but read lets the processor wait for many of them at once.
   */
  void touch(Entries entries, int from, int to) {
    // Waiting for a record's own length would stall the reads that come after it.
    long last = touchedBytes - 1L;
    long sum = 0;
    for (int index = from; index < to; index++) {
      long address = entries.address(index);
      Object base = base(address);
      long start = extraOffset(address) - HEADER;
      sum += Platform.getByte(base, start) + Platform.getByte(base, start + last);
      if (last > CACHE_LINE) {
        sum +=
            Platform.getByte(base, start + last / 3) + Platform.getByte(base, start + last / 3 * 2);
      }
    }
    touched = sum;
  }

  @Override
  protected @Nullable MemoryBlock newPage(long needed, long wanted) {
    MemoryBlock page = memory.allocatePage(needed, wanted);
    if (page == null && (count() == 0 || capacity() + wanted <= LEAST_BYTES)) {
      return OperatorMemory.unaccountedPage(wanted);
    }
    return page;
  }

  @Override
  protected void freePage(MemoryBlock page) {
    memory.freePage(page);
  }
}
