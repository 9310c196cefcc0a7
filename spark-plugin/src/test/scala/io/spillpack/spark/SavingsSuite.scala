package io.spillpack.spark

import scala.jdk.CollectionConverters._

import org.apache.spark.sql.{DataFrame, Row}

import io.spillpack.frame.Compression

/** TPC-H's lineitem joined to its orders, with every column and both sides spilling. */
class SavingsSuite extends SparkSuite {
  import SavingsSuite._

  private val MapTasks = 4
  private val Partitions = 8

  /** Adaptive execution makes one task of all partitions, whatever their compressed sizes. */
  private def settings(recordsInSpill: Int) = Seq(
    spillEvery(recordsInSpill),
    "spark.sql.shuffle.partitions" -> Partitions.toString,
    "spark.sql.adaptive.coalescePartitions.minPartitionSize" -> "64m")

  private def join(scale: Double, application: Application): DataFrame = {
    Tpch.register(application, scale)
    application.sql("SELECT * FROM lineitem JOIN orders ON l_orderkey = o_orderkey")
  }

  /** Once stock's sort has spilled, the lines of an order come in no fixed order. */
  private def byLine(rows: Seq[Row]) = rows.sortBy(row => (row.getLong(0), row.getInt(3)))

  private def measured(application: Application): Run = {
    val rows = byLine(join(0.01, application).collect().toSeq)
    new Run(rows, application.shuffleBytes, application.spillBytes, application.blocksFetched)
  }

  test("by default, shuffle and spill are each at most 0.8 of stock zstd's, with batch fetch") {
    val zstd = withSpark(("spark.io.compression.codec" -> "zstd") +: settings(12000): _*)(measured)
    val ours = withSpark(Plugin +: settings(12000): _*)(measured)
    assertSameRows(ours.rows, zstd.rows)
    info(
      s"shuffle ${ours.shuffled} of ${zstd.shuffled} bytes, spill ${ours.spilled} of ${zstd.spilled}")
    assert(ours.blocksFetched == MapTasks, s"and not ${MapTasks * Partitions}")
    assert(ours.shuffled <= 0.8 * zstd.shuffled)
    assert(ours.spilled > 0)
    assert(ours.spilled <= 0.8 * zstd.spilled)
  }

  private lazy val smallJoin =
    withSpark(settings(1000): _*)(small => byLine(join(0.001, small).collect().toSeq))

  for (name <- Compression.codecNames.asScala.toList :+ "stock") {
    test(s"the answer is stock's under the codec $name") {
      val expected = smallJoin
      withPlugin(("spark.spillpack.codec" -> name) +: settings(1000): _*) { application =>
        assertSameRows(byLine(application.collectKeepingSpills(join(0.001, application).rdd)), expected)
        assertWrittenBy(name, application.shuffleFiles)
        assertWrittenBy(name, application.spillFiles)
      }
    }
  }
}

object SavingsSuite {
  private final class Run(
      val rows: Seq[Row],
      val shuffled: Long,
      val spilled: Long,
      val blocksFetched: Long)
}
