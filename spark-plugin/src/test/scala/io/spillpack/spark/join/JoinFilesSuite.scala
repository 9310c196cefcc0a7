package io.spillpack.spark.join

import java.io.File
import java.nio.charset.StandardCharsets.ISO_8859_1
import java.nio.file.Files
import java.util.concurrent.{Semaphore, TimeUnit}

import scala.concurrent.Await
import scala.concurrent.duration._

import org.apache.spark.{ExceptionFailure, SparkException, TaskContext, TaskKilled}
import org.apache.spark.sql.catalyst.CatalystTypeConverters
import org.scalatest.concurrent.Eventually._

import io.spillpack.spark.{Application, Blocks, Log}
import io.spillpack.spark.join.JoinSuite.batchFiles

/** The batch files of a join in a running application. */
class JoinFilesSuite extends JoinSuite {
  import JoinFilesSuite._

  private val Little = memory(1024) :+ (Mode -> "spill")

  test("batch files are in the spill codec, or in lz4 if that is stock, and are logged") {
    withPlugin(Little: _*) { application =>
      createTables(application)
      for ((name, method) <- Seq("snappy" -> "snappy", "stock" -> "lz4")) {
        application.sql(s"SET spark.spillpack.spill.codec=$name")
        assert(contents(application, HashJoin).flatMap(Blocks.methodsIn(_)).toSet == Set(method))
      }
      application.sql("SET `spark.spillpack.log-temp-files`=0")
      val log = Log.during(application.sql(HashJoin).collect())
      assert(log.count(_.matches("INFO Temporary file .*/local/.* had \\d+ bytes")) > 4)
    }
  }

  test("batch files are encrypted if Spark's own are") {
    for (encrypted <- Seq(false, true)) {
      val settings = Seq(Encryption._1 -> encrypted.toString, "spark.spillpack.spill.codec" -> "none")
      withPlugin(Little ++ settings: _*) { application =>
        createTables(application)
        val texts = contents(application, HashJoin).map(new String(_, ISO_8859_1))
        assert(texts.nonEmpty)
        assert(texts.exists("[0-9a-f]{32}".r.findFirstIn(_).nonEmpty) != encrypted)
        if (encrypted) assert(checked(application, HashJoin).spilled)
      }
    }
  }

  test("a damaged batch file fails its task, and the next attempt is right") {
    withPlugin(Little :+ ("spark.master" -> "local[1,2]") :+ Prefer: _*) { application =>
      createTables(application)
      // This join keeps no order, so it has read none of its files by its first result.
      val rows = atFirstRow(application, HashJoin.replace("/*+ SHUFFLE_HASH(r) */", "")) { directory =>
        if (TaskContext.get().attemptNumber() == 0)
          for (file <- batchFiles(directory) if Files.size(file) > 0) {
            val bytes = Files.readAllBytes(file)
            bytes(40) = (bytes(40) ^ 0x10).toByte
            Files.write(file, bytes)
          }
      }
      assertSameRows(rows.collect().toList.sorted, reference(application, HashJoin).rows.sorted)
      val failures = application.tasks.map(_.reason).collect { case failed: ExceptionFailure =>
        failed.fullStackTrace
      }
      assert(failures.nonEmpty && failures.forall(_.contains("CorruptDataException")))
      assert(batchFiles(application.directory.toFile).isEmpty)
    }
  }

  test("no file is left after a LIMIT, a failure, the disk limit or a cancellation") {
    withPlugin(Little: _*) { application =>
      createTables(application)
      def left = batchFiles(application.directory.toFile)
      val limited = new Ran(application.sql(s"$HashJoin LIMIT 3"))
      assert(limited.rows.size == 3 && limited.spilled && left.isEmpty)

      val failing = atFirstRow(application, HashJoin) { directory =>
        throw new IllegalStateException(s"there were files: ${batchFiles(directory).nonEmpty}")
      }
      assert(messages(intercept[SparkException](failing.count())).contains("were files: true"))
      eventually(timeout(1.minute))(assert(left.isEmpty))

      withSession(application, "spark.spillpack.temp-file-limit" -> "10k") {
        val failure = intercept[Exception](application.sql(HashJoin).collect())
        assert(messages(failure).contains("spark.spillpack.temp-file-limit"))
      }
      eventually(timeout(1.minute))(assert(left.isEmpty))

      // The task is not interrupted, so the join itself must notice.
      def killed = application.tasks.count(_.reason.isInstanceOf[TaskKilled])
      val killedBefore = killed
      val stalling = atFirstRow(application, HashJoin) { _ =>
        stalled.release()
        while (!TaskContext.get().isInterrupted()) Thread.sleep(5)
      }
      val job = stalling.countAsync()
      assert(stalled.tryAcquire(2, TimeUnit.MINUTES))
      assert(left.nonEmpty)
      job.cancel()
      intercept[SparkException](Await.result(job, 2.minutes))
      eventually(timeout(1.minute))(assert(killed > killedBefore && left.isEmpty))
    }
  }
}

object JoinFilesSuite {
  private val stalled = new Semaphore(0)

  /** At its first result, a task that has spilled has complete files that it has yet to read. */
  private def atFirstRow(application: Application, query: String)(action: File => Unit) = {
    val directory = application.directory.toFile
    val rows = application.sql(query)
    val settings = application.session.conf.getAll.filter(_._1.startsWith("spark.spillpack."))
    // Spark does not pass what SET has changed to the last stage of an RDD's action.
    settings.foreach { case (key, value) => application.context.setLocalProperty(key, value) }
    val schema = rows.schema
    rows.queryExecution.toRdd.mapPartitions { partition =>
      val toRow = CatalystTypeConverters.createToScalaConverter(schema)
      partition.zipWithIndex.map { case (row, index) =>
        if (index == 0) action(directory)
        toRow(row).toString
      }
    }
  }

  private def contents(application: Application, query: String): Seq[Array[Byte]] = {
    val found = application.context.collectionAccumulator[Array[Byte]]
    atFirstRow(application, query) { directory =>
      batchFiles(directory).map(Files.readAllBytes).filter(_.nonEmpty).foreach(found.add)
    }.count()
    found.value.toArray(Array.empty[Array[Byte]]).toList
  }
}
