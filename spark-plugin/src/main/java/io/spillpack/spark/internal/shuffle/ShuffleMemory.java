package io.spillpack.spark.internal.shuffle;

import io.spillpack.spark.internal.memory.FreeMemory;
import io.spillpack.spark.internal.memory.OperatorMemory;
import org.apache.spark.TaskContext;
import org.apache.spark.memory.MemoryMode;
import org.apache.spark.unsafe.memory.MemoryBlock;
import org.jspecify.annotations.Nullable;

/**
 * How the writer asks for task memory. Spark's bypass writer takes none, so in its place we take
 * only what is free: the operators below must not spill where they would not on stock.
 */
final class ShuffleMemory {
  private final OperatorMemory memory;
  private final TaskContext task;
  private final boolean mayPushOthersOut;

  ShuffleMemory(OperatorMemory memory, TaskContext task, boolean mayPushOthersOut) {
    this.memory = memory;
    this.task = task;
    this.mayPushOthersOut = mayPushOthersOut;
  }

  boolean hasPagesOnHeap() {
    return memory.pages().getMode() == MemoryMode.ON_HEAP;
  }

  boolean reserveHeap(long bytes) {
    return (mayPushOthersOut || isFree(bytes, MemoryMode.ON_HEAP)) && memory.heap().reserve(bytes);
  }

  /** Reserves memory that the writer can do without. */
  boolean reserveFreeHeap(long bytes) {
    return isFree(bytes, MemoryMode.ON_HEAP) && memory.heap().reserve(bytes);
  }

  void releaseHeap(long bytes) {
    memory.heap().release(bytes);
  }

  /**
   * Returns a page, or null if Spark has none.
   *
   * @param isNeeded whether to go outside Spark's accounts rather than return null
   */
  @Nullable MemoryBlock allocatePage(int bytes, boolean isNeeded) {
    boolean mayAsk = mayPushOthersOut || isFree(bytes, memory.pages().getMode());
    MemoryBlock page = mayAsk ? memory.allocatePage(bytes, bytes) : null;
    return page == null && isNeeded ? OperatorMemory.unaccountedPage(bytes) : page;
  }

  void freePage(MemoryBlock page) {
    memory.freePage(page);
  }

  private boolean isFree(long bytes, MemoryMode mode) {
    return FreeMemory.isUnused(bytes, mode, task);
  }
}
