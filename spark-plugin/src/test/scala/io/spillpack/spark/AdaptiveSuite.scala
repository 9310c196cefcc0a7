package io.spillpack.spark

import org.scalatest.DoNotDiscover

/**
 * Adaptive execution sizes its tasks by compressed bytes, so a better ratio means fewer and larger
 * ones. This reproduces that, and the mend in docs/spark.md, and prints what each run took.
 */
@DoNotDiscover
class AdaptiveSuite extends SparkSuite {
  private val Rounds = sys.env.get("SPILLPACK_TEST_ROUNDS").fold(1)(_.toInt)
  private val AdvisoryKiB = 2048.0
  private val SmallestKiB = 1024.0

  /** 480 MB of very compressible rows, sorted in 150 MB of execution memory. */
  private val Query =
    """SELECT id, INT(id % 1000) AS number, REPEAT(CONCAT('status-', id % 7, ' '), 40) AS text
      |FROM RANGE(0, 1200000, 1, 2) DISTRIBUTE BY id SORT BY number, id""".stripMargin

  private def sizes(scale: Double) = Seq(
    "spark.testing.memory" -> (250L << 20).toString,
    "spark.testing.reservedMemory" -> "0",
    "spark.sql.shuffle.partitions" -> "64",
    "spark.sql.adaptive.advisoryPartitionSizeInBytes" -> (AdvisoryKiB * 1024 * scale).round.toString,
    "spark.sql.adaptive.coalescePartitions.minPartitionSize" -> (SmallestKiB * 1024 * scale).round.toString)

  private final class Run(label: String, application: Application) {
    private val seconds = {
      application.sql("SELECT 1").collect()
      val start = System.nanoTime()
      application.sql(Query).write.format("noop").mode("overwrite").save()
      (System.nanoTime() - start) / 1e9
    }
    private val cpuSeconds = application.total(_.executorCpuTime) / 1e9
    val shuffled: Long = application.shuffleBytes
    val tasks: Int = application.stages.last.numTasks
    val spilled: Long = application.total(_.memoryBytesSpilled)
    info(
      f"$label: $shuffled bytes shuffled, $tasks tasks, $spilled bytes of rows spilled " +
        f"(${application.spillBytes} on disk), $seconds%.1f s, task CPU $cpuSeconds%.1f s")
  }

  test("a better ratio makes fewer tasks, which spill, until the sizes are scaled by that ratio") {
    for (_ <- 1 to Rounds) {
      val stock = withSpark(sizes(1): _*)(new Run("stock lz4", _))
      val trapped = withSpark(Plugin +: sizes(1): _*)(new Run("Spillpack", _))
      val scale = trapped.shuffled.toDouble / stock.shuffled
      val mended = withSpark(Plugin +: sizes(scale): _*)(new Run(f"sizes times $scale%.3f", _))

      assert(stock.spilled == 0)
      assert(trapped.tasks * 2 <= stock.tasks)
      assert(trapped.spilled > 0)
      assert(mended.tasks >= 0.7 * stock.tasks && mended.tasks <= 1.4 * stock.tasks)
      assert(mended.spilled == 0)
    }
  }

  test("a side that is small only when compressed is not broadcast") {
    val side = "(SELECT id, REPEAT(STRING(id % 7), 400) AS text FROM RANGE(0, 5000, 1, 2))"
    withPlugin() { application =>
      def broadcasts(threshold: Long): Boolean = {
        application.sql(s"SET spark.sql.adaptive.autoBroadcastJoinThreshold=$threshold")
        val join = application.sql(s"SELECT * FROM $side a JOIN $side b USING (id)")
        assert(join.collect().length == 5000)
        join.queryExecution.executedPlan.toString.contains("BroadcastHashJoin")
      }
      assert(!broadcasts(1L << 20))
      assert(application.shuffleBytes < (1L << 20) || codec == "none")
      assert(broadcasts(4L << 20))
    }
  }
}
