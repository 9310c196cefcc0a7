package io.spillpack.spark

import java.nio.file.Files

import scala.util.Random

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.functions.{expr, lit}

import io.spillpack.spark.Workloads._

/** Forces each kind of spill, reads the spill files, and compares whole results with stock's. */
class SpillSuite extends SparkSuite {

  /** With adaptive execution the tasks, and so the order of rows, follow compressed sizes. */
  private val FixedPlan = "spark.sql.adaptive.enabled" -> "false"

  private def spills(name: String, settings: Setting*)(job: Application => RDD[String]): Unit =
    test(name) {
      val all = FixedPlan +: settings
      val expected = withSpark(all: _*)(job(_).collect().toSeq)
      assert(expected.nonEmpty)
      withPlugin(all: _*) { application =>
        assertSameRows(application.collectKeepingSpills(job(application)), expected)
        assert(application.spillBytes > 0)
        assertWrittenBy(codec, application.spillFiles)
        assert(application.usage("spill.storedBytes") >= Disk.size(application.spillFiles))
        assert(application.usage("shuffle.storedBytes") == Disk.size(application.shuffleFiles))
        assert(application.temporaryFiles.isEmpty)
      }
    }

  test("only as many spills get history as a merge can afford to read") {
    val affordable = 16
    val noise = new Array[Byte](100 * 500)
    new Random(1).nextBytes(noise)
    val oneOfAHundred = lit(noise).substr(expr("1 + pmod(hash(id), 100) * 500"), lit(500))

    withPlugin(SparksSort, spillEvery(500), "spark.spillpack.codec" -> "auto") { application =>
      def linkedFilesAfter(spills: Int): Int = {
        val count = 500L * spills + 1
        val rows = application.session.range(0, count, 1, 1).select(expr("-id AS key"), oneOfAHundred)
        val sorted = rows.sortWithinPartitions("key").queryExecution.toRdd.map(_.getLong(0))
        assertSameRows(application.collectKeepingSpills(sorted), 1 - count to 0L)
        application.spillFiles.count(file => Blocks.methodsIn(Files.readAllBytes(file)).contains("linked"))
      }
      assert(linkedFilesAfter(affordable + 3) == affordable)
      assert(application.spillFiles.size == affordable + 3)
      // Together these need more shares than any JVM has, so each task must give its own back.
      for (tasks <- 2 to 6) assert(linkedFilesAfter(affordable) == tasks * affordable)
    }
  }

  private def query(statement: String)(application: Application) =
    asText(application.sql(statement))

  spills("our sort", SortersSpill)(application => asText(sort(application)))
  spills("Spark's sort", SparksSort, SortersSpill)(application => asText(sort(application)))

  spills("sort-merge join", SortersSpill)(
    query(s"SELECT /*+ MERGE(a) */ * FROM $Events a JOIN $Events b USING (id)"))

  spills(
    "sort-merge join's buffer of equal keys",
    "spark.sql.sortMergeJoinExec.buffer.in.memory.threshold" -> "100",
    "spark.sql.sortMergeJoinExec.buffer.spill.threshold" -> "1000")(
    query(s"SELECT /*+ MERGE(a) */ * FROM RANGE(2) a JOIN $Events b ON a.id = b.side"))

  spills("hash aggregation", "spark.sql.TungstenAggregate.testFallbackStartsAt" -> "1, 500")(
    query(s"SELECT name, day, SUM(price), MAX(account) FROM $Events GROUP BY name, day"))

  spills(
    "window",
    "spark.sql.windowExec.buffer.in.memory.threshold" -> "100",
    "spark.sql.windowExec.buffer.spill.threshold" -> "1000")(
    query(s"""SELECT *, SUM(price) OVER (PARTITION BY side ORDER BY id),
             |  MAX(account) OVER (PARTITION BY side ORDER BY id ROWS 3 PRECEDING)
             |FROM $Events""".stripMargin))

  for ((serializer, settings) <- Seq(
      "Java" -> Seq(SortersSpill),
      "Kryo" -> Seq(SortersSpill, Kryo))) {
    spills(s"RDD aggregation with $serializer serialization", settings: _*)(rddGrouping)
    spills(s"RDD sort with $serializer serialization", settings: _*)(rddSort)
  }

  test("stored bytes and their peak are the spill files' sizes") {
    withPlugin(SortersSpill) { application =>
      val sorted =
        application.sql(s"SELECT /*+ REPARTITION(1) */ * FROM $Events").sortWithinPartitions("name")
      application.collectKeepingSpills(asText(sorted))
      assert(application.spillFiles.size > 1)
      assert(application.usage("spill.storedBytes") == Disk.size(application.spillFiles))
      assert(application.usage("spill.peakDiskBytes") == Disk.size(application.spillFiles))
    }
  }

  test("spill.codec and shuffle.codec act apart") {
    for ((spill, shuffle) <- Seq("lz4" -> "zstd", "stock" -> "lz4", "none" -> "stock")) {
      val codecs =
        Seq("spark.spillpack.spill.codec" -> spill, "spark.spillpack.shuffle.codec" -> shuffle)
      withPlugin(SortersSpill +: codecs: _*) { application =>
        assert(application.collectKeepingSpills(asText(sort(application))).size == Rows)
        assert(application.collectKeepingSpills(rddSort(application)).size == Rows)
        assertWrittenBy(spill, application.spillFiles)
        assertWrittenBy(shuffle, application.shuffleFiles)
      }
    }
  }

  test("the codec class alone is enough") {
    val expected = withSpark(SortersSpill, FixedPlan)(stock => asText(sort(stock)).collect().toSeq)
    withSpark(CodecAlone, SortersSpill, FixedPlan, "spark.spillpack.codec" -> codec) {
      application =>
        assertSameRows(application.collectKeepingSpills(asText(sort(application))), expected)
        assertWrittenBy(codec, application.spillFiles)
        assertWrittenBy(codec, application.shuffleFiles)
    }
  }

  test("I/O encryption changes neither the answers nor what counts as shuffle and as spill") {
    def everyWriter(application: Application): Seq[String] = {
      val serializedWriter =
        asText(application.sql(s"SELECT /*+ REPARTITION(9, id) */ * FROM $Events"))
      Seq(
        asText(sort(application)),
        serializedWriter,
        rddGrouping(application),
        rddSort(application),
        rddReduction(application).map(_.toString)).flatMap(_.collect().toSeq)
    }
    def counted(application: Application) =
      Seq("shuffle.rawBytes", "spill.rawBytes", "spill.peakDiskBytes").map(application.usage)

    val settings = Seq(SortersSpill, FixedPlan, "spark.shuffle.sort.bypassMergeThreshold" -> "8")
    val expected = withSpark(Encryption +: settings: _*)(everyWriter)
    val inTheClear = withPlugin(settings: _*) { application =>
      everyWriter(application)
      counted(application)
    }
    withPlugin(Encryption +: settings: _*) { application =>
      assertSameRows(everyWriter(application), expected)
      assert(application.spillBytes > 0)
      assert(counted(application) == inTheClear)
    }
  }
}
