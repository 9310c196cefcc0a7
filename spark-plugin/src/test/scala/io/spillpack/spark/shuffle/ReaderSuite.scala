package io.spillpack.spark.shuffle

import java.nio.file.Files
import java.util.concurrent.atomic.AtomicInteger

import org.apache.spark.{FetchFailed, SparkContext, TaskContext, TaskKilled}
import org.apache.spark.sql.catalyst.expressions.UnsafeRow

/** What our reader owes to the operators above it, and to the scheduler. */
class ReaderSuite extends ExchangeSuite {
  import ReaderSuite._

  private val exchange = Exchange(9000, 2, mapTasks = 3, longEvery = 700, longText = 200000)

  test("a row lies in its block, lasts until the next is taken, and may come from any writer") {
    withOurWriter() { application =>
      def set(key: String, value: String) = application.context.setLocalProperty(s"spark.spillpack.$key", value)
      val written = exchange
      for ((key, value) <- Seq("block-size" -> "1k", "block-size" -> "1m", "shuffle.codec" -> "stock", "verify" -> "true")) {
        val shuffled = written.in(application)
        set(key, value)
        assertSameRows(written.read(shuffled), written.expected)
        set(key, null)
        val found = shuffled.mapPartitions(records => lookingAhead(records).map(row => (written.checkedId(row), row.getBaseOffset))).collect()
        assertSameRows(found.map(_._1).toSeq, written.expected)
        assert(found.map(_._2).distinct.length > 10, "a copied row would always start its array")
      }
    }
  }

  test("rows are counted, and a task that is killed stops at the next row") {
    withOurWriter() { application =>
      val shuffled = exchange.in(application)
      rowsOfKilledAttempt.set(0)
      assert(application.context.runJob(shuffled, CountAfterKill, Seq(0)).sum == 4500)
      assert(application.tasks.exists(_.reason.isInstanceOf[TaskKilled]))
      assert(rowsOfKilledAttempt.get == 1)
      assert(application.total(_.shuffleReadMetrics.recordsRead) == 4500)
    }
  }

  for (readsAhead <- Seq(false, true))
    test(s"damage late in a block is a failed fetch, with Spark's extra check: $readsAhead") {
      withOurWriter(OneTask, "spark.shuffle.detectCorrupt.useExtraMemory" -> readsAhead.toString) { application =>
        val shuffled = exchange.in(application)
        assertSameRows(exchange.read(shuffled), exchange.expected)
        val file = application.shuffleFiles.head
        val bytes = Files.readAllBytes(file)
        Files.write(file, bytes.updated(bytes.length - 100, (~bytes(bytes.length - 100)).toByte))

        assertSameRows(exchange.read(shuffled), exchange.expected)
        val failures = application.tasks.map(_.reason).collect { case failed: FetchFailed => failed.message }
        assert(failures.size == 1 && failures.head.contains("CorruptDataException"))
      }
    }
}

object ReaderSuite {
  private val rowsOfKilledAttempt = new AtomicInteger

  /** Hands on each row only after it has asked whether there is another. */
  private def lookingAhead(records: Iterator[(Int, UnsafeRow)]): Iterator[UnsafeRow] =
    records.map { record =>
      records.hasNext
      record._2
    }

  private val CountAfterKill = (task: TaskContext, records: Iterator[(Int, UnsafeRow)]) =>
    records.count { _ =>
      if (task.attemptNumber() == 0) {
        rowsOfKilledAttempt.incrementAndGet()
        SparkContext.getOrCreate().killTaskAttempt(task.taskAttemptId(), false)
        while (!task.isInterrupted()) Thread.`yield`()
      }
      true
    }
}
