package io.spillpack.spark

import org.apache.spark.sql.functions.udf
import org.scalatest.DoNotDiscover

/** The live heap of a dry run, held against stock's while every stream is open. */
@DoNotDiscover
class DryRunHeapSuite extends SparkSuite {
  test("a dry run of 200 open streams holds few blocks, and allows for a hot key") {
    withPlugin("spark.spillpack.codec" -> "auto", "spark.sql.adaptive.enabled" -> "false") { application =>
      // The hot key comes late, and its rows shrink far more than the others.
      val query =
        s"""SELECT /*+ REPARTITION(200, key) */ * FROM (
           |  SELECT key, IF(key < 0, 'unknown', MD5(STRING(id))), REPEAT('-', 400), IF(id = 49999, heap(), 0)
           |  FROM (SELECT id, IF(id > 10000 AND id % 2 = 0, -1, id) AS key FROM RANGE(0, 50000, 1, 1)))""".stripMargin
      application.session.udf.register("heap", udf(DryRunHeapSuite.measureHeap).asNondeterministic())
      def heapUnder(key: String, value: Boolean) = {
        application.context.setLocalProperty(s"spark.spillpack.$key", value.toString)
        assert(application.sql(query).queryExecution.toRdd.count() == 50000)
        DryRunHeapSuite.heap
      }
      heapUnder("enabled", true)
      val truth = application.shuffleBytes
      val stockHeap = heapUnder("enabled", false)
      application.context.setLocalProperty("spark.spillpack.enabled", null)
      // A block for each stream would be over 14 MiB.
      assert(heapUnder("dry-run", true) - stockHeap < (8 << 20))
      assert((application.usage("shuffle.dryRunBytes") - truth).abs < 0.05 * truth)
    }
  }
}

object DryRunHeapSuite {
  @volatile private var heap = 0L

  private val measureHeap = () => {
    // The serial collector leaves some garbage in place, except on every fourth collection.
    heap = Seq.fill(4) {
      System.gc()
      Runtime.getRuntime.totalMemory - Runtime.getRuntime.freeMemory
    }.min
    0
  }
}
