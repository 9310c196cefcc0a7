package io.spillpack.spark.join

import java.nio.file.Files

import org.apache.spark.{FetchFailed, JoinInternals}
import org.apache.spark.sql.functions.{col, count, lit, udf}
import org.scalatest.DoNotDiscover

import io.spillpack.spark.{Application, Disk}
import io.spillpack.spark.internal.join.TaskJoin

/** What stock Spark's joins give beside the right rows, and the hybrid join must give too. */
@DoNotDiscover
class JoinAsStockSuite extends JoinSuite {
  private val Off = Mode -> "off"
  private val OnePartition = "spark.sql.shuffle.partitions" -> "1"
  private val MergeJoin = s"SELECT $Columns FROM l JOIN r ON l.k = r.k"

  private def withTables[T](kibibytes: Int, settings: Setting*)(body: Application => T): T =
    withPlugin(memory(kibibytes) ++ settings: _*) { application =>
      createTables(application)
      body(application)
    }

  private def run(application: Application, query: String, settings: Setting*) =
    withSession(application, settings: _*)(new Ran(application.sql(query)))

  test("a join that spills returns the rows of Spark's own join, in their order") {
    val queries = Seq(
      HashJoin,
      s"SELECT /*+ SHUFFLE_HASH(l) */ $Columns FROM l RIGHT JOIN r ON l.k = r.k",
      s"SELECT /*+ SHUFFLE_HASH(r) */ l.id FROM l ANTI JOIN r ON l.k = r.k AND ${JoinCases.Condition}",
      // Both sides have a key several times, and the smaller side is not the one that a merge buffers.
      "SELECT l.k + 1, COLLECT_LIST(STRUCT(l.id, r.id, HASH(l.pad, r.pad))), FIRST(r.id) " +
        "FROM (SELECT * FROM l WHERE id < 5000) l JOIN r ON l.k = r.k " +
        "WHERE l.k % 40 = 0 OR l.pad = r.pad GROUP BY 1 ORDER BY 1")
    val disabled = Seq(Prefer, "spark.spillpack.enabled" -> "false", OnePartition)
    val stock = withTables(64 * 1024, disabled: _*)(application => queries.map(run(application, _)))
    withTables(2048, Prefer, OnePartition) { application =>
      for ((query, expected) <- queries.zip(stock)) withClue(query) {
        val ran = run(application, query)
        assert(ran.spilled && expected.hybrids.isEmpty)
        assertSameRows(ran.rows, expected.rows)
      }
    }
  }

  test("a sum of doubles is the same when the join is retried with less memory") {
    withTables(4096, Prefer, Adaptive -> "false") { application =>
      application.session.udf.register("crowd", udf(JoinOrderSuite.crowdOnRetry _))
      for (name <- Seq("l", "r"))
        application.session.table(name).write.bucketBy(2, "k").saveAsTable(s"bucketed_$name")
      for (hint <- Seq("", "/*+ SHUFFLE_HASH(r) */")) {
        val sums = s"SELECT $hint l.id % 5, SUM(SQRT(ABS(BIGINT(HASH(l.pad, r.pad))))) " +
          "FROM bucketed_l l JOIN bucketed_r r ON l.k = r.k WHERE CROWD(l.id) AND CROWD(r.id) GROUP BY 1"
        val (first, spilled) = (run(application, sums), application.spillBytes)
        assert(first.hybrids.size == 1 && !first.spilled)
        assertSameRows(JoinOrderSuite.collectWithLoss(application, application.sql(sums)), first.rows.sorted)
        assert(application.spillBytes > spilled)
      }
      assert(application.tasks.exists(_.reason.isInstanceOf[FetchFailed]))
    }
  }

  test("each row above a join names its own file") {
    withTables(8 * 1024, OnePartition) { application =>
      application.sql("SELECT id AS k, id % 2 AS day FROM RANGE(0, 6000, 1, 1)")
        .write.partitionBy("day").bucketBy(1, "k").saveAsTable("visits")
      // The sort wants the memory that the table holds.
      val named = run(application, """SELECT /*+ SHUFFLE_HASH(r) */ day, INPUT_FILE_NAME(), REPEAT(pad, 20)
        |FROM visits JOIN r ON visits.k = r.id SORT BY HASH(day, pad)""".stripMargin)
      assert(named.rows.size == 6000 && application.spillBytes > 0)
      assert(named.rows.forall(row => row.contains(s"/day=${row.charAt(1)}/")))
    }
  }

  test("a saved join is as small as on stock, and one that is thrown away is hashed") {
    withTables(64 * 1024) { application =>
      val sizes = for (mode <- Seq("off", "prefer")) yield withSession(application, Mode -> mode) {
        val directory = application.directory.resolve(mode)
        application.sql("SELECT * FROM l JOIN (SELECT k, pad AS more FROM r) USING (k)").write.parquet(s"$directory")
        Disk.files(directory, "part.*\\.parquet").map(Files.size).sum
      }
      assert(sizes.head > 0 && sizes.last == sizes.head)
      withSession(application, Prefer)(application.sql(MergeJoin).write.format("noop").mode("append").save())
      assert(application.stages.last.accumulables.values.exists(_.name.contains("number of batches")))
    }
  }

