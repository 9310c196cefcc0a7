package io.spillpack.spark.join

import java.nio.file.Files

import scala.util.{Failure, Success, Try}

import org.apache.spark.{FetchFailed, JoinInternals, TaskContext}
import org.apache.spark.sql.DataFrame
import org.apache.spark.sql.catalyst.CatalystTypeConverters
import org.apache.spark.sql.functions.udf
import org.scalatest.DoNotDiscover

import io.spillpack.spark.{Application, Disk}

/** Spark's joins keep an order, which the operators above may rely on. Ours claims none. */
@DoNotDiscover
class JoinOrderSuite extends JoinSuite {
  import JoinOrderSuite._

  /** A merge join under a hash join, which passes its order on. */
  private val Ordered = "(SELECT /*+ MERGE(l) */ l.* FROM l JOIN RANGE(6000) n ON l.k = n.id) l"

  /** Each ends in the order of its column k, without a sort of its own. */
  private val Joins = Seq(
    s"SELECT $Columns FROM l JOIN r ON l.k = r.k",
    s"SELECT /*+ SHUFFLE_HASH(r) */ $Columns FROM $Ordered JOIN r ON l.k = r.k")

  private def isInOrder(keys: Iterator[Long]) = keys.sliding(2).forall(pair => pair.head <= pair.last)

  for (adaptive <- Seq("true", "false"))
    test(s"a join stays where its order is used, with adaptive execution $adaptive") {
      withPlugin(memory(32 * 1024) ++ Seq(Prefer, Adaptive -> adaptive): _*) { application =>
        createTables(application)
        def plan(query: String) = application.sql(query).queryExecution.executedPlan.toString
        for ((join, index) <- Joins.zipWithIndex) {
          assert(plan(join).contains("HybridHashJoin"))
          val users = Seq(
            s"SELECT *, COUNT(*) OVER (PARTITION BY k) FROM ($join)",
            s"SELECT /*+ MERGE(j) */ * FROM ($join) j JOIN RANGE(6000) n ON j.k = n.id",
            s"SELECT k, MAX(STRING(pads)) FROM ($join) GROUP BY k",
            s"SELECT * FROM ($join) ORDER BY k LIMIT 10",
            s"SELECT k + 0 AS other, * FROM (SELECT k AS renamed, * FROM ($join) SORT BY renamed)",
            s"SELECT * FROM ($join SORT BY l.k) WHERE RAND(1) < 2 LIMIT 10")
          for (query <- users) assert(!plan(query).contains("HybridHashJoin"), query)

          val sorted = application.sql(join).sortWithinPartitions("k")
          for (partition <- sorted.rdd.map(_.getAs[Long]("k")).glom().collect())
            assert(isInOrder(partition.iterator))
          assert(!sorted.queryExecution.executedPlan.toString.contains("HybridHashJoin"))

          // A writer that meets a value again after another one would fail, or make a second file.
          val directory = application.directory.resolve(s"written-$index")
          val few = application.sql(join).where("k % 500 = 0")
          few.write.partitionBy("k").parquet(directory.toString)
          val files = Disk.files(directory, "part.*\\.parquet")
          assert(files.size == files.map(_.getParent).distinct.size)
          assert(application.session.read.parquet(directory.toString).count() == few.count())
        }
      }
    }

  test("a cached or checkpointed merge join keeps its order for a later write") {
    withPlugin(memory(32 * 1024) ++ Seq(Prefer, Adaptive -> "false"): _*) { application =>
      createTables(application)
      val join = Joins.head
      for (kept <- Seq(application.sql(join).localCheckpoint(), application.sql(join).cache())) {
        val partitions = kept.rdd.map(_.getAs[Long]("k")).glom().collect()
        assert(partitions.forall(keys => keys.length > 1 && isInOrder(keys.iterator)))
      }
    }
  }

