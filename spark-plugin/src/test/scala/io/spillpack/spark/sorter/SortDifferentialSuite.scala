package io.spillpack.spark.sorter

import scala.util.Random

import org.apache.spark.sql.catalyst.expressions.RowOrdering
import org.apache.spark.sql.functions.col
import org.scalatest.DoNotDiscover

import io.spillpack.spark.{DifferentialSuite, RandomTable}

/**
 * Random schemas and orders with spills forced: whole rows come as from stock, when that is given
 * each row's number as a last key. SPILLPACK_TEST_SLICE=k/n runs every nth seed, from the kth.
 */
@DoNotDiscover
class SortDifferentialSuite extends SortSuite {
  for ((place, settings) <- Seq("on the heap" -> memory(8), "off the heap" -> offHeap(8)))
    test(s"random orders, $place") {
      withOurWriter(OneTask +: spillEvery(700) +: settings: _*) { application =>
        for (seed <- DifferentialSuite.slice(1L to 66L).map(_ + 100 * settings.size)) withClue(s"seed $seed: ") {
          val random = new Random(seed * 0x9e3779b97f4a7c15L)
          val table = new RandomTable(seed)
          val rows = application.session.createDataFrame(application.context.range(0, 3000, 1, 1).map(table.row), table.schema)
          val sortable = table.schema.fields.toList.tail.filter(field => RowOrdering.isOrderable(field.dataType))
          val keys = (random.shuffle(sortable).take(1 + random.nextInt(4)).map(field => col(field.name)) :+ col("id") % 5).map { key =>
            Seq(key.asc_nulls_first, key.asc_nulls_last, key.desc_nulls_first, key.desc_nulls_last)(random.nextInt(4))
          }
          val sorted = rows.sortWithinPartitions(keys: _*)
          assertSameRows(rowsOf(sorted), withSparksSort(application)(rowsOf(rows.sortWithinPartitions(keys :+ col("id").asc: _*))))
          assert(metric(sorted, "numRuns") >= 4)
        }
      }
    }
}
