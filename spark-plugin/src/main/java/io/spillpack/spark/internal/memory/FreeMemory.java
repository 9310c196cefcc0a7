package io.spillpack.spark.internal.memory;

import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.memory.MemoryManager;
import org.apache.spark.memory.MemoryMode;

/** Tells how much more memory a task could have without making any of its operators spill. */
public final class FreeMemory {
  private FreeMemory() {}

  /**
   * Returns whether the task can have these bytes at nobody's cost. Asking for more than the
   * executor has unused would evict cached blocks, or wait for another task.
   */
  public static boolean isUnused(long bytes, MemoryMode mode, TaskContext task) {
    MemoryManager executor = SparkEnv.get().memoryManager();
    synchronized (executor) {
      long unused =
          mode == MemoryMode.ON_HEAP
              ? executor.maxOnHeapStorageMemory() - executor.onHeapStorageMemoryUsed()
              : executor.maxOffHeapStorageMemory() - executor.offHeapStorageMemoryUsed();
      return unused >= bytes && upTo(bytes, mode, task) == bytes;
    }
  }

  /**
   * Asks the executor's manager, which unlike the task's knows no consumers. It reserves nothing.
   */
  public static long upTo(long bytes, MemoryMode mode, TaskContext task) {
    MemoryManager executor = SparkEnv.get().memoryManager();
    long granted = executor.acquireExecutionMemory(bytes, task.taskAttemptId(), mode);
    if (granted > 0) {
      executor.releaseExecutionMemory(granted, task.taskAttemptId(), mode);
    }
    return granted;
  }
}
