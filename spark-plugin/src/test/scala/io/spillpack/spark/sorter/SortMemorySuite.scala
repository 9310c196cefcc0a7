package io.spillpack.spark.sorter

import java.nio.charset.StandardCharsets.ISO_8859_1
import java.nio.file.{Files, Paths}
import java.util.concurrent.ConcurrentLinkedQueue

import scala.jdk.CollectionConverters._

import org.apache.spark.{Neighbour, ShufflePrivates, SparkException, TaskContext}
import org.apache.spark.memory.MemoryMode
import org.apache.spark.sql.DataFrame
import org.apache.spark.sql.functions.udf
import org.scalatest.DoNotDiscover

import io.spillpack.spark.{Application, ChildJvm, Disk, SpillpackPlugin}

/** The sort's memory, files and metrics. */
class SortMemorySuite extends SortSuite {
  import SortMemorySuite._

  private val Rows = 60000L
  private val InOrder = (0L until Rows).sortBy(_ * 7919 % 1000)

  /** Calls `loading` with each row's id before the sort, and `reading` with its place after it. */
  private def sorted(application: Application, loading: Long => Unit = _ => (), reading: Long => Unit = _ => ()) = {
    def calling(action: Long => Unit) = udf { (number: Long) => action(number); 0L }.asNondeterministic()
    application.session.udf.register("loading", calling(loading))
    application.session.udf.register("reading", calling(reading))
    application.sql(
      s"""SELECT reading(MONOTONICALLY_INCREASING_ID()) + BIGINT(SUBSTRING(text, 10)) FROM (
         |  SELECT CONCAT('a secret ', id + loading(id)) AS text, id * 7919 % 1000 AS key FROM RANGE(0, $Rows, 1, 1) SORT BY key)""".stripMargin)
  }

  private def assertInOrder(query: DataFrame) = assertSameRows(query.collect().map(_.getLong(0)).toSeq, InOrder)

  private def noted[T](body: => Any): Seq[T] = {
    notes.clear()
    body
    notes.asScala.toList.map(_.asInstanceOf[T])
  }

  for ((mode, settings) <- Seq(MemoryMode.ON_HEAP -> memory(16), MemoryMode.OFF_HEAP -> offHeap(16)))
    test(s"it gives way while it loads and while it is read, and keeps the current row: $mode") {
      withOurWriter(OneTask +: settings: _*) { application =>
        for ((whileLoading, runs) <- Seq(Set.empty[Long] -> 1, Set(20000L, 40000L) -> 3)) {
          val query = sorted(application, askAt(whileLoading, mode), askAt(Set(1000L, 2000L), mode))
          val grants = noted[Long](assertInOrder(query))
          assert(grants.size == whileLoading.size + 2 && grants.forall(_ > (15 << 20)), grants)
          assert(metric(query, "numRuns") == runs)
        }
      }
    }

  test("in little memory it spills by itself, and its metrics say so") {
    withOurWriter(OneTask +: memory(2): _*) { application =>
      val query = sorted(application, reading = place => if (place == 0) noteMemory())
      assert(noted[Long](assertInOrder(query)).head <= (2 << 20))
      assert(metric(query, "numRuns") >= 2 && metric(query, "numRuns") == application.usage("sort.runs"))
      assert(metric(query, "peakMemory") > (1 << 20) && metric(query, "peakMemory") <= (2 << 20))
      assert(metric(query, "peakMemory") == application.total(_.peakExecutionMemory))
      assert(metric(query, "spillSize") == application.total(_.memoryBytesSpilled))
      assert(metric(query, "spillSize") > application.usage("sort.rawBytes"))
      assert(metric(query, "storedSpillSize") == application.spillBytes)
      assert(application.spillBytes == application.usage("spill.storedBytes") && application.spillBytes > 0)
      assert(application.usage("sort.spills") == 1)
    }
  }

  test("one huge row does not make the merge take more passes") {
    withOurWriter(OneTask +: spillEvery(3000) +: memory(64): _*) { application =>
      val huge = 4 << 20
      val query = application.sql(s"SELECT id, REPEAT('x', IF(id = 5, $huge, 1)) FROM RANGE(0, $Rows, 1, 1) SORT BY HASH(id)")
      assert(query.collect().length == Rows && metric(query, "numRuns") == 19)
      assert(application.usage("sort.rawBytes") < huge + Rows * 60)
    }
  }

