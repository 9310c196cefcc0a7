package io.spillpack.spark.sorter

import org.apache.spark.sql.{DataFrame, Row}
import org.apache.spark.sql.execution.SparkPlan
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanHelper

import io.spillpack.spark.{Application, DifferentialSuite}
import io.spillpack.spark.shuffle.ExchangeSuite

/** The base of the sort's suites. */
abstract class SortSuite extends ExchangeSuite with AdaptiveSparkPlanHelper {
  val Ours = "SpillpackSort"

  def nodes(query: DataFrame, name: String): Seq[SparkPlan] =
    collectWithSubqueries(query.queryExecution.executedPlan) { case node if node.nodeName == name => node }

  def metric(query: DataFrame, name: String): Long = nodes(query, Ours).map(_.metrics(name).value).sum

  def rowsOf(query: DataFrame): Seq[Any] = query.collect().toList.map((row: Row) => DifferentialSuite.exactly(row))

  def withSetting[T](application: Application, setting: Setting)(body: => T): T = {
    application.session.conf.set(setting._1, setting._2)
    try body
    finally application.session.conf.unset(setting._1)
  }

  def withSparksSort[T](application: Application)(body: => T): T =
    withSetting(application, "spark.spillpack.sort" -> "off")(body)
}
