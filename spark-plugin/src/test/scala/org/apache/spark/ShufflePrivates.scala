package org.apache.spark

import java.io.ByteArrayInputStream

import org.apache.spark.memory.{MemoryConsumer, MemoryMode, TaskMemoryManager}
import org.apache.spark.sql.catalyst.expressions.UnsafeRow
import org.apache.spark.sql.execution.UnsafeRowSerializer
import org.apache.spark.storage.ShuffleBlockId

/** What the shuffle's suites need and Spark keeps to its own package. */
object ShufflePrivates {

  /** Each map task's checksum of its rows, on a Spark that has them. */
  def rowChecksums(shuffleId: Int): Seq[Any] =
    statuses(shuffleId).flatMap { status =>
      status.getClass.getMethods.find(_.getName == "checksumValue").map(_.invoke(status))
    }

  def statusSizes(shuffleId: Int, partitions: Int): Seq[Seq[Long]] =
    statuses(shuffleId).map(status => (0 until partitions).map(status.getSizeForBlock))

  def forgetMapOutput(shuffleId: Int, mapIndex: Int): Unit =
    tracker.unregisterMapOutput(shuffleId, mapIndex, SparkEnv.get.blockManager.shuffleServerId)

  def unregister(shuffleId: Int): Unit =
    SparkEnv.get.blockManager.master.removeShuffle(shuffleId, blocking = true)

  /** Reads stored bytes as Delta's optimized write does, with no shuffle reader. */
  def deserialize(stored: Array[Byte], fields: Int): Iterator[UnsafeRow] = {
    val stream = SparkEnv.get.serializerManager.wrapStream(ShuffleBlockId(0, 0, 0), new ByteArrayInputStream(stored))
    val records = new UnsafeRowSerializer(fields).newInstance().deserializeStream(stream).asKeyValueIterator
    records.map(_._2.asInstanceOf[UnsafeRow])
  }

  def executionMemory: Long = SparkEnv.get.memoryManager.executionMemoryUsed

  def offHeapExecutionMemory: Long = SparkEnv.get.memoryManager.offHeapExecutionMemoryUsed

  def whileAnotherTaskHasAll[T](body: => T): T = {
    val task = new TaskMemoryManager(SparkEnv.get.memoryManager, Long.MaxValue)
    val holder = new MemoryConsumer(task, MemoryMode.ON_HEAP) {
      override def spill(size: Long, trigger: MemoryConsumer): Long = 0
    }
    holder.acquireMemory(Long.MaxValue / 4)
    try body
    finally holder.freeMemory(holder.getUsed)
  }

  private def tracker = SparkEnv.get.mapOutputTracker.asInstanceOf[MapOutputTrackerMaster]

  private def statuses(shuffleId: Int) = tracker.shuffleStatuses(shuffleId).mapStatuses.toList
}

/** Another operator of a task, which counts how often it is asked to spill, and never does. */
final class Neighbour(task: TaskContext, mode: MemoryMode = MemoryMode.ON_HEAP)
    extends MemoryConsumer(task.taskMemoryManager(), mode) {
  @volatile var timesAsked = 0

  task.addTaskCompletionListener[Unit](_ => release())

  override def spill(size: Long, trigger: MemoryConsumer): Long = {
    if (trigger ne this) timesAsked += 1
    0
  }

  def takeAll(): Long = acquireMemory(Long.MaxValue / 4)

  def release(): Unit = freeMemory(getUsed)
}
