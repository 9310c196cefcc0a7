package io.spillpack.spark.sorter

import org.apache.spark.sql.DataFrame

import io.spillpack.spark.Application
import io.spillpack.spark.SizedJob.advisory
import io.spillpack.spark.Workloads.Events
import io.spillpack.spark.join.comet.Accelerator

/** Where the sort stands in for Spark's, and that nothing else in a plan changes. */
class SortPlanSuite extends SortSuite {
  private val Window = s"SELECT id, RANK() OVER (PARTITION BY side ORDER BY name, id) FROM $Events ORDER BY id DESC"

  private def ran(application: Application, query: String): DataFrame = {
    val result = application.sql(query)
    result.collect()
    result
  }

  test("five settings each keep Spark's sort") {
    withOurWriter() { application =>
      val ours = ran(application, Window)
      assert(nodes(ours, Ours).size == 2 && nodes(ours, "Sort").isEmpty)
      assert(ours.queryExecution.executedPlan.toString.contains("SpillpackSort [side"))
      for (setting <- Seq("sort" -> "off", "enabled" -> "false", "dry-run" -> "true", "spill.codec" -> "stock").map {
          case (key, value) => s"spark.spillpack.$key" -> value
        } :+ ("spark.sql.sort.enableRadixSort" -> "false"))
        withSetting(application, setting)(assert(nodes(ran(application, Window), "Sort").size == 2, setting))
    }
  }

  test("an accelerator gets to see Spark's sorts") {
    withOurWriter("spark.sql.extensions" -> classOf[Accelerator].getName) { application =>
      assert(nodes(ran(application, Window), "Sort").size == 2)
    }
  }

  test("skew splits, reused exchanges, pruning and ordered writes are stock's") {
    val settings = Seq(
      advisory("20k"),
      "spark.spillpack.planner-sizes" -> "stored",
      "spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes" -> "20k",
      "spark.sql.adaptive.skewJoin.skewedPartitionFactor" -> "2")
    withOurWriter(settings: _*) { application =>
      val path = application.directory.resolve("parts")
      application.sql(s"SELECT id, id % 4 AS part FROM RANGE(0, 400, 1, 1) SORT BY part, HASH(id)")
        .write.partitionBy("part").parquet(path.toString)
      val inFile = application.sql(s"SELECT HASH(id) FROM parquet.`$path/part=1`").collect().map(_.getInt(0)).toSeq
      assert(inFile.size == 100 && inFile == inFile.sorted)

      val merged = "(SELECT /*+ MERGE(x) */ id FROM RANGE(4) x JOIN RANGE(3) y USING (id))"
      val spread = "(SELECT id % 50 AS key, ROW_NUMBER() OVER (PARTITION BY id % 2 ORDER BY id) FROM RANGE(0, 99, 1, 2))"
      val queries = Seq(
        "skew=true" -> """SELECT COUNT(*), SUM(HASH(noise)) FROM RANGE(0, 100) small
                         |JOIN (SELECT IF(id % 9 = 0, id, 0) AS hot, XXHASH64(id) AS noise FROM RANGE(0, 20000, 1, 4)) ON hot = small.id""".stripMargin,
        "ReusedExchange" -> s"SELECT SUM(HASH(a.*, b.*)) FROM $spread a JOIN $spread b USING (key)",
        "dynamicpruning#" -> s"""SELECT /*+ BROADCAST(picked) */ SUM(facts.id) FROM parquet.`$path` facts
                                |JOIN $merged picked ON part = picked.id WHERE picked.id % 2 = 1""".stripMargin)
      for (adaptive <- Seq("true", "false"); (sign, query) <- queries if adaptive == "true" || sign != "skew=true")
        withSetting(application, "spark.sql.adaptive.enabled" -> adaptive) {
          def shape(result: DataFrame) =
            collectWithSubqueries(result.queryExecution.executedPlan) { case node => node.nodeName.replaceAll(" \\(\\d+\\)", "") }
          val (ours, stock) = (ran(application, query), withSparksSort(application)(ran(application, query)))
          for (result <- Seq(stock, ours)) assert(result.queryExecution.executedPlan.toString.contains(sign))
          assert(shape(ours).contains(Ours))
          assert(shape(ours).map(_.replace(Ours, "Sort")) == shape(stock))
          assertSameRows(rowsOf(ours), rowsOf(stock))
        }
    }
  }
}
