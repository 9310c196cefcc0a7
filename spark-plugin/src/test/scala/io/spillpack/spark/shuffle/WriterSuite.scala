package io.spillpack.spark.shuffle

import java.io.IOException
import java.nio.charset.StandardCharsets.ISO_8859_1
import java.nio.file.Files
import java.util.concurrent.atomic.AtomicReference
import java.util.zip.{Adler32, CRC32, Checksum}

import scala.jdk.CollectionConverters._

import org.apache.commons.io.FileUtils
import org.apache.spark.{ShufflePrivates, SparkContext, SparkException, TaskContext, TaskKilled}
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec

import io.spillpack.spark.{Application, Disk}
import io.spillpack.spark.Workloads.Events

/** What our writer owes to the rest of Spark. */
class WriterSuite extends ExchangeSuite {
  import WriterSuite._

  test("rows, their order, metrics and row checksums are stock's, and three settings bring back its writer") {
    val queries = Seq(
      s"SELECT /*+ REPARTITION(5, account) */ * FROM $Events",
      s"SELECT /*+ REPARTITION(3) */ * FROM $Events",
      s"SELECT /*+ REPARTITION(3, id) */ * FROM $Events WHERE HASH(id) = 7",
      "SELECT 1 FROM (SELECT /*+ REPARTITION(1) */ 2 FROM RANGE(0, 70000, 1, 2))")
    def observe(application: Application) = queries.map { query =>
      val result = application.sql(query)
      val rows = result.collect().toList
      val exchange = result.queryExecution.executedPlan.collectFirst { case found: ShuffleExchangeExec => found }.get
      val counts = exchange.metrics.collect {
        case (name, metric) if !name.matches("(?i).*(bytes|time|duration).*") => name -> metric.value
      }
      (rows, counts, ShufflePrivates.rowChecksums(exchange.shuffleDependency.shuffleId))
    }
    val settings = Seq("spark.sql.adaptive.enabled" -> "false", "spark.sql.shuffle.orderIndependentChecksum.enabled" -> "true")
    val stock = withSpark(settings: _*)(observe)
    assert(stock.head._2("dataSize") > 0 && !stock.head._3.contains(0L))
    withOurWriter(settings: _*) { application =>
      assert(observe(application) == stock)
      assert(application.shuffleBytes == Disk.size(application.shuffleFiles))
      assert(application.total(_.shuffleReadMetrics.totalBytesRead) == application.shuffleBytes)
      assert(application.usage("shuffle.storedBytes") == application.shuffleBytes)
      assert(application.total(_.shuffleWriteMetrics.writeTime) > 0)
      assert(application.spillBytes == 0)

      // Spark's bypass writer opens a file for each partition, and takes no task memory.
      def usesOurs = {
        val earlier = application.tasks.size
        assertMoves(Exchange(100, 2), application)
        application.tasks.drop(earlier).head.taskMetrics.peakExecutionMemory > 0
      }
      assert(usesOurs)
      for ((key, value) <- Seq("shuffle.codec" -> "stock", "enabled" -> "false", "dry-run" -> "true")) {
        application.context.setLocalProperty(s"spark.spillpack.$key", value)
        assert(!usesOurs, key)
        application.context.setLocalProperty(s"spark.spillpack.$key", null)
      }
    }
  }

  test("a partition reads alone and with its neighbours through Spark's serializer, and Spark deletes the files") {
    withOurWriter(NoBypass, spillEvery(700)) { application =>
      val exchange = Exchange(3000, 7919 * 2, longEvery = 1000, longText = 300000)
      val shuffled = exchange.in(application)
      application.context.runJob(shuffled, Count, Seq(0))
      val stored = partitionsOf(application.shuffleFiles.head, application)
      def ids(bytes: Array[Byte]) = ShufflePrivates.deserialize(bytes, Exchange.Fields).map(exchange.checkedId).toList
      assertSameRows(stored.filter(_.nonEmpty).flatMap(ids), exchange.expected)
      assertSameRows(ids(Files.readAllBytes(application.shuffleFiles.head)), exchange.expected)
      assert(application.spillBytes > 0)
      assert(application.shuffleBytes == stored.map(_.length).sum, "spilled bytes are no shuffle bytes")

      val sizes = ShufflePrivates.statusSizes(Exchange.shuffleId(shuffled), exchange.partitions).head
      assert(sizes.map(_ == 0) == stored.map(_.isEmpty))
      ShufflePrivates.unregister(Exchange.shuffleId(shuffled))
      assert(Disk.files(application.directory, "shuffle_.*").isEmpty)
    }
  }

