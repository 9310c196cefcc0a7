package io.spillpack.spark

import java.io.IOException
import java.nio.charset.StandardCharsets.UTF_8
import java.nio.file.Files

import org.apache.spark.{SparkConf, SparkContext}
import org.apache.spark.api.plugin.{DriverPlugin, ExecutorPlugin, PluginContext, SparkPlugin}
import org.apache.spark.io.ZStdCompressionCodec
import org.apache.spark.shuffle.FallingBackManager

import io.spillpack.spark.internal.plan.PlanExtension
import io.spillpack.spark.internal.release.Releases
import io.spillpack.spark.internal.usage.Status
import io.spillpack.spark.join.comet.AcceleratorPlugin

/** What the plugin checks, says and changes as an application starts. */
class StartUpSuite extends SparkSuite {
  private def warningsOf(settings: Setting*)(body: Application => Any): Seq[String] =
    Log.during(withPlugin(settings: _*)(body)).filter(_.matches("(?i)WARN .*spillpack.*"))

  private def shuffle(application: Application) = Workloads.rddReduction(application).count()

  test("a bad value stops the application, and the next one starts") {
    val failure = intercept[IllegalArgumentException] {
      withPlugin("spark.spillpack.spill.codec" -> "gzip")(_ => fail("it started"))
    }
    for (word <- Seq("spark.spillpack.spill.codec", "gzip", "auto", "zstd", "lz4", "stock"))
      assert(failure.getMessage.contains(word))
    assert(warningsOf()(shuffle).isEmpty)
  }

  test("an unknown key gets one warning in each application, with the nearest real key") {
    for (_ <- 1 to 2) {
      val warnings = warningsOf("spark.spillpack.blocksize" -> "64k")(Workloads.sort(_).collect())
      assert(warnings.size == 1)
      assert(warnings.head.contains("spark.spillpack.block-size"))
    }
  }

  test("the user's own codec stays set, and the codec stock goes back to it") {
    val warnings = warningsOf("spark.io.compression.codec" -> "snappy") { application =>
      shuffle(application)
      val ours = application.shuffleFiles
      assertWrittenBy(codec, ours, usersCodec = "snappy")
      application.context.setLocalProperty("spark.spillpack.codec", "stock")
      shuffle(application)
      val stock = application.shuffleFiles.diff(ours)
      assertWrittenBy("stock", stock, usersCodec = "snappy")
      intercept[IOException](assertWrittenBy("stock", stock, usersCodec = "lz4"))
    }
    assert(warnings.isEmpty)
  }

  test("a foreign shuffle manager gets one warning, and its fallback stays in the user's codec") {
    val foreign = "spark.shuffle.manager" -> classOf[FallingBackManager].getName
    val warnings = warningsOf(foreign, SortersSpill) { application =>
      application.collectKeepingSpills(Workloads.asText(Workloads.sort(application)))
      val byStock = application.shuffleFiles
      assertWrittenBy("stock", byStock)
      assertWrittenBy(codec, application.spillFiles)
      application.sql("SET `spark.spillpack.planner-sizes`=stored")
      assert(Workloads.sort(application).collect().length == Workloads.Rows)
      assertWrittenBy(codec, application.shuffleFiles.diff(byStock))
    }
    assert(warnings.size == 1)
    assert(warnings.head.contains("Shuffles bypass Spillpack") && warnings.head.contains(foreign._2))
  }

  test("turning compression off wins over the plugin, which says so") {
    val keys = Seq("spark.shuffle.compress", "spark.shuffle.spill.compress")
    val warnings = warningsOf(SparksSort +: SortersSpill +: keys.map(_ -> "false"): _*) { application =>
      Workloads.sort(application).collect()
      assert(application.spillBytes > 0)
      assert(application.usage("shuffle.rawBytes") + application.usage("spill.rawBytes") == 0)
    }
    assert(keys.forall(key => warnings.exists(_.contains(s"$key=false wins"))))
  }

  test("it works in a list of plugins, and changes no setting but the list of extensions") {
    val others = classOf[IdlePlugin].getName
    val differsEachRun = "spark\\.(app|driver|local|plugins|spillpack|sql.warehouse)\\b.*"
    def settings(application: Application) =
      application.context.getConf.getAll.filterNot(_._1.matches(differsEachRun)).toSet

    val stock = withSpark("spark.plugins" -> others)(settings)
    withPlugin("spark.plugins" -> s"$others,${Plugin._2}") { application =>
      shuffle(application)
      assertWrittenBy(codec, application.shuffleFiles)
      assert(settings(application) == stock + ("spark.sql.extensions" -> classOf[PlanExtension].getName))
    }
  }

