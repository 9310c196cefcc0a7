package io.spillpack.spark.join

import java.net.URI
import java.nio.charset.StandardCharsets.UTF_8

import org.apache.commons.io.IOUtils
import org.apache.spark.SparkException
import org.apache.spark.sql.SparkSessionExtensions
import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.execution.{ColumnarRule, FormattedMode, SparkPlan}
import org.apache.spark.sql.execution.joins.ShuffledJoin

import io.spillpack.spark.Log
import io.spillpack.spark.internal.join.TaskJoin
import io.spillpack.spark.internal.plan.PlanExtension
import io.spillpack.spark.internal.usage.Figures

/** What a user sees of the hash join. `JoinMatrixSuite` has every type of join and of key. */
class HashJoinSuite extends JoinSuite {
  test("a hash join that fails on stock finishes, and shows what it spilled") {
    withSpark(memory(1024): _*) { stock =>
      createTables(stock)
      val failure = intercept[SparkException](stock.sql(HashJoin).collect())
      assert(messages(failure).toLowerCase.contains("memory"))
    }
    // Under a weaker codec the shuffle would spill too, and add to the tasks' figures.
    val settings = Seq("spark.spillpack.shuffle.codec" -> "auto", "spark.ui.enabled" -> "true")
    withPlugin(memory(1024) ++ settings: _*) { application =>
      createTables(application)
      assert(application.sql(HashJoin).queryExecution.toString.contains("HybridHashJoin"))
      val ran = new Ran(application.sql(HashJoin))
      assert(ran.batches > 2)
      assert(ran.metric("numOutputRows") == ran.rows.size)
      assert(ran.metric(TaskJoin.PEAK_MEMORY) <= 1024 * 1024)
      assert(ran.metric(TaskJoin.RAW_SPILL) == application.total(_.memoryBytesSpilled))
      assert(ran.metric(TaskJoin.STORED_SPILL) == application.spillBytes)
      assert(application.usage("spill.storedBytes") == application.spillBytes)
      val tab = IOUtils.toString(URI.create(s"${application.context.uiWebUrl.get}/spillpack/"), UTF_8)
      val joinTable = tab.substring(tab.indexOf("Hash joins that spilled")).split("</table>").head
      for (cell <- Seq(ran.batches.toString, Figures.bytes(application.spillBytes)))
        assert(joinTable.contains(s">$cell<"))
      val execution = ran.query.queryExecution
      for (text <- Seq(execution.executedPlan.toString, execution.explainString(FormattedMode)))
        assert(text.contains(s"batches: ${ran.batches}, peak memory: "))
      assertSameRows(ran.rows.sorted, reference(application, HashJoin).rows.sorted)

      val types = JoinCases.types(s"l.k = r.k AND ${JoinCases.Condition}")
      for ((query, index) <- types.zipWithIndex.drop(7)) {
        val modes = Seq(Adaptive -> (index % 2 == 0).toString, Codegen -> (index < 9).toString)
        assert(checked(application, query, modes: _*).spilled)
      }
      // With no operator above to fuse with, the join passes on whole rows.
      for (kind <- Seq("FULL", "ANTI")) {
        val whole = s"SELECT * FROM l $kind JOIN r ON l.k = r.k AND ${JoinCases.Condition}"
        assert(checked(application, whole, Prefer).spilled)
      }
    }
  }