  for ((algorithm, checksum, encrypts) <- Seq[(String, () => Checksum, Boolean)](
      ("ADLER32", () => new Adler32, false),
      ("CRC32", () => new CRC32, true)))
    test(s"each partition has its $algorithm, and spills and output are encrypted: $encrypts") {
      val settings = Seq(
        NoBypass,
        spillEvery(500),
        "spark.spillpack.codec" -> "none",
        "spark.shuffle.checksum.algorithm" -> algorithm,
        "spark.io.encryption.enabled" -> encrypts.toString)
      withOurWriter(settings: _*) { application =>
        val directory = application.directory.toFile
        spill.set("")
        assertMoves(Exchange(2000, 4), application, { id =>
          if (id == 1999) spill.set(new String(Files.readAllBytes(Disk.files(directory.toPath, Disk.Temporary).head), ISO_8859_1))
        })
        assertMoves(Exchange(2, 4), application)
        assert(spill.get.nonEmpty && spill.get.contains(Exchange.Marker) != encrypts)
        for (data <- application.shuffleFiles) {
          assert(new String(Files.readAllBytes(data), ISO_8859_1).contains(Exchange.Marker) != encrypts)
          val expected = partitionsOf(data, application).map { bytes =>
            val sum = checksum()
            sum.update(bytes)
            sum.getValue
          }
          assert(numbersBeside(data, s"checksum.$algorithm", application) == expected)
        }
      }
    }

  test("a ShuffleDataIO plugin is started once, gets partitions in order, and hears of every end") {
    withOurWriter(WatchedStorage.Setting, OneTask, NoBypass, spillEvery(100)) { application =>
      def calls(job: => Any) = {
        job
        try WatchedStorage.calls.asScala.toList
        finally WatchedStorage.calls.clear()
      }
      val exchange = Exchange(1000, 3)
      val partitions = List("partition 0", "partition 1", "partition 2")
      assert(calls(assertMoves(exchange, application)) == "start" :: partitions ::: List("commit"))
      assert(calls(assertMoves(Exchange(0, 3), application)) == List("commit"))

      val diskIsFull: Int => Unit = partition => if (partition == 2) throw new IOException("No space left on device")
      val failed = calls(WatchedStorage.during(diskIsFull) {
        assert(messages(intercept[SparkException](assertMoves(exchange, application))).contains("No space left"))
      })
      assert(failed == partitions :+ "abort")
      assertNothingLeft(application)

      val kill: Int => Unit = _ => SparkContext.getOrCreate().killTaskAttempt(TaskContext.get().taskAttemptId(), false)
      val killed = calls(WatchedStorage.during { partition =>
        if (TaskContext.get().attemptNumber() == 0) {
          kill(partition)
          while (!TaskContext.get().isInterrupted()) Thread.`yield`()
        }
      }(assertMoves(exchange, application)))
      assert(killed == List("partition 0", "abort") ::: partitions ::: List("commit"))
      assert(application.tasks.exists(_.reason.isInstanceOf[TaskKilled]))
    }
  }

  test("a failure of the input, of a spill or of its bytes leaves nothing behind") {
    withOurWriter(NoBypass, spillEvery(100), "spark.master" -> "local[1,2]") { application =>
      val directory = application.directory.toFile
      val faults = Seq[(String, java.io.File => Unit)](
        "the input has failed" -> (_ => throw new IOException("the input has failed")),
        "Is a directory" -> { file => FileUtils.forceDelete(file); FileUtils.forceMkdir(file) },
        "spill of the shuffle is damaged" -> { file =>
          Files.write(file.toPath, Files.readAllBytes(file.toPath).updated(0, 1.toByte))
          ()
        })
      for ((message, fault) <- faults) {
        assertMoves(Exchange(1000, 3), application, { id =>
          if (id == 550 && TaskContext.get().attemptNumber() == 0)
            fault(Disk.files(directory.toPath, Disk.Temporary).head.toFile)
        })
        assert(application.tasks.exists(_.reason.toString.contains(message)), message)
        assertNothingLeft(application)
      }
    }
  }

  /** Under the old protocol all attempts of a map task share one file, as speculative ones then do. */
  test("an attempt that comes second reports the lengths of the one that won") {
    withOurWriter("spark.shuffle.useOldFetchProtocol" -> "true", "spark.spillpack.planner-sizes" -> "stored") {
      application =>
        val exchange = Exchange(3000, 3)
        val shuffled = exchange.in(application)
        def sizes = {
          assertSameRows(exchange.read(shuffled), exchange.expected)
          ShufflePrivates.statusSizes(Exchange.shuffleId(shuffled), 3)
        }
        val first = sizes
        ShufflePrivates.forgetMapOutput(Exchange.shuffleId(shuffled), 0)
        application.context.setLocalProperty("spark.spillpack.block-size", "1k")
        assert(sizes == first)
        val written = application.tasks.map(_.taskMetrics.shuffleWriteMetrics.bytesWritten).filter(_ > 0)
        assert(written.distinct.size == 2)
    }
  }
}

object WriterSuite {
  private val spill = new AtomicReference[String]
  private val Count = (rows: Iterator[_]) => rows.size
}
