package io.spillpack.spark.shuffle

import java.nio.file.Files

import scala.util.Random

import org.apache.spark.FetchFailed
import org.apache.spark.sql.functions.{col, when}
import org.scalatest.DoNotDiscover

import io.spillpack.spark.{Application, DifferentialSuite, RandomTable}

/**
 * Random schemas, counts of partitions, skew and memory: rows and their order equal stock's, also
 * once a map output has been lost. SPILLPACK_TEST_SLICE=k/n runs every nth seed, from the kth.
 */
@DoNotDiscover
class ShuffleDifferentialSuite extends ExchangeSuite {
  for (seed <- DifferentialSuite.slice(1L to 44L))
    test(s"seed $seed") {
      val random = new Random(seed * 0x9e3779b97f4a7c15L)
      def oneOf[T](choices: T*) = choices(random.nextInt(choices.size))
      val partitions = oneOf(1, 2, 7, 200, 201, 2500, 20000)
      val hotShare = oneOf(0, 0, 9)
      val forcesSpills = seed % 4 != 0
      val settings = Seq(
        OneTask,
        // After a failed fetch, local mode loses a result that goes through the block manager.
        "spark.task.maxDirectResultSize" -> "100m",
        "spark.sql.shuffle.partitions" -> partitions.toString,
        "spark.sql.adaptive.coalescePartitions.minPartitionSize" -> "64m",
        "spark.io.encryption.enabled" -> oneOf("false", "false", (partitions < 1000).toString),
        "spark.spillpack.block-size" -> oneOf("1k", "16k", "128k", "1m")) ++
        oneOf(Nil, memory(6), memory(12), offHeap(4)) ++
        (if (forcesSpills) Seq(NoBypass, spillEvery(oneOf(37, 400, 1500))) else Nil)

      def shuffled(application: Application) = {
        val table = new RandomTable(seed)
        val rows = application.session.createDataFrame(application.context.range(0, 6000, 1, 3).map(table.row), table.schema)
        rows.repartition(when(col("id") % 10 < hotShare, 0).otherwise(col("id"))).rdd
      }
      val expected = withSpark(settings: _*)(shuffled(_).collect().toList.map(DifferentialSuite.exactly))
      withOurWriter(settings: _*) { application =>
        val rows = shuffled(application)
        assertSameRows(rows.collect().toList.map(DifferentialSuite.exactly), expected)
        assert(application.spillBytes > 0 || !forcesSpills)

        Files.delete(oneOf(application.shuffleFiles: _*))
        assertSameRows(rows.collect().toList.map(DifferentialSuite.exactly), expected)
        assert(application.tasks.exists(_.reason.isInstanceOf[FetchFailed]))
      }
    }
}
