package io.spillpack.spark

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.DataFrame

/** Small jobs that the suites share. Their functions live here because a suite is not serializable. */
object Workloads {
  val Rows = 6000

  /** A table of the usual types, with NULLs and nesting. */
  val Events: String =
    s"""(SELECT id, id * 7919 % 1499 AS account, id % 2 AS side,
       |   IF(id % 11 = 0, NULL, CAST(id % 9973 / 100 AS DECIMAL(12, 2))) AS price,
       |   DATE_ADD(DATE '2026-01-01', INT(id % 365)) AS day,
       |   CONCAT('customer-', id % 617, REPEAT('x', INT(id % 5))) AS name,
       |   NAMED_STRUCT('weight', id / 8D, 'tags', ARRAY(id % 3, id % 7)) AS detail
       | FROM RANGE(0, $Rows, 1, 2))""".stripMargin

  def sort(application: Application): DataFrame =
    application.sql(s"SELECT * FROM $Events DISTRIBUTE BY side SORT BY name, id")

  def pairs(application: Application): RDD[(Int, String)] =
    application.context.parallelize(0 until Rows, 2).map { index =>
      (index * 7919 % 1499, s"customer-${index % 617}")
    }

  /** Spills through ExternalAppendOnlyMap. */
  def rddGrouping(application: Application): RDD[String] =
    pairs(application).groupByKey(2).mapValues(_.toList.sorted).map(_.toString)

  /** Spills through ExternalSorter. */
  def rddSort(application: Application): RDD[String] =
    pairs(application).map(pair => (pair.swap, 1)).sortByKey(numPartitions = 2).map(_.toString)

  /** Combines on the map side, which only SortShuffleWriter does. */
  def rddReduction(application: Application): RDD[(Int, String)] =
    pairs(application).reduceByKey((left, right) => if (left < right) left else right, 3)

  def asText(rows: DataFrame): RDD[String] = rows.rdd.map(_.toString)
}
