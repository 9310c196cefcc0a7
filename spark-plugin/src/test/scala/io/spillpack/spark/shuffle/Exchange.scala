package io.spillpack.spark.shuffle

import java.nio.charset.StandardCharsets.UTF_8

import org.apache.spark.{HashPartitioner, ShuffleDependency}
import org.apache.spark.rdd.{RDD, ShuffledRDD}
import org.apache.spark.sql.catalyst.expressions.UnsafeRow
import org.apache.spark.sql.catalyst.expressions.codegen.UnsafeRowWriter
import org.apache.spark.sql.execution.UnsafeRowSerializer

import io.spillpack.spark.Application

/**
 * A shuffle of rows as SQL makes one, without a planner, so that a test can act between two rows. A
 * row is its id and a text, and every `longEvery`th text has `longText` bytes.
 */
final case class Exchange(
    rows: Int,
    partitions: Int,
    mapTasks: Int = 1,
    longEvery: Int = Int.MaxValue,
    longText: Int = 0) {

  def partitionOf(id: Long): Int = (id * 7919 % partitions).toInt

  def textOf(id: Long): String =
    if ((id + 1) % longEvery == 0) Iterator.from(0).flatMap(word => s"$id-$word ").take(longText).mkString
    else s"${Exchange.Marker} ${java.lang.Long.toHexString(id * 0x9e3779b97f4a7c15L)}"

  /** The ids in the order in which the reduce tasks must give them. */
  def expected: Seq[Long] = (0L until rows.toLong).sortBy(partitionOf)

  /** Calls `before` on the map side ahead of each row. All rows are one object, as in SQL. */
  def in(application: Application, before: Long => Unit = _ => ()): RDD[(Int, UnsafeRow)] = {
    val records = application.context.range(0, rows.toLong, 1, mapTasks).mapPartitions { ids =>
      val writer = new UnsafeRowWriter(Exchange.Fields)
      ids.map { id =>
        before(id)
        writer.reset()
        writer.write(0, id)
        writer.write(1, textOf(id).getBytes(UTF_8))
        (partitionOf(id), writer.getRow)
      }
    }
    new ShuffledRDD[Int, UnsafeRow, UnsafeRow](records, new HashPartitioner(partitions))
      .setSerializer(new UnsafeRowSerializer(Exchange.Fields))
  }

  /** Reads all partitions in one task, and returns the id of each row that is whole, or else -1. */
  def read(shuffled: RDD[(Int, UnsafeRow)]): Seq[Long] =
    shuffled.map(record => checkedId(record._2)).coalesce(1).collect().toSeq

  def checkedId(row: UnsafeRow): Long = if (row.getString(1) == textOf(row.getLong(0))) row.getLong(0) else -1
}

object Exchange {
  val Fields = 2
  val Marker = "a secret"

  def shuffleId(shuffled: RDD[_]): Int =
    shuffled.dependencies.head.asInstanceOf[ShuffleDependency[_, _, _]].shuffleId
}
