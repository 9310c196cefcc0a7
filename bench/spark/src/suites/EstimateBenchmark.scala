package io.spillpack.spark

import java.io.{File, FilterOutputStream, OutputStream}
import java.lang.management.ManagementFactory
import java.nio.file.Files
import java.util.Locale
import java.util.concurrent.atomic.AtomicLong

import scala.jdk.CollectionConverters._

import org.apache.spark.SparkConf
import org.apache.spark.io.LZ4CompressionCodec
import org.apache.spark.sql.DataFrame
import org.apache.spark.sql.functions.{col, hash}
import org.scalatest.DoNotDiscover

/**
 * How far the estimates are from real runs, and what sampling costs.
 *
 * `bench/run spark-estimates` runs it, on its own tables and on the CSV files in the directory
 * SPILLPACK_TEST_TABLES. It leaves a Markdown table there, in estimates.md.
 */
@DoNotDiscover
class EstimateBenchmark extends SparkSuite {
  private val Partitions = Seq(8, 200, 1000, 4000)
  private lazy val CsvTables = new File(sys.env("SPILLPACK_TEST_TABLES"))
  private val NotAdaptive = "spark.sql.adaptive.enabled" -> "false"

  private val Method =
    """Each table is shuffled into 8, 200, 1,000 and 4,000 partitions, and each figure is the worst error of the four. The last column
      |is the CPU that sampling with lz4 adds to the map stage. TPC-H is at scale factor 0.1, and TPC-DS at 0.01. `flights` and `weather`
      |come from Hadley Wickham's R package nycflights13.
      |""".stripMargin

  private def writeTables(application: Application, directory: File): Unit = {
    def write(name: String, rows: DataFrame) = rows.coalesce(2).write.parquet(s"$directory/$name")
    Tpch.register(application, 0.1)
    for (name <- Seq("lineitem", "orders", "partsupp")) write(s"TPC-H $name", application.session.table(name))
    if (!Tpcds.exists) Tpcds.create(application)
    Tpcds.register(application)
    for (name <- Seq("store_sales", "catalog_sales", "date_dim")) write(s"TPC-DS $name", application.session.table(name))
    for (file <- CsvTables.listFiles if file.getName.endsWith(".csv")) {
      val reader = application.session.read.option("header", true).option("inferSchema", true)
      write(file.getName.stripSuffix(".csv"), reader.option("nullValue", "NA").csv(file.getPath))
    }
  }

  /** For each table and number of partitions, how much `figure` grows with one shuffle. */
  private def measure(tables: Seq[File], settings: Setting*)(figures: (Application => Long)*): Seq[Seq[Long]] =
    withSpark(NotAdaptive +: settings: _*) { application =>
      for (table <- tables; partitions <- Partitions) yield {
        val rows = application.session.read.parquet(table.getPath)
        val shuffle = rows.repartition(partitions, hash(rows.columns.toList.map(col): _*))
        val dependency = shuffle.queryExecution.executedPlan.collectFirst {
          case exchange: org.apache.spark.sql.execution.exchange.ShuffleExchangeExec => exchange.shuffleDependency
        }
        val before = figures.map(_(application))
        org.apache.spark.SparkPrivates.plannedSizes(application.context, dependency.get)
        figures.zip(before).map { case (figure, start) => figure(application) - start }
      }
    }

  /** For each table, the percentage that lies farthest from zero at any number of partitions. */
  private def worst(percents: Seq[Double]): Seq[String] =
    percents.grouped(Partitions.size).map(row => "%+.1f%%".formatLocal(Locale.ROOT, row.maxBy(_.abs))).toList

  private def errors(estimates: Seq[Long], truths: Seq[Long]) =
    estimates.zip(truths).map { case (estimate, truth) => 100.0 * (estimate - truth) / truth }

  test("estimates against real runs") {
    withDirectory { directory =>
      withSpark()(writeTables(_, directory.toFile))
      val tables = directory.toFile.listFiles.toList.sortBy(_.getName)
      val stored = (application: Application) => application.shuffleBytes
      def under(theirs: String) = "spark.io.compression.codec" -> theirs
      val dryRuns = Seq("lz4", "zstd").map { theirs =>
        theirs -> measure(tables, Plugin, under(theirs), "spark.spillpack.dry-run" -> "true")(
          stored, _.usage("shuffle.dryRunZstdBytes"), _.usage("shuffle.dryRunBytes"))
      }
      val plainZstd = "zstd, from a dry run on lz4" -> worst(errors(dryRuns.head._2.map(_(1)), dryRuns.last._2.map(_.head)))
      val accuracy = dryRuns.flatMap { case (theirs, dry) =>
        val ours = measure(tables, Plugin, under(theirs))(stored, _.usage("shuffle.stockBytes"))
        assert(ours.zip(dry).forall { case (one, other) => one.head > 0 && other.head > 0 })
        Seq(
          s"$theirs's bytes" -> worst(errors(ours.map(_.last), dry.map(_.head))),
          s"a dry run on $theirs" -> worst(errors(dry.map(_.last), ours.map(_.head))))
      }
      val timed = measure(tables, Plugin, "spark.io.compression.codec" -> classOf[TimedLz4].getName)(
        _.total(_.executorCpuTime), _ => TimedLz4.nanos.get)
      val cost = "added task CPU" -> worst(timed.map(times => 100.0 * times.last / (times.head - times.last)))
      val columns = ("table" -> tables.map(_.getName)) +: accuracy :+ plainZstd :+ cost
      val rule = "---" +: columns.tail.map(_ => "---:")
      val rows = columns.map(_._1) +: rule +: columns.map(_._2).transpose
      Files.write(CsvTables.toPath.resolve("estimates.md"), (Method +: rows.map(_.mkString("| ", " | ", " |"))).asJava)
    }
  }
}

/** Spark's lz4, which adds up the CPU time of its streams in tasks. Only the sampler opens any. */
class TimedLz4(conf: SparkConf) extends LZ4CompressionCodec(conf) {
  override def compressedOutputStream(sink: OutputStream): OutputStream = {
    val threads = ManagementFactory.getThreadMXBean
    val start = threads.getCurrentThreadCpuTime
    new FilterOutputStream(super.compressedOutputStream(sink)) {
      override def write(bytes: Array[Byte], offset: Int, length: Int): Unit = out.write(bytes, offset, length)

      override def close(): Unit = {
        out.close()
        if (org.apache.spark.TaskContext.get() != null)
          TimedLz4.nanos.addAndGet(threads.getCurrentThreadCpuTime - start)
      }
    }
  }
}

object TimedLz4 {
  val nanos = new AtomicLong
}
