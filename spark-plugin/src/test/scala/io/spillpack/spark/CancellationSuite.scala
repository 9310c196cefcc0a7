package io.spillpack.spark

import java.lang.management.ManagementFactory
import java.util.concurrent.{Semaphore, TimeUnit}
import javax.management.ObjectName

import scala.concurrent.Await
import scala.concurrent.duration._

import com.sun.management.UnixOperatingSystemMXBean
import org.apache.spark.{SPARK_VERSION, SparkException, TaskKilled}
import org.scalatest.concurrent.Eventually._

/** Jobs that are cancelled while they read spills and write shuffle files. */
class CancellationSuite extends SparkSuite {
  import CancellationSuite._

  test("after fifty cancelled jobs, heap, native contexts, threads and files have levelled off") {
    withPlugin(SparksSort, spillEvery(500)) { application =>
      val sorted =
        application.sql(s"SELECT id FROM RANGE(0, $Rows, 1, 1) SORT BY -id").rdd.map(_.getLong(0))
      val olderThreads = threads()
      var cancelled = 0

      def resourcesAfter(jobs: Int): Resources = {
        while (cancelled < jobs) {
          application.context.setJobGroup("doomed", "to be cancelled", interruptOnCancel = true)
          val job = sorted.mapPartitions(stallHalfway).repartition(Partitions).countAsync()
          assert(stalled.tryAcquire(2, TimeUnit.MINUTES))
          assert(application.temporaryFiles.size > Partitions)
          application.context.cancelJobGroup("doomed")
          cancelled += 1
          intercept[SparkException](Await.result(job, 2.minutes))
          eventually(timeout(2.minutes), interval(5.millis)) {
            assert(application.tasks.count(_.reason.isInstanceOf[TaskKilled]) == cancelled)
            assert(application.temporaryFiles.isEmpty)
          }
        }
        resources(olderThreads)
      }

      val early = resourcesAfter(10)
      // Anything that each job leaked would show forty times. Pooled threads end late.
      eventually(timeout(1.minute), interval(1.second)) {
        val late = resourcesAfter(50)
        assert(late.streamsAndScopes < early.streamsAndScopes + 40)
        assert(late.nativeContexts < early.nativeContexts + 8)
        assert(late.threads < early.threads + 20)
        assert(late.files < early.files + 20)
        assert(late.heapKiB < early.heapKiB + 40 * 256)
        info(s"after 10 jobs $early; after 50 $late")
      }
      assert(early.nativeContexts > 0 || !Set("auto", "zstd")(codec), "they are not being counted")
      assert(sorted.count() == Rows)
    }
  }
}

object CancellationSuite {
  private val Rows = 2000
  private val Partitions = 10
  private val stalled = new Semaphore(0)

  final case class Resources(
      streamsAndScopes: Long,
      nativeContexts: Long,
      threads: Int,
      files: Long,
      heapKiB: Long)

  private def stallHalfway(rows: Iterator[Long]): Iterator[Long] =
    rows.map { row =>
      if (row == Rows / 2) {
        stalled.release()
        new Semaphore(0).acquire()
      }
      row
    }

  /** Later releases close a spill's reader when its task ends, and so stop its read-ahead thread. */
  private val StockLeaksReadAhead = SPARK_VERSION == "3.5.0"

  private def threads(): Set[Thread] =
    Thread.getAllStackTraces.keySet
      .toArray(Array.empty[Thread])
      .filterNot(StockLeaksReadAhead && _.getName == "read-ahead")
      .toSet

  /** Older threads do not count, since their ending would hide a leak. */
  private def resources(olderThreads: Set[Thread]): Resources = {
    // The histogram collects the garbage first. Its columns: rank, instances, bytes, class.
    val histogram = ManagementFactory.getPlatformMBeanServer
      .invoke(
        new ObjectName("com.sun.management:type=DiagnosticCommand"),
        "gcClassHistogram",
        Array[AnyRef](Array.empty[String]),
        Array(classOf[Array[String]].getName))
      .toString
      .split('\n')
      .map(_.trim.split(" +"))
    def instances(classPattern: String) =
      histogram.filter(_.lift(3).exists(_.matches(classPattern))).map(_(1).toLong).sum

    val system = ManagementFactory.getOperatingSystemMXBean.asInstanceOf[UnixOperatingSystemMXBean]
    Resources(
      instances("io\\.spillpack\\..*(Stream|TaskScope)"),
      instances("com\\.github\\.luben\\.zstd\\..*Ctx"),
      (threads() -- olderThreads).size,
      system.getOpenFileDescriptorCount,
      ManagementFactory.getMemoryMXBean.getHeapMemoryUsage.getUsed / 1024)
  }
}