  test("the setting chooses which joins are replaced") {
    withPlugin(memory(64 * 1024): _*) { application =>
      createTables(application)
      def joins(query: String, settings: Setting*) = withSession(application, settings: _*) {
        val plan = application.sql(query).queryExecution.executedPlan.toString
        "\\w+Join".r.findAllIn(plan).toList
      }
      val plain = HashJoin.replace("/*+ SHUFFLE_HASH(r) */", "")
      val stockCodec = "spark.spillpack.spill.codec" -> "stock"
      val ownCodec = "spark.spillpack.spill.codec" -> "auto"
      assert(joins(HashJoin, ownCodec) == List("HybridHashJoin"))
      assert(joins(HashJoin, Mode -> "off") == List("ShuffledHashJoin"))
      assert(joins(HashJoin, stockCodec) == List("ShuffledHashJoin"))
      assert(joins(HashJoin, stockCodec, Mode -> "spill") == List("HybridHashJoin"))
      assert(joins(HashJoin, Prefer, "spark.spillpack.dry-run" -> "true") == List("ShuffledHashJoin"))
      for (query <- Seq(HashJoin, plain))
        assert(joins(query, Prefer, "spark.spillpack.enabled" -> "false") == joins(query, Mode -> "off"))
      assert(joins(plain) == List("SortMergeJoin"))
      assert(joins(plain, Prefer) == List("HybridHashJoin"))
      assert(joins(HashJoin.replace("SHUFFLE_HASH", "MERGE"), Prefer) == List("SortMergeJoin"))
      assert(joins(HashJoin.replace("SHUFFLE_HASH", "BROADCAST"), Prefer) == List("BroadcastHashJoin"))
      assert(messages(intercept[Exception](joins(plain, Mode -> "always"))).contains(Mode))

      // The planner does not know that the filter leaves little of the larger table.
      val filtered = s"SELECT $Columns FROM (SELECT * FROM l WHERE id < 3000) l " +
        "JOIN (SELECT * FROM r WHERE HASH(id) % 50 = 0) r ON l.k = r.k"
      val ran = checked(application, filtered, Prefer)
      assert(ran.hybrids.head.simpleString(100).contains("BuildRight"))
      val swapped = filtered.replace("id < 3000", "HASH(id) % 40 = 0").replace("% 50 =", "% 2 =")
      assert(checked(application, swapped, Prefer).hybrids.head.simpleString(100).contains("BuildLeft"))
      assert(!ran.spilled && ran.nodes("Sort").isEmpty)
    }
  }

  test("a user's own extension stays, and sees Spark's join before it is replaced") {
    val extension = "spark.sql.extensions" -> classOf[HashJoinSuite.Watcher].getName
    withPlugin(memory(1024) :+ extension: _*) { application =>
      createTables(application)
      assert(new Ran(application.sql(HashJoin)).spilled)
      assert(HashJoinSuite.seen == Set("ShuffledHashJoin"))
    }
  }

  test("a plan that an accelerator has touched keeps Spark's join") {
    val extension = "spark.sql.extensions" -> classOf[comet.Accelerator].getName
    withPlugin(memory(64 * 1024) ++ Seq(extension, Prefer): _*) { application =>
      createTables(application)
      for (adaptive <- Seq("true", "false")) {
        val ran = withSession(application, Adaptive -> adaptive)(new Ran(application.sql(HashJoin)))
        assert(ran.nodes("Accelerated").size == 1 && ran.nodes("ShuffledHashJoin").size == 1)
      }
    }
  }

  test("on an unknown Spark the join stays off, with one warning") {
    val conf = new org.apache.spark.SparkConf(false)
    val log = Log.during(PlanExtension.install(conf, "5.0.0"))
    assert(log == Seq("WARN Spillpack has no hash join or sort for Spark 5.0.0. Compression is on."))
    assert(!conf.contains("spark.sql.extensions"))
  }
}

object HashJoinSuite {
  @volatile private var seen = Set.empty[String]

  /** Looks at plans where Comet, Gluten and RAPIDS do. */
  final class Watcher extends (SparkSessionExtensions => Unit) {
    override def apply(extensions: SparkSessionExtensions): Unit =
      extensions.injectColumnar { _ =>
        new ColumnarRule {
          override def preColumnarTransitions: Rule[SparkPlan] = new Rule[SparkPlan] {
            override def apply(plan: SparkPlan): SparkPlan = {
              seen ++= plan.collect { case join: ShuffledJoin => join.nodeName }
              plan
            }
          }
        }
      }
  }
}
