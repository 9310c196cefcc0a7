package io.spillpack.spark.internal.join;

import io.spillpack.spark.internal.memory.OperatorMemory;
import java.io.IOException;
import org.apache.spark.unsafe.memory.MemoryBlock;
import org.jspecify.annotations.Nullable;

/**
 * How a join spends its task memory. It holds three things.
 *
 * <ul>
 *   <li>The pages of the table.
 *   <li>A reserve on the heap, for file buffers and the key filter. It grows with the table,
 *       because the join needs those buffers just when no more memory is to be had.
 *   <li>A spare amount while batches wait on disk. An aggregation that has taken memory never gives
 *       it back, so without this the later batches might get none.
 * </ul>
 */
final class JoinMemory {
  /** Enough for four batch files with the smallest blocks, two readers and a key filter. */
  static final long LEAST_RESERVE = 64 * 1024;

  private final long mostFileBuffers;
  private final OperatorMemory memory;

  private long pages;
  private long reserve;
  private long addedReserve;

  /** The part of the reserve that another operator has got, and that is in no account. */
  private long lent;

  private long spare;
  private int spareShift = 2;
  private long ceiling = Long.MAX_VALUE;

  JoinMemory(OperatorMemory memory, long mostFileBuffers) {
    this.memory = memory;
    this.mostFileBuffers = mostFileBuffers;
  }

  /** Returns a page of {@code needed} to {@code wanted} bytes, or null if Spark has too little. */
  @Nullable MemoryBlock allocate(long needed, long wanted) {
    releaseSpare();
    long size = pages + wanted;
    long reserveWanted = Math.max(LEAST_RESERVE, Math.min(size / 8, mostFileBuffers + size / 32));
    if (reserveWanted > reserve) {
      reserve += memory.heap().reserveUpTo(reserveWanted - reserve);
    }
    MemoryBlock page = memory.allocatePage(needed, wanted);
    if (page != null) {
      pages += page.size();
    }
    return page;
  }

  /** Returns a page even if Spark refuses it. This is for the few rows that a join cannot lack. */
  MemoryBlock allocateAnyway(long size) {
    MemoryBlock page = allocate(size, size);
    return page != null ? page : OperatorMemory.unaccountedPage(size);
  }

  void free(MemoryBlock page) {
    if (page.pageNumber != MemoryBlock.NO_PAGE_NUMBER) {
      pages -= page.size();
      memory.freePage(page);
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
    return Math.min(4 * reserve, memory.peak() / 2);
  }

  /** Grows the reserve towards its largest, for a pass whose table is empty and will stay so. */
  void enlargeReserve() {
    addedReserve = memory.heap().reserveUpTo(largestReserve() - reserve);
  }

  void restoreReserve() {
    releaseReserve(addedReserve);
    addedReserve = 0;
  }

  /**
   * Gives the reserve to an operator that would fail without it. The buffers of files then lie
   * outside the accounts, as those of Spark's own spills always do. The key filter must be dropped.
   */
  void lendReserve() {
    memory.heap().release(reserve + addedReserve - lent);
    reserve = Math.min(reserve, mostFileBuffers);
    addedReserve = 0;
    lent = reserve;
  }

  /** Gives up all but buffers, once no table is left. Returns how many bytes they may have. */
  long keepOnlyBuffers(long wanted) {
    long affordable = Math.min(wanted, Math.max(reserve, largestReserve()));
    releaseSpare();
    restoreReserve();
    if (affordable < reserve) {
      releaseReserve(reserve - affordable);
      reserve = affordable;
    } else {
      reserve += memory.heap().reserveUpTo(affordable - reserve);
    }
    return reserve();
  }

  /** Lets a thread that waits for memory spill the table, at a point where an input could. */
  void honourRequests() throws IOException {
    memory.honourRequests();
  }

  /** Returns how many more bytes the table may ask for. */
  long room() {
    return ceiling - (memory.pages().getUsed() - spare);
  }

  /**
   * Notes that memory has run out. From now on the table leaves a quarter of what it has to the
   * task's other operators, which would otherwise have to push all of it out to get a page.
   */
  void lowerCeiling() {
    if (ceiling == Long.MAX_VALUE) {
      ceiling = memory.pages().getUsed() / 4 * 3;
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
    spare += memory.pages().reserveUpTo((memory.peak() >> spareShift) - memory.held());
  }

  /** Gives up the spare amount and keeps less from now on, or two consumers would fight over it. */
  void yieldSpare() {
    if (spare > 0) {
      spareShift++;
      releaseSpare();
    }
  }

  /** Gives back all but the pages, which their table frees. */
  void close() {
    releaseSpare();
    restoreReserve();
    releaseReserve(reserve);
    reserve = 0;
  }

  private void releaseReserve(long bytes) {
    long uncharged = Math.min(bytes, lent);
    lent -= uncharged;
    memory.heap().release(bytes - uncharged);
  }

  private void releaseSpare() {
    memory.pages().release(spare);
    spare = 0;
  }
}