  test("what a query makes of the order decides which join it gets") {
    withPlugin(Prefer) { application =>
      createTables(application)
      def joins(query: String) = {
        val plan = application.sql(s"EXPLAIN $query").head().getString(0)
        "KeepsOrder|AnyOrder|(SortMerge|ShuffledHash)Join".r.findAllIn(plan).mkString(" ")
      }
      application.sql("CREATE TABLE saved (k BIGINT, n BIGINT) USING parquet")
      val (any, kept, merge) = ("AnyOrder", "KeepsOrder", "SortMergeJoin")
      for ((query, forMerge, forHash) <- Seq(
          ("SELECT * FROM ?", any, kept),
          ("SELECT k, COUNT(*), SUM(a), MAX(b) FROM ? GROUP BY a % 7, k", any, any),
          ("SELECT a, SUM(b) FROM ? GROUP BY a LIMIT 5", any, kept),
          ("SELECT * FROM ? SORT BY k + a", any, kept),
          ("SELECT SUM(SQRT(a)) FROM ?", kept, kept),
          ("SELECT AVG(a) FROM (SELECT * FROM ? DISTRIBUTE BY b)", kept, kept),
          ("SELECT a, FIRST(b) FROM ? GROUP BY a", kept, kept),
          ("SELECT MAX(a) FROM (SELECT * FROM ? LIMIT 5)", kept, kept),
          ("SELECT MAX(n) FROM (SELECT a * MONOTONICALLY_INCREASING_ID() AS n FROM ?)", kept, kept),
          ("INSERT INTO saved SELECT k, a FROM ?", merge, kept),
          ("INSERT INTO saved SELECT k, COUNT(*) FROM (SELECT * FROM ? DISTRIBUTE BY a) GROUP BY k", merge, kept),
          ("INSERT INTO saved SELECT MAX(a), COUNT(*) FROM ?", any, any),
          ("SELECT MAX(name) FROM (SELECT INPUT_FILE_NAME() AS name FROM ?)", merge, "ShuffledHashJoin"),
          ("SELECT * FROM ? WHERE INPUT_FILE_BLOCK_START() < a + b", merge, "ShuffledHashJoin"),
          ("SELECT INPUT_FILE_BLOCK_LENGTH() FROM ?", merge, "ShuffledHashJoin"))) withClue(query) {
        assert(joins(query.replace("?", s"(${Joins.head})")) == forMerge)
        assert(joins(query.replace("?", s"($HashJoin)")) == forHash)
      }
      def chain(length: Int) = "SELECT * FROM l " + (1 to length).map(n => s"LEFT JOIN r r$n USING (k)").mkString(" ")
      assert(joins(chain(4)) == Seq.fill(4)(any).mkString(" "))
      assert(joins(chain(5)) == Seq.fill(5)(merge).mkString(" "))
    }
  }

  test("a round-robin repartition loses no row when the join is retried with less memory") {
    withPlugin(memory(4096) ++ Seq(Prefer, Adaptive -> "false"): _*) { application =>
      createTables(application)
      for (name <- Seq("l", "r"))
        application.session.table(name).write.bucketBy(2, "k").saveAsTable(s"bucketed_$name")
      application.session.udf.register("crowd", udf(crowdOnRetry _))
      val join = s"SELECT $Columns FROM bucketed_l l JOIN bucketed_r r ON l.k = r.k " +
        "WHERE CROWD(l.id) AND CROWD(r.id)"
      val execution = application.sql(join).queryExecution
      assert(!execution.executedPlan.toString.contains("Exchange"))
      assert(JoinInternals.determinism(execution.toRdd) == "UNORDERED")
      val expected = application.sql(join).collect().toList.map(_.toString).sorted
      assert(application.spillBytes == 0)

      assertSameRows(collectWithLoss(application, application.sql(join).repartition(3)), expected)
      assert(application.tasks.exists(_.reason.isInstanceOf[FetchFailed]))
      assert(application.spillBytes > 0)

      // Without its sort, Spark must either start again or give up.
      withSession(application, "spark.sql.execution.sortBeforeRepartition" -> "false") {
        Try(collectWithLoss(application, application.sql(join).repartition(3))) match {
          case Success(rows) => assertSameRows(rows, expected)
          case Failure(failure) => assert(messages(failure).contains("indeterminate"))
        }
      }
    }
  }
}

object JoinOrderSuite {

  /** Takes most of the task's memory in each attempt of a stage but the first. */
  def crowdOnRetry(id: Long): Boolean = {
    if (TaskContext.get().stageAttemptNumber() > 0) JoinInternals.holdMemoryOnce(3 << 20)
    id >= 0
  }

  /** Loses the map outputs once the first reducer has read them. */
  def collectWithLoss(application: Application, query: DataFrame): Seq[String] = {
    val directory = application.directory.toFile
    val schema = query.schema
    val losing = query.queryExecution.toRdd.mapPartitions { rows =>
      val toRow = CatalystTypeConverters.createToScalaConverter(schema)
      val read = rows.map(toRow(_).toString).toList
      if (TaskContext.getPartitionId() == 0 && TaskContext.get().stageAttemptNumber() == 0)
        Disk.files(directory.toPath, "shuffle_.*\\.data").foreach(Files.delete)
      read.iterator
    }
    losing.collect().toList.sorted
  }
}
