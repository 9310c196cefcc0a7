package io.spillpack.spark.internal.rows;

import java.io.IOException;
import java.util.Arrays;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.memory.MemoryBlock;
import org.jspecify.annotations.Nullable;

/**
 * Rows in pages of Spark's memory, one record after another. A subclass supplies the pages, and
 * gives a meaning to each record's key, mark and extra bytes.
 *
 * <pre>
 * key (8) | row length and mark (4) | extra length (4) | extra | row
 * </pre>
 *
 * <p>A record's address is 40 bits: the number of its page, counted from 1, and its place there in
 * words.
 */
public abstract class RowPages {
  /** The address of no record. */
  public static final long NONE = 0;

  public static final int ADDRESS_BITS = 40;
  public static final int HEADER = 16;

  private static final int ROW_LENGTH = 8;
  private static final int EXTRA_LENGTH = 12;
  private static final int MARKED = Integer.MIN_VALUE;

  private static final int WORD_BITS = 24;

  /** No record starts this far into a page. Only a page that was made for one row is so long. */
  private static final long ADDRESSABLE = (long) Long.BYTES << WORD_BITS;

  private static final long SMALLEST_PAGE = 32 * 1024;
  private static final long LARGEST_PAGE = 32 * 1024 * 1024;

  /** Decides the fate of each record, and may look at it through its address. */
  public interface Sieve {
    boolean keeps(long address) throws IOException;
  }

  private MemoryBlock[] pages = new MemoryBlock[16];
  private long[] ends = new long[16];

  // Each page's own two fields again, so that finding a record waits for one load and not two.
  private @Nullable Object[] bases = new Object[16];
  private long[] starts = new long[16];

  private int lastPage;
  private long capacity;
  private int count;

  /** Returns a page of {@code needed} to {@code wanted} bytes, or null if there is no memory. */
  protected abstract @Nullable MemoryBlock newPage(long needed, long wanted);

  protected abstract void freePage(MemoryBlock page);

  public final int count() {
    return count;
  }

  /** Returns the size of all pages together. */
  public final long capacity() {
    return capacity;
  }

  public final int pageCount() {
    return lastPage;
  }

  /**
   * Adds a record whose extra bytes are still to be written, and returns its address, or {@link
   * #NONE} if there is no memory for it.
   *
   * @param extraLength a whole number of words
   */
  protected final long append(long key, int extraLength, UnsafeRow row, boolean marked) {
    int rowLength = row.getSizeInBytes();
    long length = recordLength(extraLength, rowLength);
    if ((lastPage == 0 || !fits(lastPage, ends[lastPage], length)) && !addPage(length)) {
      return NONE;
    }
    long position = ends[lastPage];
    Object base = bases[lastPage];
    long offset = starts[lastPage] + position;
    Platform.putLong(base, offset, key);
    Platform.putInt(base, offset + ROW_LENGTH, marked ? rowLength | MARKED : rowLength);
    Platform.putInt(base, offset + EXTRA_LENGTH, extraLength);
    RowBytes.copy(row, base, offset + HEADER + extraLength);
    ends[lastPage] = position + length;
    count++;
    return address(lastPage, position);
  }

  public final long first() {
    return firstFrom(1);
  }

  /** Returns the record that is stored next, or {@link #NONE}. */
  public final long after(long address) {
    int page = page(address);
    long position = position(address) + length(address);
    return position < ends[page] ? address(page, position) : firstFrom(page + 1);
  }

  public final long key(long address) {
    return Platform.getLong(base(address), offset(address));
  }

  public final boolean isMarked(long address) {
    return Platform.getInt(base(address), offset(address) + ROW_LENGTH) < 0;
  }

  public final void mark(long address) {
    Object base = base(address);
    long offset = offset(address);
    Platform.putInt(base, offset + ROW_LENGTH, rowLength(base, offset) | MARKED);
  }

  public final long length(long address) {
    Object base = base(address);
    long offset = offset(address);
    return recordLength(Platform.getInt(base, offset + EXTRA_LENGTH), rowLength(base, offset));
  }

