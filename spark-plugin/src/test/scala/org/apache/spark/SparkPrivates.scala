package org.apache.spark

import scala.jdk.CollectionConverters._
import scala.reflect.ClassTag

import org.apache.spark.io.CompressionCodec
import org.apache.spark.memory.MemoryMode
import org.apache.spark.rdd.RDD

/** The few things that the suites need and Spark keeps to its own package. */
object SparkPrivates {
  def awaitListeners(context: SparkContext): Unit = context.listenerBus.waitUntilEmpty(120000)

  def readCheckpoint[T: ClassTag](context: SparkContext, path: String): RDD[T] =
    context.checkpointFile[T](path)

  def codec(name: String): CompressionCodec = CompressionCodec.createCodec(new SparkConf(false), name)

  /** Moves all blocks that can be moved from memory to disk, as Spark does when tasks need room. */
  def evictBlocks(): Long = {
    val store = SparkEnv.get.blockManager.memoryStore
    Iterator.continually(store.evictBlocksToFreeSpace(None, 1, MemoryMode.ON_HEAP)).takeWhile(_ > 0).sum
  }

  /** Runs the map side of a shuffle, and returns each partition's size as the planner sees it. */
  def plannedSizes[K, V, C](context: SparkContext, shuffle: ShuffleDependency[K, V, C]): Seq[Long] =
    context.submitMapStage(shuffle).get().bytesByPartitionId.toSeq

  /** The gauges of one source of this JVM's metrics system. */
  def gauges(source: String): Map[String, Number] =
    SparkEnv.get.metricsSystem
      .getSourcesByName(source)
      .flatMap(_.metricRegistry.getGauges.asScala)
      .map { case (name, gauge) => name -> gauge.getValue.asInstanceOf[Number] }
      .toMap
}
