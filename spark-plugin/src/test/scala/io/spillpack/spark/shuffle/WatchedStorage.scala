package io.spillpack.spark.shuffle

import java.io.OutputStream
import java.util.concurrent.ConcurrentLinkedQueue

import org.apache.spark.SparkConf
import org.apache.spark.shuffle.api._
import org.apache.spark.shuffle.api.metadata.MapOutputCommitMessage
import org.apache.spark.shuffle.sort.io.LocalDiskShuffleDataIO

/** A `ShuffleDataIO` plugin over Spark's own. It has streams but no channels, and notes its calls. */
final class WatchedStorage(conf: SparkConf) extends ShuffleDataIO {
  import WatchedStorage._

  private val local = new LocalDiskShuffleDataIO(conf)

  override def driver(): ShuffleDriverComponents = local.driver()

  override def executor(): ShuffleExecutorComponents = new ShuffleExecutorComponents {
    private val components = local.executor()

    override def initializeExecutor(app: String, executor: String, extra: java.util.Map[String, String]): Unit = {
      calls.add("start")
      components.initializeExecutor(app, executor, extra)
    }

    override def createMapOutputWriter(shuffleId: Int, mapId: Long, partitions: Int): ShuffleMapOutputWriter =
      watched(components.createMapOutputWriter(shuffleId, mapId, partitions))
  }
}

object WatchedStorage {
  val Setting: (String, String) = "spark.shuffle.sort.io.plugin.class" -> classOf[WatchedStorage].getName
  val calls = new ConcurrentLinkedQueue[String]

  /** Runs on the map task's thread as it opens a partition's stream. */
  @volatile var onOpen: Int => Unit = (_ => ())

  def during[T](opening: Int => Unit)(body: => T): T = {
    onOpen = opening
    try body
    finally onOpen = _ => ()
  }

  private def watched(output: ShuffleMapOutputWriter) = new ShuffleMapOutputWriter {
    override def getPartitionWriter(partition: Int): ShufflePartitionWriter = new ShufflePartitionWriter {
      private val writer = output.getPartitionWriter(partition)
      calls.add(s"partition $partition")

      override def openStream(): OutputStream = {
        onOpen(partition)
        writer.openStream()
      }

      override def getNumBytesWritten: Long = writer.getNumBytesWritten
    }

    override def commitAllPartitions(checksums: Array[Long]): MapOutputCommitMessage = {
      calls.add("commit")
      output.commitAllPartitions(checksums)
    }

    override def abort(error: Throwable): Unit = {
      calls.add("abort")
      output.abort(error)
    }
  }
}
