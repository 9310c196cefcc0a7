package io.spillpack.spark

import java.nio.file.Files

import io.spillpack.spark.SizedJob.trips

/** What the other codec would have written, held against a run in which it did. */
class EstimateSuite extends SparkSuite {
  private val Kinds = Seq("shuffle", "spill")
  private val Common = Seq(spillEvery(20000), "spark.sql.adaptive.enabled" -> "false")

  /** The bytes that a sort leaves in its shuffle files and in its spills. */
  private def sort(application: Application): Seq[Seq[Byte]] = {
    val query = s"SELECT * FROM ${trips(200000)} DISTRIBUTE BY id SORT BY stop, id"
    application.collectKeepingSpills(application.sql(query).queryExecution.toRdd.map(_.getLong(0)))
    Seq(application.shuffleFiles, application.spillFiles).map { files =>
      assert(files.nonEmpty)
      files.map(Files.readAllBytes).sortBy(java.util.Arrays.hashCode(_: Array[Byte])).toArray.flatten.toSeq
    }
  }

  private def assertNear(estimates: Seq[Long], files: Seq[Seq[Byte]]) =
    for ((estimate, bytes) <- estimates.zip(files.map(_.size)))
      assert((estimate - bytes).abs <= 0.15 * bytes, s"$estimate for $bytes")

  for (theirs <- Seq("lz4", "zstd")) {
    val settings = Common :+ ("spark.io.compression.codec" -> theirs)
    def run(more: Setting*)(figure: String) =
      withSpark(Plugin +: (settings ++ more): _*) { application =>
        (sort(application), Kinds.map(kind => application.usage(s"$kind.$figure")))
      }

    test(s"a dry run writes the files of stock $theirs, and each run estimates the other") {
      val stock = withSpark(settings: _*)(sort)
      val (ours, stockEstimates) = run()("stockBytes")
      val (dry, ourEstimates) = run("spark.spillpack.dry-run" -> "true")("dryRunBytes")
      assertSameRows(dry.flatten, stock.flatten)
      assertNear(stockEstimates, stock)
      assertNear(ourEstimates, ours)
    }
  }

  test("a dry run on lz4 estimates what plain zstd writes") {
    val zstd = withSpark(Common :+ ("spark.io.compression.codec" -> "zstd"): _*)(sort)
    withSpark(Plugin +: Common :+ ("spark.spillpack.dry-run" -> "true"): _*) { application =>
      sort(application)
      assertNear(Kinds.map(kind => application.usage(s"$kind.dryRunZstdBytes")), zstd)
    }
  }

  test("a dry run leaves Spark's joins alone, and the log says what it would have saved") {
    val log = Log.during {
      withPlugin("spark.spillpack.dry-run" -> "true", "spark.spillpack.codec" -> "auto",
        "spark.spillpack.hash-join" -> "prefer") { application =>
        val join = application.sql(
          s"SELECT /*+ SHUFFLE_HASH(one) */ * FROM ${trips(5000)} one JOIN ${trips(5000)} other USING (id)")
        assert(join.collect().length == 5000)
        assert(join.queryExecution.executedPlan.toString.contains("ShuffledHashJoin"))
        assert(application.usage("shuffle.stockBytes") == application.shuffleBytes)
      }
    }
    assert(log.exists(_.contains("summary: Dry run: Spillpack would have saved an estimated")))
    assert(log.exists(_.matches(".* wrote. Plain zstd would have saved an estimated [1-9][0-9]%.* started with a dry run.*")))
  }
}
