package io.spillpack.spark.internal.join;

import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ToLongBiFunction;
import org.apache.spark.memory.MemoryConsumer;
import org.apache.spark.memory.TaskMemoryManager;
import org.apache.spark.unsafe.memory.MemoryBlock;
import org.jspecify.annotations.Nullable;

/**
 * A join's account with Spark's task memory manager. It holds three things.
 *
 * <ul>
 *   <li>The pages of the table.
 *   <li>A reserve for file buffers. It grows with the table, because the join needs those buffers
 *       just when no more memory is to be had.
 *   <li>A spare amount while batches wait on disk. An aggregation that has taken memory never gives
 *       it back, so without this the later batches might get none.
 * </ul>
 *
 * <p>Only the thread that holds the join's lock may change it.
 */
final class JoinMemory extends MemoryConsumer {
  /** Enough for four batch files with the smallest blocks, two readers and a key filter. */
  static final long LEAST_RESERVE = 64 * 1024;

  private final long mostFileBuffers;
  private final ToLongBiFunction<Long, MemoryConsumer> spiller;

  // Atomic because Spark reads it from whichever thread wants memory.
  private final AtomicLong held = new AtomicLong();

  private volatile boolean acquiring;
  private long pages;
  private long reserve;
  private long addedReserve;
  private long spare;
  private int spareShift = 2;
  private long ceiling = Long.MAX_VALUE;
  private long peak;

  /**
   * Opens an account, which holds nothing yet.
   *
   * @param spiller answers another consumer's call for a number of bytes with those that it freed
   */
  JoinMemory(
      TaskMemoryManager manager,
      long mostFileBuffers,
      ToLongBiFunction<Long, MemoryConsumer> spiller) {
    super(manager, manager.getTungstenMemoryMode());
    this.mostFileBuffers = mostFileBuffers;
    this.spiller = spiller;
  }

  /** The inherited counter is not used, since its type differs between versions of Spark. */
  @Override
  public long getUsed() {
    return held.get();
  }

  /** While the join itself asks for memory it is in mid-step, and deals with a refusal later. */
  @Override
  public long spill(long size, MemoryConsumer trigger) {
    return acquiring || trigger == this ? 0 : spiller.applyAsLong(size, trigger);
  }

  /** Returns a page of {@code needed} to {@code wanted} bytes, or null if Spark has too little. */
  @Nullable MemoryBlock allocate(long needed, long wanted) {
    releaseSpare();
    long size = pages + wanted;
    long reserveWanted = Math.max(LEAST_RESERVE, Math.min(size / 8, mostFileBuffers + size / 32));
    if (reserveWanted > reserve) {
      reserve += acquire(reserveWanted - reserve);
    }
    MemoryBlock page;
    acquiring = true;
    try {
      page = taskMemoryManager.allocatePage(wanted, this);
    } finally {
      acquiring = false;
    }
    if (page == null) {
      return null;
    }
    pages += page.size();
    count(page.size());
    if (page.size() < needed) {
      free(page);
      return null;
    }
    return page;
  }

  /** Returns a page even if Spark refuses it. This is for the few rows that a join cannot lack. */
  MemoryBlock allocateAnyway(long size) {
    MemoryBlock page = allocate(size, size);
    return page != null ? page : MemoryBlock.fromLongArray(new long[(int) (size / Long.BYTES)]);
  }

  void free(MemoryBlock page) {
    if (page.pageNumber != MemoryBlock.NO_PAGE_NUMBER) {
      pages -= page.size();
      count(-page.size());
      taskMemoryManager.freePage(page, this);
    }
  }

  /** Returns how many bytes the buffers of files and the key filter may have together. */
  long reserve() {
    return Math.max(reserve + addedReserve, LEAST_RESERVE);
  }

  /**
   * The reserve cannot be spilled, so at its largest it leaves half the peak to other operators.
   */
  long largestReserve() {
    return Math.min(4 * reserve, peak / 2);
  }

  /** Grows the reserve towards its largest, for a pass whose table is empty and will stay so. */
  void enlargeReserve() {
    addedReserve = acquire(Math.max(0, largestReserve() - reserve));
  }

  void restoreReserve() {
    release(addedReserve);
    addedReserve = 0;
  }

  /** Returns how many more bytes the table may ask for. */
  long room() {
    return ceiling - (getUsed() - spare);
  }

  /**
   * Notes that memory has run out. From now on the table leaves a quarter of what it has to the
   * task's other operators, which would otherwise have to push all of it out to get a page.
   */
  void lowerCeiling() {
    if (ceiling == Long.MAX_VALUE) {
      ceiling = getUsed() / 4 * 3;
    }
  }

  /** Lets a new table find out for itself how much memory there is. */
  void liftCeiling() {
    ceiling = Long.MAX_VALUE;
  }

  /**
   * Holds on to a share of the peak, at first a quarter, for the batches that are still to come.
   */
  void keepSpare() {
    long wanted = (peak >> spareShift) - getUsed();
    if (wanted > 0) {
      spare += acquire(wanted);
    }
  }

  /** Gives up the spare amount and keeps less from now on, or two consumers would fight over it. */
  void yieldSpare() {
    if (spare > 0) {
      spareShift++;
      releaseSpare();
    }
  }

  /** Returns whether another consumer has too little to make room by spilling what it holds. */
  boolean isStarving(MemoryConsumer other) {
    return other.getUsed() < Math.max(taskMemoryManager.pageSizeBytes(), getUsed() / 8);
  }

  long peak() {
    return peak;
  }

  /** Gives back all but the pages, which their table frees. */
  void close() {
    releaseSpare();
    restoreReserve();
    release(reserve);
    reserve = 0;
  }

  private void releaseSpare() {
    release(spare);
    spare = 0;
  }

  private long acquire(long size) {
    acquiring = true;
    try {
      long granted = taskMemoryManager.acquireExecutionMemory(size, this);
      count(granted);
      return granted;
    } finally {
      acquiring = false;
    }
  }

  private void release(long size) {
    if (size > 0) {
      count(-size);
      taskMemoryManager.releaseExecutionMemory(size, this);
    }
  }

  private void count(long change) {
    peak = Math.max(peak, held.addAndGet(change));
  }
}
