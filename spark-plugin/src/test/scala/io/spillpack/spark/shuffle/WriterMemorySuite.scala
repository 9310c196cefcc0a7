package io.spillpack.spark.shuffle

import java.nio.file.Paths
import java.util.concurrent.ConcurrentLinkedQueue
import java.util.concurrent.atomic.AtomicReference

import scala.concurrent.{Await, ExecutionContext, Future}
import scala.concurrent.duration.DurationInt
import scala.jdk.CollectionConverters._

import org.apache.spark.{Neighbour, ShufflePrivates, TaskContext}
import org.apache.spark.memory.MemoryMode
import org.scalatest.DoNotDiscover

import io.spillpack.spark.{Application, ChildJvm, SpillpackPlugin}

/** The writer's memory is Spark's, and others can have it. */
class WriterMemorySuite extends ExchangeSuite {
  import WriterMemorySuite._

  private val Pool = 16L << 20

  private def grantsDuring(body: => Any): Seq[Long] = {
    grants.clear()
    body
    grants.asScala.toList
  }

  for ((mode, settings) <- Seq(MemoryMode.ON_HEAP -> memory(16), MemoryMode.OFF_HEAP -> offHeap(16)))
    test(s"it gives all to an operator that asks, on any thread and during the final write: $mode") {
      withOurWriter(OneTask +: WatchedStorage.Setting +: settings: _*) { application =>
        // Cached task binaries keep a little of the heap's pool.
        def assertGotAll(found: Seq[Long], times: Int) = {
          assert(found.size == times && found.forall(_ > Pool - (256 << 10)), found)
          assert(application.tasks.filter(_.taskType == "ShuffleMapTask").last.taskMetrics.diskBytesSpilled > 0)
        }
        val exchange = Exchange(40000, 20)
        assertGotAll(grantsDuring(assertMoves(exchange, application, askEvery(10000, mode))), 4)
        assertGotAll(grantsDuring(assertMoves(exchange, application, askFromAnotherThread(mode))), 1)
        val whileWriting = grantsDuring(WatchedStorage.during(askWhileWriting(mode))(assertMoves(exchange, application)))
        assertGotAll(whileWriting, 1)
      }
    }

  test("in the bypass writer's place it makes nobody spill, and in the serialized writer's it may") {
    withOurWriter(OneTask +: memory(16): _*) { application =>
      for ((partitions, asks) <- Seq(200 -> false, 201 -> true)) {
        val earlier = application.spillBytes
        assertMoves(Exchange(60000, partitions), application, holdAll)
        assert((neighbour.get.timesAsked > 0) == asks)
        assert(application.spillBytes > earlier)
      }
    }
  }

  test("in the bypass writer's place it waits for no other task, and evicts no cached block") {
    withOurWriter(OneTask +: memory(16): _*) { application =>
      ShufflePrivates.whileAnotherTaskHasAll {
        Await.result(Future(assertMoves(Exchange(60000, 200), application))(ExecutionContext.global), 2.minutes)
      }

      val cached = application.context.range(0, 15, 1, 15).map(_ => new Array[Byte](1000000)).cache()
      assert(cached.count() == 15)
      assertMoves(Exchange(200000, 200), application)
      assert(application.context.getRDDStorageInfo.map(_.numCachedPartitions).toSeq == Seq(15))
    }
  }

  test("off the heap it gives up its pages, though it has history on the heap") {
    withOurWriter(OneTask +: offHeap(16): _*) { application =>
      val found = grantsDuring(assertMoves(Exchange(40000, 2), application, askEvery(20000, MemoryMode.OFF_HEAP)))
      assert(found == Seq(Pool, Pool))
    }
  }

  test("it takes little for few rows, and at most its cap for many") {
    withOurWriter(OneTask, "spark.spillpack.codec" -> "none") { application =>
      def peak(exchange: Exchange) = {
        assertMoves(exchange, application)
        application.tasks.filter(_.taskType == "ShuffleMapTask").last.taskMetrics.peakExecutionMemory
      }
      assert(peak(Exchange(200, 200)) < (1 << 20))
      val many = peak(Exchange(700000, 2))
      assert(many > (32 << 20) && many < (33 << 20))
      assert(application.shuffleBytes > many)
      assert(application.spillBytes == 0, "Spark's bypass writer reports none for its files either")
    }
  }
}

object WriterMemorySuite {
  private val grants = new ConcurrentLinkedQueue[Long]
  private val neighbour = new AtomicReference[Neighbour]
  private val asking = new AtomicReference[Thread]

  private def ask(operator: Neighbour): Unit = {
    assert(ShufflePrivates.executionMemory > 0)
    assert((ShufflePrivates.offHeapExecutionMemory > 0) == (operator.getMode == MemoryMode.OFF_HEAP))
    grants.add(operator.takeAll())
    operator.release()
  }

  private def askEvery(rows: Int, mode: MemoryMode): Long => Unit =
    id => if (id % rows == rows - 1) ask(new Neighbour(TaskContext.get(), mode))

  private def startAsking(mode: MemoryMode): Unit = {
    val operator = new Neighbour(TaskContext.get(), mode)
    asking.set(new Thread(() => ask(operator)))
    asking.get.start()
  }

  private def askFromAnotherThread(mode: MemoryMode): Long => Unit =
    id => if (id == 15000) startAsking(mode) else if (id == 39000) asking.get.join()

  /** The request comes while the writer is busy with one partition, and is met before the next. */
  private def askWhileWriting(mode: MemoryMode): Int => Unit = {
    case 5 =>
      startAsking(mode)
      while (asking.get.isAlive && asking.get.getState != Thread.State.TIMED_WAITING) Thread.`yield`()
    case 6 => asking.get.join()
    case _ => ()
  }

  private val holdAll: Long => Unit = id =>
    if (id == 0) {
      neighbour.set(new Neighbour(TaskContext.get()))
      neighbour.get.takeAll()
      ()
    }
}

/** Sixteen tasks at once, with 200 full blocks each, in a heap that holds few of them. */
@DoNotDiscover
class CrowdedWritersSuite extends ExchangeSuite {
  test("16 threads with 200 partitions each pass in a heap of 1 GB") {
    withDirectory { directory =>
      val (status, printed) = ChildJvm.run(directory, CrowdedWritersSuite, Seq("-Xmx1g"))
      assert(status == 0, printed)
      assert(printed.contains(s"${CrowdedWritersSuite.Rows} rows"), printed)
    }
  }
}

object CrowdedWritersSuite {
  private val Rows = 16 * 120000

  def main(arguments: Array[String]): Unit = {
    val application = new Application(
      Paths.get(sys.props("suites.directory")),
      Seq("spark.master" -> "local[16]", "spark.plugins" -> classOf[SpillpackPlugin].getName))
    try {
      val rows = application.sql(
        s"""SELECT COUNT(*), SUM(HASH(text)) FROM (SELECT /*+ REPARTITION(200, id) */ id, REPEAT(STRING(id), 50) AS text
           |FROM RANGE(0, $Rows, 1, 16))""".stripMargin)
      println(s"${rows.head().getLong(0)} rows")
      assert(application.usage("shuffle.rawBytes") > 16L * 200 * (128 << 10))
    } finally application.stop()
  }
}
