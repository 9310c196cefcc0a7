package io.spillpack.spark.internal.memory;

import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.memory.MemoryManager;
import org.apache.spark.memory.MemoryMode;

/** Tells how much more memory a task could have without making any of its operators spill. */
public final class FreeMemory {
  private FreeMemory() {}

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
