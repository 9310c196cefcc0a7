package io.spillpack.spark

import java.io.ByteArrayInputStream
import java.nio.file.{Files, Path}
import java.nio.file.attribute.PosixFilePermissions

import org.apache.spark.{HashPartitioner, SparkException}

import io.spillpack.spark.Workloads._
import io.spillpack.stream.SpillpackInputStream

/** SET, temp-file-limit, log-temp-files and sample.dir. */
class ControlSuite extends SparkSuite {
  private def sortInOneTask(application: Application) =
    application.sql(s"SELECT /*+ REPARTITION(1) */ * FROM $Events").sortWithinPartitions("name")

  for ((route, setting) <- Seq("plugin" -> Plugin, "codec class" -> CodecAlone)) {
    test(s"SET changes the codec from the next query on, with the $route") {
      withSpark(setting, SortersSpill, "spark.spillpack.codec" -> codec) { application =>
        def assertNextQueryUses(name: String) = {
          val before = application.shuffleFiles
          assert(sort(application).collect().length == Rows)
          assertWrittenBy(name, application.shuffleFiles.diff(before))
        }
        assertNextQueryUses(codec)
        application.sql("SET spark.spillpack.codec=LZ4")
        assertNextQueryUses("lz4")
        application.sql("SET spark.spillpack.codec=stock")
        assertNextQueryUses("stock")

        application.sql("SET spark.spillpack.codec=gzip")
        val refusal = messages(intercept[Exception](sort(application).collect()))
        assert(refusal.contains("'gzip' for spark.spillpack.codec: expected one of auto"))

        application.sql("RESET spark.spillpack.codec")
        assertNextQueryUses(codec)
      }
    }
  }

  test("a local property changes the codec of an RDD job, spills included") {
    withPlugin(SortersSpill) { application =>
      application.context.setLocalProperty("spark.spillpack.codec", "lz4")
      application.collectKeepingSpills(rddSort(application))
      assertWrittenBy("lz4", application.shuffleFiles)
      assertWrittenBy("lz4", application.spillFiles)
    }
  }

  test("temp-file-limit allows exactly the limit, and a task that passes it leaves no file") {
    withPlugin(SortersSpill) { application =>
      sortInOneTask(application).collect()
      val needed = application.usage("spill.peakDiskBytes")

      application.sql(s"SET `spark.spillpack.temp-file-limit`=$needed")
      assert(sortInOneTask(application).collect().length == Rows)

      application.sql(s"SET `spark.spillpack.temp-file-limit`=${needed - 1}")
      val refusal = messages(intercept[SparkException](sortInOneTask(application).collect()))
      assert(refusal.contains(s"need $needed bytes on disk, over the limit of ${needed - 1} bytes"))
      assert(refusal.contains("spark.spillpack.temp-file-limit"))
      assert(application.temporaryFiles.isEmpty)
    }
  }

  /** Spark then spills from within an allocation, and reports a failure as a lack of memory. */
  test("temp-file-limit is named when it stops a spill that a lack of memory has forced") {
    val littleMemory = Seq(
      "spark.testing.memory" -> (8L << 20).toString,
      "spark.testing.reservedMemory" -> "0")
    val query = "SELECT REPEAT(STRING(id), 100) AS text FROM RANGE(0, 20000, 1, 1) SORT BY text"
    withPlugin(SparksSort +: littleMemory: _*) { application =>
      def sortedRows() = application.sql(query).queryExecution.toRdd.count()
      assert(sortedRows() == 20000)
      val limit = application.usage("spill.peakDiskBytes") / 2
      assert(limit > 0)

      application.context.setLocalProperty("spark.spillpack.temp-file-limit", limit.toString)
      val refusal = messages(intercept[SparkException](sortedRows()))
      assert(refusal.contains("SparkOutOfMemoryError"))
      assert(refusal.contains(s"over the limit of $limit bytes in spark.spillpack.temp-file-limit"))
      assert(application.temporaryFiles.isEmpty)

      application.context.setLocalProperty("spark.spillpack.temp-file-limit", null)
      assert(sortedRows() == 20000)
    }
  }

  for (encrypted <- Seq(false, true))
    test(s"temp-file-limit does not count spills that Spark has deleted, with encryption $encrypted") {
      val windowsSpill = Seq(
        Encryption._1 -> encrypted.toString,
        "spark.sql.windowExec.buffer.in.memory.threshold" -> "100",
        "spark.sql.windowExec.buffer.spill.threshold" -> "150",
        "spark.sql.shuffle.partitions" -> "1")
      val query = s"SELECT *, SUM(price) OVER (PARTITION BY id % 20) FROM $Events"
      withPlugin(windowsSpill: _*) { application =>
        application.sql(query).collect()
        val limit = application.usage("spill.storedBytes") / 10
        application.sql(s"SET `spark.spillpack.temp-file-limit`=$limit")
        assert(application.sql(query).collect().length == Rows)
        assert(application.usage("spill.peakDiskBytes") > 0)
      }
    }

