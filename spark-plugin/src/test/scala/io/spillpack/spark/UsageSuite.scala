package io.spillpack.spark

import java.net.URI
import java.nio.file.Files

import scala.jdk.CollectionConverters._

import com.fasterxml.jackson.databind.{JsonNode, ObjectMapper}
import org.apache.spark.{HashPartitioner, Success, TaskContext}

import io.spillpack.spark.Workloads._
import io.spillpack.spark.internal.usage.Figures

/** The figures that an operator sees, held against Spark's own. */
class UsageSuite extends SparkSuite {
  private val json = new ObjectMapper

  private def figure(accumulators: JsonNode, nameField: String, valueField: String, name: String) =
    accumulators.elements.asScala
      .find(_.path(nameField).asText == s"spillpack.$name")
      .fold(0L)(_.get(valueField).asText.toLong)

  test("each stage has its own figures, in the REST API and in the event log") {
    withDirectory { events =>
      val settings = Seq(
        SortersSpill,
        "spark.ui.enabled" -> "true",
        "spark.eventLog.enabled" -> "true",
        "spark.eventLog.compress" -> "false",
        "spark.eventLog.rolling.enabled" -> "false",
        "spark.eventLog.dir" -> events.toUri.toString)
      val written = withPlugin(settings: _*) { application =>
        rddReduction(application).count()
        sort(application).collect()
        val context = application.context
        val api = s"${context.uiWebUrl.get}/api/v1/applications/${context.applicationId}"
        val written = for (stage <- application.stages) yield {
          val stream = URI.create(s"$api/stages/${stage.stageId}/0").toURL.openStream()
          val shown =
            try json.readTree(stream)
            finally stream.close()
          def accumulated(name: String) =
            figure(shown.get("accumulatorUpdates"), "name", "value", name)
          assert(accumulated("shuffle.storedBytes") == shown.get("shuffleWriteBytes").asLong)
          assert(
            (accumulated("spill.storedBytes") > 0) == (shown.get("diskBytesSpilled").asLong > 0))
          stage.stageId -> accumulated("shuffle.storedBytes")
        }
        assert(written.count(_._2 > 0) == 2)
        written
      }

      val logged = for {
        line <- Disk.files(events, "local-.*").flatMap(Files.readAllLines(_).asScala)
        event = json.readTree(line) if event.get("Event").asText == "SparkListenerStageCompleted"
        stage = event.get("Stage Info")
      } yield stage.get("Stage ID").asInt ->
        figure(stage.get("Accumulables"), "Name", "Value", "shuffle.storedBytes")
      assert(logged == written)
    }
  }

  test("raw bytes are those that Spark writes without compression") {
    val settings = Seq(SparksSort, SortersSpill, "spark.sql.adaptive.enabled" -> "false")
    val off = Seq("spark.shuffle.compress" -> "false", "spark.shuffle.spill.compress" -> "false")
    val (shuffled, spilled) = withSpark(settings ++ off: _*) { application =>
      application.collectKeepingSpills(asText(sort(application)))
      (application.shuffleBytes, Disk.size(application.spillFiles))
    }
    withPlugin(settings: _*) { application =>
      sort(application).collect()
      assert(application.usage("shuffle.rawBytes") == shuffled)
      assert(application.usage("spill.rawBytes") == spilled)
    }
  }

  test("the metrics and the one summary in the log have every figure") {
    var stored = 0L
    val log = Log.during {
      withPlugin(SortersSpill, "spark.spillpack.codec" -> "lz4") { application =>
        sort(application).collect()
        stored = application.shuffleBytes
        val gauges = application.gauges
        val measured =
          Seq("shuffle.rawBytes", "spill.rawBytes", "spill.storedBytes", "blocks.lz4") ++
            Seq("encodeNanos", "decodeNanos", "peakBufferBytes", "spill.peakDiskBytes")
        for (scope <- Seq("application", "executor")) {
          assert(measured.filter(name => gauges(s"$scope.$name").longValue <= 0).isEmpty)
          assert(gauges(s"$scope.shuffle.storedBytes").longValue == stored)
          assert(gauges(s"$scope.shuffle.ratio").doubleValue > 1)
        }
        assert(gauges("jvm.fallbacks").longValue == 0)
      }
    }
    val summaries = log.filter(_.startsWith("INFO Spillpack summary"))
    assert(summaries.size == 1)
    assert(summaries.head.contains(s"${Figures.bytes(stored)} stored"))
    assert(!summaries.head.contains(" -"), "an unmeasured figure")
  }

  test("failed attempts count on the executor, but not for the application") {
    def job(application: Application, failing: Boolean) =
      pairs(application)
        .partitionBy(new HashPartitioner(2))
        .sortByKey(numPartitions = 2)
        .map { pair =>
          if (failing && TaskContext.get().attemptNumber() == 0) sys.error("after the spill")
          pair
        }
        .count()
    val settings = Seq(SortersSpill, "spark.master" -> "local[2,3]")
    val figures = Seq("shuffle.rawBytes", "spill.rawBytes")
    val expected = withPlugin(settings: _*) { application =>
      job(application, failing = false)
      figures.map(application.usage)
    }
    withPlugin(settings: _*) { application =>
      job(application, failing = true)
      assert(application.tasks.count(_.reason != Success) == 2)
      assert(figures.map(application.usage) == expected)
      assert(application.gauges("executor.spill.rawBytes").longValue == 2 * expected(1))
    }
  }
}