  test("a task that runs many sorts, joins or shuffle readers keeps none of those that are done") {
    val settings = Seq("spark.sql.adaptive.enabled" -> "false", "spark.sql.shuffle.partitions" -> "100")
    withOurWriter(OneTask +: settings: _*) { application =>
      def rows(partitions: Int) = s"(SELECT id, REPEAT(STRING(id % 10), 200000) AS text FROM RANGE(0, 500, 1, $partitions))"
      val queries = Seq(
        s"SELECT * FROM ${rows(100)} SORT BY id DIV 2, text" -> Ours,
        s"SELECT /*+ SHUFFLE_HASH(a) */ * FROM ${rows(2)} a JOIN RANGE(0, 500, 1, 2) b ON a.id = b.id" -> "HybridHashJoin",
        // Spark keeps each of these aggregations, and so its reader, until the task ends.
        "SELECT id % 500, COLLECT_LIST(id) FROM RANGE(0, 1000, 1, 2) GROUP BY 1" -> "ObjectHashAggregate")
      val growths = for ((text, operator) <- queries) yield {
        val query = application.sql(text).coalesce(1)
        assert(nodes(query, operator).nonEmpty)
        val (count, growth) = query.queryExecution.toRdd.mapPartitions { results =>
          val before = liveHeap()
          Iterator((results.size, liveHeap() - before))
        }.collect().head
        assert(count == 500)
        operator -> growth
      }
      assert(growths.forall(_._2 < (6 << 20)), growths)
    }
  }

  test("runs are encrypted, uncompressed or limited as the application asks") {
    for ((setting, showsRows) <- Seq(Encryption -> false, ("spark.spillpack.log-temp-files" -> "0") -> true))
      withOurWriter(setting, spillEvery(25000), "spark.shuffle.spill.compress" -> "false") { application =>
        val directory = application.directory.toFile
        val query = sorted(application, id => if (id == 30000) noteRuns(directory))
        assert(noted[String](assertInOrder(query)).map(_.contains("a secret")) == Seq(showsRows))
        assert(application.spillBytes > application.usage("sort.rawBytes"))

        withSetting(application, "spark.spillpack.temp-file-limit" -> "1500k") {
          assert(messages(intercept[SparkException](sorted(application).collect())).contains("temp-file-limit"))
        }
      }
  }

  test("a merge join that ends early frees its sorts at once, and so does a sort's last row") {
    withOurWriter(OneTask, spillEvery(9000), "spark.sql.shuffle.partitions" -> "1") { application =>
      val directory = application.directory.toFile
      val queries = Seq(
        "SELECT /*+ MERGE(a) */ a.id FROM RANGE(0, 30000, 1, 2) a JOIN RANGE(0, 10, 1, 2) b ON a.id % 30000 = b.id % 10" -> 10,
        "SELECT id FROM RANGE(0, 30000, 1, 1) SORT BY HASH(id)" -> 30000)
      for ((text, rows) <- queries) {
        val query = application.sql(text)
        val held = query.queryExecution.toRdd.mapPartitions { results =>
          Iterator((results.size, ShufflePrivates.executionMemory, Disk.files(directory.toPath, Disk.Temporary).size))
        }
        assert(held.collect().toSeq == Seq((rows, 0L, 0)))
        assert(metric(query, "numRuns") == 3)
      }
    }
  }
}

object SortMemorySuite {
  private val notes = new ConcurrentLinkedQueue[Any]

  private def askAt(numbers: Set[Long], mode: MemoryMode): Long => Unit = number =>
    if (numbers(number)) {
      val operator = new Neighbour(TaskContext.get(), mode)
      notes.add(operator.takeAll())
      operator.release()
    }

  private def liveHeap(): Long = {
    System.gc()
    Runtime.getRuntime.totalMemory - Runtime.getRuntime.freeMemory
  }

  private def noteMemory(): Unit = notes.add(ShufflePrivates.executionMemory)

  private def noteRuns(directory: java.io.File): Unit =
    for (file <- Disk.files(directory.toPath, Disk.Temporary)) notes.add(new String(Files.readAllBytes(file), ISO_8859_1))
}

/** Spark's own sorter holds 6 MiB for each spill, and so fills this heap with 140. */
@DoNotDiscover
class ManyRunsSuite extends SortSuite {
  test("1,000 runs merge in a heap of 1 GB") {
    withDirectory { directory =>
      val (status, printed) = ChildJvm.run(directory, ManyRunsSuite, Seq("-Xmx1g"))
      assert(status == 0, printed)
      assert(printed.contains("1000 runs, in order: true"), printed)
    }
  }
}

object ManyRunsSuite {
  private val RowsInRun = 3000
  private val Rows = 1001L * RowsInRun

  def main(arguments: Array[String]): Unit = {
    val application = new Application(
      Paths.get(sys.props("suites.directory")),
      Seq(
        "spark.plugins" -> classOf[SpillpackPlugin].getName,
        "spark.shuffle.spill.numElementsForceSpillThreshold" -> RowsInRun.toString))
    try {
      val rows = application.sql(s"SELECT id * 7919 % $Rows AS key, REPEAT('x', 40) FROM RANGE(0, $Rows, 1, 1) SORT BY key")
      val inOrder = rows.queryExecution.toRdd.mapPartitions { all =>
        Iterator(all.zipWithIndex.count { case (row, place) => row.getLong(0) == place } == Rows)
      }.collect().head
      println(s"${application.usage("sort.runs")} runs, in order: $inOrder")
    } finally application.stop()
  }
}