  test("copies of a join are treated alike, so partitions are pruned and exchanges reused") {
    withTables(64 * 1024) { application =>
      application.sql("SELECT id, id % 10 AS day FROM RANGE(0, 5000, 1, 1)").write.partitionBy("day").saveAsTable("facts")
      application.sql("CREATE TABLE target (id BIGINT, day BIGINT) USING parquet PARTITIONED BY (day)")
      val days = "(SELECT x.id AS day FROM RANGE(0, 10, 1, 2) x JOIN RANGE(0, 20, 1, 2) y ON x.id = y.id AND x.id % 9 = 3)"
      val pruned = s"SELECT /*+ BROADCAST(d) */ f.id, d.day FROM facts f JOIN $days d ON f.day = d.day"
      val twice = s"WITH j AS (SELECT /*+ REPARTITION(3, day) */ * FROM $days) " +
        "SELECT * FROM j UNION ALL (SELECT * FROM j SORT BY day)"
      def work = (application.total(_.inputMetrics.recordsRead), application.total(_.shuffleWriteMetrics.recordsWritten))
      for (adaptive <- Seq("true", "false"); query <- Seq(s"INSERT OVERWRITE target $pruned", s"$pruned SORT BY day", twice)) {
        val counts = for (mode <- Seq(Off, Prefer)) yield {
          val (read, shuffled) = work
          run(application, query, mode, Adaptive -> adaptive)
          (work._1 - read, work._2 - shuffled)
        }
        assert(counts.last == counts.head && counts.head._1 < 1000, s"$query, adaptive $adaptive")
      }
    }
  }

  test("the table gives way to a sort, to Spark's hash join, and to a reader's thread") {
    withTables(5 * 1024, Prefer, OnePartition) { application =>
      assert(!run(application, MergeJoin).spilled)
      val wide = "(SELECT l.id, l.k, REPEAT(l.pad || r.pad, 4) AS pad FROM l JOIN r ON l.k = r.k)"
      for (sort <- Seq("on", "off")) {
        application.sql(s"SET spark.spillpack.sort=$sort")
        val sorted = checked(application, s"SELECT id, HASH(pad, RAND(1) > 2) FROM (SELECT * FROM $wide SORT BY pad)")
        // Our sort copes with a refusal, so the join need not spill for it.
        assert(sorted.spilled || sort == "on")
      }

      // The window needs the order of Spark's hash join, which therefore stays.
      val narrow = "(SELECT l.k, EXPLODE(ARRAY(SUBSTR(l.pad || r.pad, 350, 260))) AS pad FROM l JOIN r ON l.k = r.k)"
      val feeds = "SELECT /*+ SHUFFLE_HASH(j) */ n, MAX(HASH(pad)) OVER (PARTITION BY k) " +
        s"FROM (SELECT k, COUNT(*) OVER (PARTITION BY k) AS n FROM l) JOIN $narrow j USING (k)"
      val beside = run(application, feeds)
      assert(beside.spilled && beside.nodes("ShuffledHashJoin").size == 1)
      assertSameRows(beside.rows.sorted, reference(application, feeds).rows.sorted)

      // TRANSFORM reads the join on a thread of its own, and the sort needs 2 MB for one row.
      val piped = "(SELECT TRANSFORM(l.id, r.pad) USING 'cat' AS (id, pad) FROM l JOIN r ON l.k = r.k AND l.pad <> r.pad)"
      val large = s"SELECT REPEAT(pad, IF(id = '1', 4000, 1)) AS big FROM $piped SORT BY big"
      assert(checked(application, large).spilled)
    }
  }

  test("with pages off the heap, the join's buffers are charged to the heap") {
    val offHeap = Seq("spark.memory.offHeap.enabled" -> "true", "spark.memory.offHeap.size" -> "1m")
    withTables(64 * 1024, offHeap: _*) { application =>
      application.session.udf.register("heap", udf((_: Int) => JoinInternals.heapOfTasks()).asNondeterministic())
      val ran = run(application, s"SELECT MIN(bytes) >= 32768 FROM (SELECT HEAP(pads) AS bytes FROM ($HashJoin))")
      assert(ran.spilled && ran.rows == Seq("[true]"))
    }
  }

  test("a guarded part of the condition raises no error, also in a union of joins") {
    withTables(64 * 1024, "spark.sql.ansi.enabled" -> "true") { application =>
      val guarded = "SELECT /*+ SHUFFLE_HASH(r) */ l.id FROM l JOIN (SELECT k, id % 10 AS d FROM r) r " +
        "ON l.k = r.k AND (d = 0 OR (l.id / d > 1 AND l.id / d < 900))"
      assert(checked(application, s"$guarded UNION ALL ${guarded.replace("900", "500")}").hybrids.size == 2)
    }
  }

  test("the operators below a join see all their rows, though its table is empty") {
    withTables(64 * 1024, Adaptive -> "false", "spark.sql.shuffle.partitions" -> "8") { application =>
      val rows = application.session.range(1000).repartition(8, col("id")).observe("seen", count(lit(1)))
      val ran = new Ran(rows.join(application.session.range(1).hint("shuffle_hash"), "id"))
      assert(ran.hybrids.size == 1 && ran.rows == Seq("[0]"))
      assert(ran.query.queryExecution.observedMetrics("seen").getLong(0) == 1000)
    }
  }

  test("an empty side ends an inner join before the other is read") {
    withTables(64 * 1024, Prefer, Adaptive -> "false") { application =>
      val nothing = "(SELECT * FROM ? WHERE HASH(id) = 5) ?"
      for (empty <- Seq("l", "r")) {
        val before = application.total(_.shuffleReadMetrics.recordsRead)
        val ran = run(application, MergeJoin.replace(s" $empty ", s" ${nothing.replace("?", empty)} "))
        assert(ran.rows.isEmpty && ran.hybrids.size == 1 && ran.metric(TaskJoin.PEAK_MEMORY) == 0)
        assert(application.total(_.shuffleReadMetrics.recordsRead) == before)
      }
    }
  }
}
