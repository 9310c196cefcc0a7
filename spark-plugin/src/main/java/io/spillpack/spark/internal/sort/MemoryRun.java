package io.spillpack.spark.internal.sort;

import io.spillpack.spark.internal.memory.OperatorMemory;
import io.spillpack.spark.internal.rows.RowPages;
import java.io.IOException;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.jspecify.annotations.Nullable;

/** One run in memory. It is filled, sorted and read, and what is unread can move to a file. */
final class MemoryRun implements SortedRows {
  /** A row has an entry, and another in the scratch array while it is sorted. */
  private static final int BYTES_FOR_SORTING = 2 * Entries.BYTES_EACH;

  private static final int LEAST_ROWS_RESERVED = 1024;

  /** Their entries take 4 GiB, in one array. */
  private static final int MOST_ROWS = 1 << 28;

  private final SortKeys keys;
  private final int fields;
  private final OperatorMemory memory;
  private final SortPages pages;
  private final ArrivalOrder arrival;
  private final PackedKeys packed;
  private final Cursor cursor;

  /** How many rows may be added before more is reserved for their entries. */
  private int roomInRows;

  private long reserved;
  private boolean isReadable;

  /** The order of the rows, unless that is the one in which they lie in the pages. */
  private @Nullable Entries entries;

  private int position;

  /** The row before {@link #position}. */
  private long lastAddress = RowPages.NONE;

  /** The rows that were unread when another operator wanted the memory. */
  private @Nullable FileRun rest;

  MemoryRun(SortKeys keys, int fields, OperatorMemory memory) {
    this.keys = keys;
    this.fields = fields;
    this.memory = memory;
    this.pages = new SortPages(memory);
    this.arrival = new ArrivalOrder(keys, pages, fields);
    this.packed = new PackedKeys(keys);
    this.cursor = new Cursor(fields);
  }

  int unreadRows() {
    return pages.count() - position;
  }

  long bytes() {
    return pages.capacity() + reserved;
  }

  /** Returns false if there is no memory for the row. There always is for the first. */
  boolean add(UnsafeRow row, long firstWord) {
    if (pages.count() == roomInRows && !reserveEntries()) {
      return false;
    }
    long address = pages.add(firstWord, row);
    if (address == RowPages.NONE) {
      return false;
    }
    if (arrival.needsSorting()) {
      packed.observe(row);
    } else {
      arrival.observe(row, firstWord, address);
      if (arrival.needsSorting()) {
        packed.observeAll(pages, new UnsafeRow(fields));
      }
    }
    return true;
  }

  /** Ends the filling. */
  void sort(Runnable cancellationCheck) {
    int count = pages.count();
    isReadable = count > 0;
    if (arrival.isSorted()) {
      releaseBeyond(0);
      return;
    }
    entries = new Entries(count, memory.pages().getMode());
    try {
      if (arrival.needsSorting()) {
        new KeySort(keys, pages, entries, fields, cancellationCheck).sort(packed);
      } else {
        arrival.listBackwards(entries);
      }
    } finally {
      entries.freeScratch();
    }
    releaseBeyond((long) Entries.BYTES_EACH * count);
  }

  @Override
  public @Nullable UnsafeRow next() throws IOException {
    UnsafeRow row = cursor.next();
    if (row != null) {
      return row;
    }
    if (pages.pageCount() > 0) {
      free();
    }
    return rest == null ? null : rest.next();
  }

  @Override
  public long firstWord() {
    return rest == null ? cursor.firstWord() : rest.firstWord();
  }

  /**
   * Moves the unread rows to a file, from which they then come. The row that was read last is still
   * in use, so it is left as it is, and its page stays until the next is read.
   */
  void moveRestTo(Runs runs) throws IOException {
    if (isReadable) {
      if (unreadRows() > 0) {
        rest = runs.write(new Cursor(fields), bytes());
      }
      freeAllBut(cursor.address);
    }
  }

  void free() {
    freeAllBut(RowPages.NONE);
  }

  private boolean reserveEntries() {
    int more = Math.max(LEAST_ROWS_RESERVED, roomInRows / 16);
    long bytes = (long) more * BYTES_FOR_SORTING;
    if (roomInRows < MOST_ROWS && memory.pages().reserve(bytes)) {
      reserved += bytes;
    } else if ((long) roomInRows * BYTES_FOR_SORTING >= SortPages.LEAST_BYTES) {
      return false;
    }
    roomInRows += more;
    return true;
  }

  private void freeAllBut(long pinned) {
    if (entries != null) {
      entries.free();
      entries = null;
    }
    releaseBeyond(0);
    pages.clear(pinned);
    position = 0;
    isReadable = false;
  }

  private void releaseBeyond(long kept) {
    memory.pages().release(reserved - Math.min(kept, reserved));
    reserved = Math.min(kept, reserved);
  }

  /** Takes the next unread row from the pages, and points a row of its own at it. */
  private final class Cursor implements SortedRows {
    private final UnsafeRow row;
    private long address = RowPages.NONE;

    Cursor(int fields) {
      this.row = new UnsafeRow(fields);
    }

    @Override
    public @Nullable UnsafeRow next() {
      if (!isReadable || position == pages.count()) {
        return null;
      }
      if (entries == null) {
        address = position == 0 ? pages.first() : pages.after(lastAddress);
      } else {
        if (position % SortPages.TOUCHED_AT_ONCE == 0 && arrival.needsSorting()) {
          int end = Math.min(pages.count(), position + SortPages.TOUCHED_AT_ONCE);
          pages.touch(entries, position, end);
        }
        address = entries.address(position);
      }
      position++;
      lastAddress = address;
      return pages.point(row, address);
    }

    @Override
    public long firstWord() {
      return pages.key(address);
    }
  }
}
