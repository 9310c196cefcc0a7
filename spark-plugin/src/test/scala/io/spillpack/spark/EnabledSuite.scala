package io.spillpack.spark

import java.nio.file.{Files, Paths}

import scala.jdk.CollectionConverters._

import org.apache.spark.storage.StorageLevel

import io.spillpack.spark.Workloads._
import io.spillpack.spark.internal.task.SparkSettings

/** spark.spillpack.enabled=false, held against a Spark that has no Spillpack. */
class EnabledSuite extends SparkSuite {
  private val Key = "spark.spillpack.enabled"

  /** Each of these would show, if it had any effect. */
  private val Common = Seq(
    SortersSpill,
    "spark.rdd.compress" -> "true",
    "spark.sql.adaptive.advisoryPartitionSizeInBytes" -> "16k",
    "spark.sql.adaptive.coalescePartitions.parallelismFirst" -> "false",
    "spark.spillpack.spill.codec" -> "zstd",
    "spark.spillpack.hash-join" -> "prefer")
  private val NoRoom = "spark.spillpack.temp-file-limit" -> "0"

  /** Runs a hash join, a merge join and a sort into the cache, and returns all that shows of it. */
  private def run(application: Application): Seq[Any] = {
    def files = application.shuffleFiles ++ application.cacheFiles
    val (before, spilledBefore) = (files, application.spillBytes)
    val query = application.sql(
      s"""SELECT /*+ SHUFFLE_HASH(b) */ a.id, b.name, c.price
         |FROM $Events a JOIN $Events b ON a.id = b.id JOIN $Events c ON a.account = c.id
         |SORT BY b.name, a.id""".stripMargin)
    val rows = query.collect().map(_.toString).toSeq
    val plan = query.queryExecution.executedPlan.toString.replaceAll("(#|plan_id=)[0-9]+", "")
    val cached = application.session.range(1000).persist(StorageLevel.DISK_ONLY)
    assert(cached.collect().length == 1000)
    val written = files.diff(before).map(file => java.util.Arrays.hashCode(Files.readAllBytes(file))).sorted
    cached.unpersist(blocking = true)
    assert(application.spillBytes > spilledBefore)
    Seq(plan, rows.hashCode, written, application.spillBytes - spilledBefore)
  }

  private lazy val stock = withSpark(Common: _*)(run)

  for ((route, setting) <- Seq("plugin" -> Plugin, "codec class" -> CodecAlone)) {
    test(s"an application has stock's plans, rows and files until a session enables the $route") {
      val expected = stock
      val log = Log.during {
        withSpark(Common ++ Seq(setting, Key -> "false", NoRoom): _*) { application =>
          assert(run(application) == expected)
          if (setting == Plugin)
            assert(application.gauges.filter(_._2.doubleValue != 0).isEmpty)

          val before = application.shuffleFiles
          application.sql(s"SET $Key=true")
          application.sql(s"SET `${NoRoom._1}`=off")
          sort(application).collect()
          assertWrittenBy("auto", application.shuffleFiles.diff(before))
        }
      }
      assert(!log.exists(_.matches("(?i)WARN .*spillpack.*")))
      assert(log.exists(_.contains("Spillpack is off")) == (setting == Plugin))
    }

    test(s"a session that disables the $route has them too, and reads what was written before") {
      val expected = stock
      withSpark(Common :+ setting: _*) { application =>
        val shuffled = rddReduction(application)
        val rows = shuffled.collect().toSeq
        assertWrittenBy("auto", application.shuffleFiles)

        application.sql(s"SET $Key=false")
        application.sql(s"SET `${NoRoom._1}`=${NoRoom._2}")
        assert(run(application) == expected)
        application.context.setLocalProperty(Key, "false")
        assertSameRows(shuffled.collect().toSeq, rows)
      }
    }
  }

  test("the settings page lists each of Spark's own keys with its default") {
    val page = new String(Files.readAllBytes(Paths.get("..", "docs", "settings.md")), "UTF-8")
    val table = page.substring(page.indexOf("## Spark"), page.indexOf("## Flink"))
    val rows = "(?m)^\\| `(.+?)` \\| `?(.+?)`? \\|".r.findAllMatchIn(table).map(_.subgroups).toList
    assert(rows == SparkSettings.OWN.asScala.map(key => List(key.key, Option(key.defaultText).getOrElse("unset"))))
  }
}
