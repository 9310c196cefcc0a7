package org.apache.spark

import org.apache.spark.memory.{MemoryConsumer, MemoryMode}
import org.apache.spark.rdd.RDD

/** What the hash join's suites need and Spark keeps to its own package. */
object JoinInternals {
  @volatile private var holdingTask: TaskContext = _

  def determinism(rows: RDD[_]): String = rows.outputDeterministicLevel.toString

  def heapOfTasks(): Long = SparkEnv.get.memoryManager.onHeapExecutionMemoryUsed

  /** Takes memory from the current task until it ends, unless that has been done already. */
  def holdMemoryOnce(bytes: Long): Unit = {
    val task = TaskContext.get()
    if (task ne holdingTask) {
      holdingTask = task
      val holder = new MemoryConsumer(task.taskMemoryManager(), MemoryMode.ON_HEAP) {
        override def spill(size: Long, trigger: MemoryConsumer): Long = 0
      }
      val held = holder.acquireMemory(bytes)
      task.addTaskCompletionListener[Unit](_ => holder.freeMemory(held))
    }
  }
}
