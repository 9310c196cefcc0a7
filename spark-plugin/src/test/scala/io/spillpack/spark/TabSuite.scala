package io.spillpack.spark

import java.net.URI
import java.nio.charset.StandardCharsets.UTF_8

import org.apache.spark.SparkPrivates
import org.apache.spark.deploy.history.History
import org.apache.spark.storage.StorageLevel

import io.spillpack.spark.internal.usage.Figures

/** The UI tab as it is served. BrowserSuite has it drawn. */
class TabSuite extends SparkSuite {
  private def get(address: String): String = {
    val stream = URI.create(address).toURL.openStream()
    try new String(stream.readAllBytes(), UTF_8)
    finally stream.close()
  }

  private def content(page: String) = page.substring(page.indexOf("<div id='spillpack'>"), page.lastIndexOf("</table>"))

  test("the tab leads with the saving and names stages, on the driver and in the history server") {
    withDirectory { events =>
      val logged = Seq("spark.eventLog.enabled" -> "true", "spark.eventLog.dir" -> events.toString)
      val (id, live) = withSpark(Plugin +: SortersSpill +: ("spark.ui.enabled" -> "true") +: logged: _*) { application =>
        val ui = application.context.uiWebUrl.get
        assert(get(s"$ui/jobs/").contains("/spillpack/"))
        assert(get(s"$ui/spillpack/").contains("No recent stage"))

        Workloads.sort(application).collect()
        application.context.setJobDescription("a < b & <i>c</i>")
        Workloads.rddReduction(application).count()
        val stored = application.shuffleBytes
        val saved = Figures.bytes(
          application.usage("shuffle.stockBytes") - stored + application.usage("spill.stockBytes") - application.usage("spill.storedBytes"))
        val page = get(s"$ui/spillpack/")
        assert(page.contains(s">Spillpack saved an estimated $saved,"))
        assert(page.contains(s">${Figures.bytes(stored)}<"))
        assert(">Version \\S+ started with shuffle codec .*, sort on, hash join spill\\.<".r.findFirstIn(page).nonEmpty)
        assert(page.contains("Sorts that spilled") && page.contains(s">${Figures.bytes(application.usage("sort.storedBytes"))}<"))
        assert(page.contains("a &lt; b &amp; &lt;i&gt;c&lt;/i&gt;"))
        val link = "href='([^']*)'>Query [0-9]+</a>: collect at TabSuite".r.findFirstMatchIn(page)
        assert(get(URI.create(s"$ui/spillpack/").resolve(link.get.group(1)).toString).contains("Exchange"))
        (application.context.applicationId, content(page))
      }
      val stockId = withSpark(logged: _*) { application =>
        Workloads.rddReduction(application).count()
        application.context.applicationId
      }

      History.serving(events) { server =>
        assert(get(s"$server/history/$id/jobs/").contains("/spillpack/"))
        assert(content(get(s"$server/history/$id/spillpack/")) == live)
        assert(!get(s"$server/history/$stockId/jobs/").contains("/spillpack/"))
      }
    }
  }

  test("one query's dry run is kept apart from what the others saved, in the log and both tabs") {
    withDirectory { events =>
      val settings = Seq(Plugin, "spark.ui.enabled" -> "true", "spark.eventLog.enabled" -> "true", "spark.eventLog.dir" -> events.toString)
      var (id, live, sentences) = ("", "", "")
      val log = Log.during {
        withSpark(settings: _*) { application =>
          Workloads.sort(application).collect()
          val (stored, stock) = (application.shuffleBytes, application.usage("shuffle.stockBytes"))
          application.sql("SET `spark.spillpack.dry-run`=true")
          application.sql(s"SELECT id, name FROM ${Workloads.Events} DISTRIBUTE BY id").collect()
          val dryRunStock = application.shuffleBytes - stored
          assert(application.usage("shuffle.dryRunStockBytes") == dryRunStock)

          def saving(stock: Long, ours: Long) = s"saved an estimated ${Figures.bytes(stock - ours)}, " +
            s"or ${Math.round(100.0 * (stock - ours) / stock)}% of the ${Figures.bytes(stock)} that your own codec"
          sentences = s"Spillpack ${saving(stock, stored)} would have written. In the stages that were dry runs, " +
            s"it would have ${saving(dryRunStock, application.usage("shuffle.dryRunBytes"))} wrote. " +
            s"Plain zstd would have saved an estimated ${Math.round(100.0 * (dryRunStock - application.usage("shuffle.dryRunZstdBytes")) / dryRunStock)}%."
          id = application.context.applicationId
          live = content(get(s"${application.context.uiWebUrl.get}/spillpack/"))

          def table(name: String) = live.split("<table id='").find(_.startsWith(s"spillpack-$name'")).get
          for ((tables, bytes) <- Seq(Seq("totals", "stages") -> stock, Seq("dry-run", "dry-run-stages") -> dryRunStock)) {
            assert(tables.forall(table(_).contains(s"customkey='$bytes'")))
            assert("\\.\\./stages/".r.findAllIn(table(tables.last)).size == 1)
          }
        }
      }
      assert(live.contains(s">$sentences<"))
      assert(log.exists(_.contains(s"summary: $sentences")))
      History.serving(events)(server => assert(content(get(s"$server/history/$id/spillpack/")) == live))
    }
  }

  test("broadcasts that Spark moves to disk are no cache, but cached blocks that it moves are") {
    withPlugin("spark.ui.enabled" -> "true", "spark.rdd.compress" -> "true") { application =>
      def showsCacheAfterEviction() = {
        val evicted = application.context.parallelize(Seq(1), 1).map(_ => SparkPrivates.evictBlocks()).first()
        assert(evicted > 0)
        get(s"${application.context.uiWebUrl.get}/spillpack/").contains(">Cache<")
      }
      application.context.broadcast((0 until 1000).toList)
      assert(!showsCacheAfterEviction())
      assertWrittenBy("stock", Disk.files(application.directory, "broadcast_0"))
      assert(application.usage("other.rawBytes") == 0)

      Workloads.pairs(application).persist(StorageLevel.MEMORY_AND_DISK).count()
      assert(showsCacheAfterEviction())
      assertWrittenBy(codec, application.cacheFiles)
    }
  }
}
