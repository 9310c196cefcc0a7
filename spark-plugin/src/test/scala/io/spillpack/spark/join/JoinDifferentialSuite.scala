package io.spillpack.spark.join

import scala.jdk.CollectionConverters._
import scala.util.Try

import io.trino.tpch.TpchTable
import org.apache.spark.sql.{DataFrame, Row}
import org.apache.spark.sql.catalyst.expressions.RowOrdering
import org.scalatest.DoNotDiscover

import io.spillpack.spark.{Application, RandomTable, Tpcds, Tpch}
import io.spillpack.spark.DifferentialSuite.{exactly, queries, slice}

/**
 * The differential run under `prefer`, with ample memory and with very little, and with adaptive
 * execution. It takes the same variables as `DifferentialSuite`.
 *
 * The join changes the order of rows, and with it the ties at a LIMIT and the last bits of a
 * floating-point sum. So a query's final LIMIT is dropped, and its doubles are compared as floats.
 */
@DoNotDiscover
class JoinDifferentialSuite extends JoinSuite {
  import JoinDifferentialSuite._

  private type Job = (String, Application => DataFrame)

  private val Common = Seq(
    "spark.cleaner.referenceTracking" -> "true",
    Adaptive -> "true",
    "spark.sql.ansi.enabled" -> "false",
    "spark.sql.shuffle.partitions" -> "1",
    "spark.sql.codegen.aggregate.fastHashMap.capacityBit" -> "10")

  private val Ample = memory(256 * 1024) ++ Common

  /**
   * Names every query that fails or differs, since a whole run is long. Half of the queries must run
   * the join, and in little memory a share of those must spill and have rows.
   */
  private def compare(all: Seq[Job], littleKibibytes: Int, spillingPercent: Int, value: Any => Any)(
      prepare: Application => Any) = {
    val jobs = slice(all)
    def run(chosen: Seq[Job], wanted: DataFrame => Boolean)(
        application: Application): Seq[(String, Try[Answer])] = {
      prepare(application)
      for ((name, job) <- chosen; query = job(application) if wanted(query))
        yield name -> Try {
          val ran = new Ran(query, row => exactly(Row.fromSeq(row.toSeq.map(value))).toString)
          Answer(ran.rows.sorted, ran.hybrids.nonEmpty, ran.spilled)
        }
    }
    // A merge join that stays would fail on a row that is nearly as large as this memory.
    val scarce = memory(littleKibibytes) ++ Common
    val tried = withPlugin(scarce :+ Prefer: _*) {
      run(jobs, _.queryExecution.executedPlan.toString.contains("HybridHashJoin"))
    }
    // Spark's own operators may lack memory too. That is no fault if the query also fails on stock.
    val starved = tried.filter(lacksMemory).map(_._1)
    val excused = withSpark(scarce: _*)(run(jobs.filter(job => starved.contains(job._1)), _ => true))
      .filter(lacksMemory).map(_._1)
    if (excused.nonEmpty) info(s"too large for this memory on stock too: ${excused.mkString(", ")}")
    val little = tried.filterNot(result => excused.contains(result._1))
    val ample = withPlugin(Ample :+ Prefer: _*)(run(jobs, _ => true))
    val expected = withSpark(Ample: _*)(run(jobs, _ => true)).toMap

    val faults = for {
      (amount, results) <- Seq("little" -> little, "ample" -> ample)
      (name, result) <- results
      fault <- result.map(found => assertSameRows(found.rows, expected(name).get.rows)).failed.toOption
    } yield s"$name in $amount memory: ${messages(fault)}"
    val (tight, roomy) = (little.flatMap(_._2.toOption), ample.flatMap(_._2.toOption))
    for (answers <- Seq(tight, roomy))
      info(s"of ${jobs.size} queries, ${answers.count(_.joined)} ran the join, " +
        s"${answers.count(_.spilled)} spilled and ${answers.count(_.rows.nonEmpty)} had rows")
    if (faults.nonEmpty) fail(faults.mkString("\n"))
    assert(Seq(tight, roomy).forall(_.count(_.joined) * 2 >= jobs.size))
    assert(tight.count(answer => answer.spilled && answer.rows.nonEmpty) * 100 >= tight.count(_.joined) * spillingPercent)
    assert(!roomy.exists(_.spilled))
  }

  private def lacksMemory(result: (String, Try[Answer])): Boolean =
    result._2.failed.toOption.exists(messages(_).contains("SparkOutOfMemoryError"))

  private def unlimited(benchmark: String, count: Int): Seq[Job] =
    queries(benchmark, count).map { case (name, text) =>
      name -> ((application: Application) => application.sql(text.replaceAll("(?i)limit\\s+\\d+\\s*$", "")))
    }

  private def rounded(value: Any): Any = value match {
    case number: Double => number.toFloat
    case other => other
  }

  test("random schemas") {
    val joins = (1 to 66).map(seed => s"seed $seed" -> (randomJoin(seed) _))
    compare(joins, 256, spillingPercent = 60, identity)(_ => ())
  }

  test("TPC-H") {
    withDirectory { directory =>
      val tables = withSpark() { application =>
        Tpch.register(application, 0.03)
        for (name <- TpchTable.getTables.asScala.toList.map(_.getTableName)) yield {
          val path = directory.resolve(name).toString
          application.session.table(name).write.parquet(path)
          name -> path
        }
      }
      compare(unlimited("tpch", 22), 512, spillingPercent = 10, rounded) { application =>
        for ((name, path) <- tables) application.session.read.parquet(path).createTempView(name)
      }
    }
  }

  test("TPC-DS") {
    if (!Tpcds.exists) withSpark()(Tpcds.create)
    compare(unlimited("tpcds", 103), 768, spillingPercent = 1, rounded)(Tpcds.register)
  }
}

object JoinDifferentialSuite {
  private final case class Answer(rows: Seq[String], joined: Boolean, spilled: Boolean)

  private val Kinds = Seq("inner", "left", "right", "full", "semi", "anti", "full")

  /** Joins two overlapping parts of a table, on its id and on two columns of any type. */
  private def randomJoin(seed: Int)(application: Application): DataFrame = {
    val table = new RandomTable(seed.toLong)
    def part(first: Long) = application.session.createDataFrame(
      application.context.range(first, first + 2000, 1, 2).map(table.row),
      table.schema)
    val (left, right) = (part(0), part(700))
    val keys = table.schema.filter(field => RowOrdering.isOrderable(field.dataType)).map(_.name).takeRight(2)
    val equal = keys.map(key => if (seed % 2 == 0) left(key) <=> right(key) else left(key) === right(key))
    val joined = left.join(right, equal.foldLeft(left("id") === right("id"))(_ && _), Kinds(seed % Kinds.size))
    // This filter passes every row, but makes the join keep its order.
    if (seed % 3 == 0) joined.where("MONOTONICALLY_INCREASING_ID() >= 0") else joined
  }
}