  test("the fleet's list of plugins is not displaced by a job's, which may name the plugin too") {
    for (jobs <- Seq(classOf[IdlePlugin].getName, Plugin._2)) {
      val log = Log.during {
        withSpark("spark.plugins.defaultList" -> Plugin._2, "spark.plugins" -> jobs) { application =>
          shuffle(application)
          assert(application.usage("shuffle.storedBytes") == application.shuffleBytes)
        }
      }
      assert(log.count(_.contains("Spillpack is on")) == 1)
    }
  }

  // Only the jar knows its version, so it/install holds that.
  test("the first line and the summary give the version and what is on") {
    val lz4 = "spark.spillpack.codec" -> "lz4"
    val expected = Seq(
      Seq(lz4) -> "shuffle codec lz4, spill codec lz4, sort on, hash join spill",
      Seq(lz4, SparksSort, "spark.shuffle.manager" -> classOf[FallingBackManager].getName) ->
        "another engine's shuffle, spill codec lz4, sort off, hash join spill",
      Seq(lz4, "spark.sql.sort.enableRadixSort" -> "false") -> "shuffle codec lz4, spill codec lz4, sort off, hash join spill",
      Seq(lz4, "spark.plugins.defaultList" -> classOf[AcceleratorPlugin].getName) ->
        "shuffle codec lz4, spill codec lz4, sort off, hash join off",
      Seq("spark.spillpack.codec" -> "stock") -> "shuffle codec stock, spill codec stock, sort off, hash join off")
    for ((settings, features) <- expected) {
      val log = Log.during(withPlugin(settings: _*)(_ => ()))
      for (line <- Seq("is on", "summary"))
        assert(log.count(_.matches(s"INFO Spillpack $line: .*Version \\S+ started with $features\\..*")) == 1, log)
    }
  }

  test("an executor warns if its driver has another release") {
    val warnings = Log.during(withSpark("spark.plugins" -> classOf[NewerDriverPlugin].getName)(_ => ()))
      .filter(_.startsWith("WARN Two releases"))
    assert(warnings.size == 1)
    assert(warnings.head.contains(s"this executor has ${Releases.running()}, and its driver 99.0.0"))
  }

  /** A history server picks the codec by the file's suffix, and has no plugin. */
  test("a compressed event log is still Spark's own zstd") {
    withDirectory { events =>
      withPlugin(
        "spark.eventLog.enabled" -> "true",
        "spark.eventLog.compress" -> "true",
        "spark.eventLog.rolling.enabled" -> "false",
        "spark.eventLog.dir" -> events.toUri.toString)(shuffle)

      val logs = Disk.files(events, "local-.*\\.zstd")
      assert(logs.size == 1)
      val log = new ZStdCompressionCodec(new SparkConf(false))
        .compressedInputStream(Files.newInputStream(logs.head))
      try assert(new String(log.readAllBytes(), UTF_8).contains("spillpack.shuffle.storedBytes"))
      finally log.close()
    }
  }

  test("a native library that cannot load stops the start-up with one message that names the fix") {
    withDirectory { directory =>
      // zstd-jni then loads this file in place of its own, and fails as it does on noexec.
      val broken = s"-DZstdNativePath=${Files.createFile(directory.resolve("empty.so"))}"
      val (status, printed) = ChildJvm.run(directory, StartOnly, Seq(broken))
      assert(status == 1, printed)
      assert(!printed.contains("started"))
      assert(printed.linesIterator.count(_.contains("-Djava.io.tmpdir=")) == 1, printed)
    }
  }
}

class IdlePlugin extends SparkPlugin {
  override def driverPlugin(): DriverPlugin = null
  override def executorPlugin(): ExecutorPlugin = null
}

/** Spillpack, whose executors hear from the driver that it is release 99.0.0. */
class NewerDriverPlugin extends SparkPlugin {
  private val plugin = new SpillpackPlugin

  override def driverPlugin(): DriverPlugin = plugin.driverPlugin()

  override def executorPlugin(): ExecutorPlugin = new ExecutorPlugin {
    private val executor = plugin.executorPlugin()

    override def init(context: PluginContext, fromDriver: java.util.Map[String, String]): Unit = {
      val changed = new java.util.HashMap[String, String](fromDriver)
      changed.put(Status.VERSION, "99.0.0")
      executor.init(context, changed)
    }

    override def shutdown(): Unit = executor.shutdown()
  }
}

/** Starts and stops an application, in a JVM of its own. */
object StartOnly {
  def main(arguments: Array[String]): Unit = {
    val conf = new SparkConf(false)
      .set("spark.plugins", classOf[SpillpackPlugin].getName)
      .set("spark.ui.enabled", "false")
    val context = new SparkContext("local", "start only", conf)
    println("started")
    context.stop()
  }
}
