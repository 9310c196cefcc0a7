package io.spillpack.spark

import java.nio.charset.StandardCharsets.UTF_8
import java.util.zip.ZipFile

import scala.jdk.CollectionConverters._

import org.apache.spark.sql.{DataFrame, Row}
import org.scalatest.DoNotDiscover

import io.spillpack.spark.internal.usage.Figures

/**
 * TPC-H, TPC-DS and random schemas with spills forced: whole results equal stock's.
 *
 * SPILLPACK_TEST_QUERIES names Spark SQL's test jar, which has the queries in Spark's dialect.
 * SPILLPACK_TEST_SLICE=k/n runs every nth query and seed, from the kth.
 */
@DoNotDiscover
class DifferentialSuite extends SparkSuite {
  import DifferentialSuite._

  /**
   * One plan and one task at a time, so that ties and floating-point sums come out alike in both
   * runs. Of rows that tie before a LIMIT, Spark puts first the one whose task ends first.
   */
  private val Settings = Seq(
    "spark.master" -> "local[1]",
    "spark.cleaner.referenceTracking" -> "true",
    "spark.sql.adaptive.enabled" -> "false",
    "spark.sql.shuffle.partitions" -> "2",
    "spark.sql.ansi.enabled" -> "false",
    "spark.sql.windowExec.buffer.in.memory.threshold" -> "200",
    "spark.sql.windowExec.buffer.spill.threshold" -> "1000",
    "spark.unsafe.sorter.spill.read.ahead.enabled" -> "false")

  private def standard(benchmark: String, count: Int): Seq[(String, Application => DataFrame)] =
    queries(benchmark, count).map { case (name, text) => name -> ((_: Application).sql(text)) }

  private def compare(all: Seq[(String, Application => DataFrame)], spills: Setting)(
      prepare: Application => Any) = {
    val jobs = slice(all)
    def run(application: Application) = {
      prepare(application)
      jobs.map { case (_, job) => job(application).collect().toList.map(exactly) }
    }
    // Our sort is always stable. Spark's is only in memory, and only if it compares.
    val expected = withSpark(("spark.sql.sort.enableRadixSort" -> "false") +: Settings: _*)(run)
    withPlugin(spills +: Settings: _*) { application =>
      for (((name, _), (found, rows)) <- jobs.zip(run(application).zip(expected)))
        withClue(s"$name: ")(assertSameRows(found, rows))
      assert(application.usage("sort.runs") > 0)
      assert(expected.exists(_.nonEmpty))
      info(
        s"${jobs.size} queries, ${expected.count(_.nonEmpty)} with rows; " +
          s"${Figures.bytes(application.usage("shuffle.rawBytes"))} shuffled, " +
          s"${Figures.bytes(application.usage("spill.rawBytes"))} spilled")
    }
  }

  test("TPC-H") {
    compare(standard("tpch", 22), spillEvery(3000))(Tpch.register(_, 0.01))
  }

  test("TPC-DS") {
    if (!Tpcds.exists) withSpark()(Tpcds.create)
    compare(standard("tpcds", 103), spillEvery(10000))(Tpcds.register)
  }

  test("random schemas") {
    val joins = (1L to 66L).map(seed => s"seed $seed" -> (randomJoin(seed) _))
    compare(joins, spillEvery(500))(_ => ())
  }
}

object DifferentialSuite {
  def slice[T](all: Seq[T]): Seq[T] = {
    val numbers = sys.env.getOrElse("SPILLPACK_TEST_SLICE", "1/1").split('/').map(_.toInt)
    all.zipWithIndex.collect { case (one, index) if index % numbers(1) == numbers(0) - 1 => one }
  }

  /** The name and the text of each query of a benchmark. */
  def queries(benchmark: String, count: Int): Seq[(String, String)] = {
    val jar = new ZipFile(sys.env("SPILLPACK_TEST_QUERIES"))
    try {
      val files = jar.entries.asScala.filter(_.getName.matches(s"$benchmark/q.*\\.sql")).toList
      assert(files.size == count)
      files.sortBy(_.getName).map { file =>
        file.getName -> new String(jar.getInputStream(file).readAllBytes(), UTF_8)
      }
    } finally jar.close()
  }

  private def randomJoin(seed: Long)(application: Application): DataFrame = {
    val table = new RandomTable(seed)
    val rows = application.context.range(0, 2000, 1, 2).map(table.row)
    val left = application.session.createDataFrame(rows, table.schema)
    left.join(application.session.range(2000).toDF("id"), "id")
  }

  /** A value in a form that is equal only to the very same value, for NaN and -0.0 too. */
  def exactly(value: Any): Any = value match {
    case row: Row => row.toSeq.map(exactly)
    case bytes: Array[Byte] => bytes.toList
    case number: Double => java.lang.Double.doubleToRawLongBits(number)
    case number: Float => java.lang.Float.floatToRawIntBits(number)
    case entries: collection.Map[_, _] => entries.toList.map(entry => (entry._1, exactly(entry._2)))
    case elements: collection.Seq[_] => elements.map(exactly)
    case other => other
  }
}