  test("5,000 spills of one task are all counted") {
    val settings = Seq(spillEvery(1), "spark.spillpack.temp-file-limit" -> "1g")
    withPlugin(settings: _*) { application =>
      val sums = application.context.parallelize(0 until 10100, 1).map(key => (key, 1))
        .combineByKey[Int](identity[Int] _, (_: Int) + (_: Int), (_: Int) + (_: Int), new HashPartitioner(1), mapSideCombine = false)
      assert(application.collectKeepingSpills(sums).size == 10100)
      assert(application.spillFiles.size >= 5000)
      assert(application.usage("spill.peakDiskBytes") == Disk.size(application.spillFiles))
    }
  }

  test("temp-file-limit holds for RDD spills, under encryption and under the codec stock") {
    for (setting <- Seq(Encryption, "spark.spillpack.codec" -> "stock")) {
      withPlugin(SortersSpill, setting, "spark.spillpack.temp-file-limit" -> "1 KB") {
        application =>
          val refusal = messages(intercept[SparkException](rddSort(application).count()))
          assert(refusal.contains("over the limit of 1024 bytes"))
      }
    }
  }

  test("log-temp-files logs each spill file of at least that size, once") {
    // With small batches the RDD sorter writes several streams to a file.
    withPlugin(SortersSpill, "spark.shuffle.spill.batchSize" -> "300") { application =>
      val sorted = rddSort(application)
      def logged(size: Long): Seq[String] = {
        application.spillFiles.foreach(Files.delete)
        application.context.setLocalProperty("spark.spillpack.log-temp-files", size.toString)
        Log.during(application.collectKeepingSpills(sorted)).filter(_.startsWith("INFO Spill of"))
      }
      val lines = logged(0)
      val files = application.spillFiles
      assert(lines.size == files.size)
      for (file <- files)
        assert(
          lines.count(
            _.matches(s".* ${Files.size(file)} bytes by task .*${file.getFileName}")) == 1)

      val sizes = files.map(Files.size)
      assert(logged(sizes.max).size == sizes.count(_ == sizes.max))
      assert(logged(sizes.max + 1).isEmpty)
      assert(logged(-1).isEmpty)
    }
  }

  test("log-temp-files names each encrypted file once, though it holds several streams") {
    val settings = Seq(SortersSpill, Encryption, "spark.shuffle.spill.batchSize" -> "300")
    withPlugin(settings :+ ("spark.spillpack.log-temp-files" -> "0"): _*) { application =>
      val lines = Log.during(application.collectKeepingSpills(rddSort(application))).filter(_.startsWith("INFO Spill of"))
      assert(lines.nonEmpty)
      assert(lines.map(_.split('/').last).sorted == application.spillFiles.map(_.getFileName.toString).sorted)
    }
  }

  private def sampling(directory: Path) =
    Seq(
      SortersSpill,
      "spark.spillpack.codec" -> "auto",
      "spark.spillpack.sample.dir" -> s"$directory")

  test("sample.dir gets the uncompressed blocks of shuffles and spills, for their owner alone") {
    withDirectory { samples =>
      withPlugin(sampling(samples): _*) { application =>
        sort(application).collect()
        for (kind <- Seq("shuffle", "spill")) {
          val files = Disk.files(samples, s"$kind-.*")
          val blocks = files.map(file =>
            new SpillpackInputStream(new ByteArrayInputStream(Files.readAllBytes(file))))
          // The job has fewer blocks than a sample holds.
          assert(
            blocks.map(_.readAllBytes().length.toLong).sum == application.usage(s"$kind.rawBytes"))
          assert(
            files.map(Files.getPosixFilePermissions(_)).toSet == Set(
              PosixFilePermissions.fromString("rw-------")))
        }
      }
    }
  }

  for ((route, setting) <- Seq("plugin" -> Plugin, "codec class" -> CodecAlone))
    test(s"under I/O encryption the $route takes no samples, and says so once") {
      withDirectory { samples =>
        val log = Log.during {
          withSpark(setting +: Encryption +: sampling(samples.resolve("application")): _*) { application =>
            sort(application).collect()
            application.sql(s"SET spark.spillpack.sample.dir=${samples.resolve("session")}")
            sort(application).collect()
            application.sql("SET `spark.spillpack.dry-run`=true")
            sort(application).collect()
            assert(application.spillBytes > 0)
          }
        }
        assert(samples.toFile.list().isEmpty)
        assert(log.count(_.startsWith("WARN Spillpack takes no samples")) == 1)
      }
    }

  test("a failure to sample fails no job") {
    withDirectory { directory =>
      val beneathFile = Files.createFile(directory.resolve("file")).resolve("samples")
      val log = Log.during(withPlugin(sampling(beneathFile): _*)(application =>
        assert(rddSort(application).count() == Rows)))
      assert(log.exists(line => line.startsWith("WARN") && line.contains(beneathFile.toString)))
    }
  }
}