  /** Points {@code row} at a record's row, and returns it. */
  public final UnsafeRow point(UnsafeRow row, long address) {
    // The JIT repeats every load after an access through Platform, so these are kept by hand.
    Object base = base(address);
    long offset = offset(address);
    long start = offset + HEADER + Platform.getInt(base, offset + EXTRA_LENGTH);
    row.pointTo(base, start, rowLength(base, offset));
    return row;
  }

  /** Closes the gaps of the records that are not kept, and frees the pages that this empties. */
  public final void retain(Sieve sieve) throws IOException {
    int targetPage = 1;
    long target = 0;
    count = 0;
    // The target never passes the record that is read, since at worst that fits where it is.
    for (long address = first(), next; address != NONE; address = next) {
      next = after(address);
      if (sieve.keeps(address)) {
        long length = length(address);
        while (!fits(targetPage, target, length)) {
          ends[targetPage++] = target;
          target = 0;
        }
        long moved = address(targetPage, target);
        Platform.copyMemory(base(address), offset(address), base(moved), offset(moved), length);
        target += length;
        count++;
      }
    }
    ends[targetPage] = target;
    freeAfter(count == 0 ? 0 : targetPage);
  }

  /** Drops all records, but leaves the bytes of one where they are until this is called again. */
  public final void clear(long pinned) {
    if (pinned != NONE) {
      MemoryBlock kept = pages[page(pinned)];
      setPage(page(pinned), pages[1]);
      setPage(1, kept);
      ends[1] = 0;
    }
    freeAfter(pinned == NONE ? 0 : 1);
    count = 0;
  }

  /** Returns the object that holds a record, for {@link Platform}. */
  protected final @Nullable Object base(long address) {
    return bases[page(address)];
  }

  protected final long extraOffset(long address) {
    return offset(address) + HEADER;
  }

  protected final int extraLength(long address) {
    return Platform.getInt(base(address), offset(address) + EXTRA_LENGTH);
  }

  private boolean addPage(long needed) {
    // Pages grow with the rows, so that a few waste little and many need few pages. With its
    // array's header a page is a power of two, which fills whole regions of the G1 collector.
    long grown = Math.max(SMALLEST_PAGE, Math.min(Long.highestOneBit(capacity / 8), LARGEST_PAGE));
    MemoryBlock page = newPage(needed, Math.max(needed, grown - Platform.LONG_ARRAY_OFFSET));
    if (page == null) {
      return false;
    }
    if (++lastPage == pages.length) {
      pages = Arrays.copyOf(pages, 2 * lastPage);
      ends = Arrays.copyOf(ends, 2 * lastPage);
      bases = Arrays.copyOf(bases, 2 * lastPage);
      starts = Arrays.copyOf(starts, 2 * lastPage);
    }
    setPage(lastPage, page);
    ends[lastPage] = 0;
    capacity += page.size();
    return true;
  }

  private void setPage(int number, MemoryBlock page) {
    pages[number] = page;
    bases[number] = page.getBaseObject();
    starts[number] = page.getBaseOffset();
  }

  private void freeAfter(int page) {
    for (; lastPage > page; lastPage--) {
      capacity -= pages[lastPage].size();
      freePage(pages[lastPage]);
      pages[lastPage] = null;
      bases[lastPage] = null;
    }
  }

  private boolean fits(int page, long position, long length) {
    return position < ADDRESSABLE && position + length <= pages[page].size();
  }

  private long firstFrom(int firstPage) {
    for (int page = firstPage; page <= lastPage; page++) {
      if (ends[page] > 0) {
        return address(page, 0);
      }
    }
    return NONE;
  }

  private static int rowLength(@Nullable Object base, long offset) {
    return Platform.getInt(base, offset + ROW_LENGTH) & ~MARKED;
  }

  private long offset(long address) {
    return starts[page(address)] + position(address);
  }

  private static long recordLength(long extraLength, long rowLength) {
    return (HEADER + extraLength + rowLength + Long.BYTES - 1) & -Long.BYTES;
  }

  private static long address(int page, long position) {
    return ((long) page << WORD_BITS) | (position >>> 3);
  }

  private static int page(long address) {
    return (int) (address >>> WORD_BITS);
  }

  private static long position(long address) {
    return (address & ((1 << WORD_BITS) - 1)) << 3;
  }
}
