package io.spillpack.spark.internal.plan.line

import scala.collection.mutable

import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.aggregate._
import org.apache.spark.sql.catalyst.plans.LeftExistence
import org.apache.spark.sql.catalyst.plans.logical._
import org.apache.spark.sql.catalyst.trees.TreeNodeTag
import org.apache.spark.sql.execution.adaptive.LogicalQueryStage
import org.apache.spark.sql.internal.SQLConf
import org.apache.spark.sql.types.{DecimalType, DoubleType, FloatType}

import io.spillpack.spark.internal.plan.OrderUse

/**
 * A key of a sort, as far as an operator beneath that sort can know it.
 *
 * @param columns the positions of the operator's columns from which it comes
 * @param isComputed false if it is one of those columns itself, under whatever name
 */
private[plan] final case class SortKey(columns: Set[Int], isComputed: Boolean, isGlobal: Boolean)

/**
 * What the rest of a query does with the rows of an operator. The physical plan cannot tell, since
 * it is made stage by stage and has lost the sorts that Spark found redundant.
 *
 * @param readsScanState whether something above asks the task which file it is reading
 * @param sortKeys the keys of the sorts above
 */
private[plan] final case class JoinUse(
    order: OrderUse,
    readsScanState: Boolean = false,
    sortKeys: Set[SortKey] = Set.empty) {

  def and(other: JoinUse): JoinUse =
    JoinUse(order.atLeast(other.order), readsScanState || other.readsScanState, sortKeys ++ other.sortKeys)
}

private[plan] object JoinUse {
  private val Tag = TreeNodeTag[JoinUse]("spillpack.joinUse")

  /** A join that was not in its query when that was first planned has none. */
  def of(join: Join): Option[JoinUse] = join.getTagValue(Tag)

  /**
   * Tags the joins of a query and of its subqueries, just before it is planned.
   *
   * Spark reuses an exchange, and prunes partitions by a broadcast, only while two copies of a
   * subplan stay equal. So all joins that could be copies of each other get the same tag. Queries
   * on other threads may share a join, so its tag only ever grows.
   */
  def note(query: LogicalPlan, isWanted: => Boolean): Unit =
    if (hasJoin(query) && !query.exists(_.isInstanceOf[LogicalQueryStage]) && isWanted) {
      val result = if (StoredResults(query)) OrderUse.STORED else OrderUse.SHOWN
      val found = mutable.ArrayBuffer.empty[(Join, JoinUse)]
      def visit(node: LogicalPlan, use: JoinUse, isLast: Boolean): Unit = {
        Some(node).collect { case join: Join => found += join -> use }
        node.subqueries.foreach(visit(_, JoinUse(result), isLast = false))
        for ((child, index) <- node.children.zipWithIndex)
          visit(child, below(node, index, use, isLast), isLast && onlyFinishes(node))
      }
      visit(query, JoinUse(result), isLast = true)
      for (copies <- found.groupBy { case (join, _) => likeness(join) }.values) synchronized {
        val use = (copies.map(_._2) ++ copies.flatMap(copy => of(copy._1))).reduce(_ and _)
        copies.foreach(_._1.setTagValue(Tag, use))
      }
    }

  private def hasJoin(query: LogicalPlan): Boolean =
    query.exists(node => node.isInstanceOf[Join] || node.subqueries.exists(hasJoin))

  /** Coarser than `sameResult`, since copies may differ in filters that planning will remove. */
  private def likeness(join: Join): Any =
    (join.joinType.getClass, (join +: join.collectLeaves()).map(_.output.map(_.dataType)))

  private def onlyFinishes(node: LogicalPlan): Boolean = node match {
    case _: ReturnAnswer | _: Project | _: GlobalLimit | _: LocalLimit | _: Offset => true
    case _ => false
  }

  private def below(node: LogicalPlan, child: Int, use: JoinUse, isLast: Boolean): JoinUse = JoinUse(
    orderBelow(node, child, use.order, isLast),
    use.readsScanState || node.expressions.exists(_.exists(readsScanState)),
    sortKeysBelow(node, child, use.sortKeys))

  private def sortKeysBelow(node: LogicalPlan, child: Int, above: Set[SortKey]): Set[SortKey] = {
    lazy val input = node.children(child).output
    def keyOf(parts: Seq[Expression], isComputed: Boolean, isGlobal: Boolean) = {
      val references = AttributeSet(parts)
      val columns = input.indices.filter(position => references.contains(input(position))).toSet
      SortKey(columns, isComputed || !parts.forall(isColumn), isGlobal)
    }
    def traced(output: => Seq[Expression]) =
      above.map(key => keyOf(key.columns.toList.map(output), key.isComputed, key.isGlobal))
    val keys = node match {
      // An aggregation has an order only if it requires one, which the physical plan shows.
      case _: Aggregate => Set.empty[SortKey]
      case _: Union => above
      case project: Project => traced(project.projectList)
      case sort: Sort => above ++ sort.order.map(key => keyOf(Seq(key.child), isComputed = false, sort.global))
      case _ => traced(node.output)
    }
    keys.filter(_.columns.nonEmpty)
  }

  private def isColumn(expression: Expression): Boolean = expression match {
    case alias: Alias => isColumn(alias.child)
    case other => other.isInstanceOf[Attribute]
  }

  private def readsScanState(expression: Expression): Boolean = expression match {
    case _: InputFileName | _: InputFileBlockStart | _: InputFileBlockLength => true
    case _ => false
  }

  /** A shuffle keeps the order of each task's rows, and a sort that of equal rows. */
  private def orderBelow(node: LogicalPlan, child: Int, above: OrderUse, isLast: Boolean): OrderUse = {
    val order = node match {
      case aggregate: Aggregate =>
        // Groups come out in the order in which they began, but Spark's own spills change that too.
        val ofGroups =
          if (aggregate.groupingExpressions.isEmpty || above == OrderUse.SHOWN) OrderUse.NONE else above
        aggregate.aggregateExpressions
          .flatMap(_.collect { case call: AggregateExpression => orderIn(call.aggregateFunction) })
          .foldLeft(ofGroups)(_ atLeast _)
      case join: Join if child == 1 && LeftExistence.unapply(join.joinType).nonEmpty => OrderUse.NONE
      case _: Window => above.atLeast(OrderUse.PICKED)
      case _: GlobalLimit | _: LocalLimit | _: Offset if isLast => above.atLeast(OrderUse.CUT)
      case _: RepartitionOperation | _: RebalancePartitions if SQLConf.get.sortBeforeRepartition => above
      case _: ReturnAnswer | _: Command | _: Project | _: Filter | _: Join | _: Union | _: Sort |
          _: Expand | _: Generate | _: BaseEvalPython =>
        above
      case _ => above.atLeast(OrderUse.REPEATED)
    }
    if (node.expressions.forall(_.deterministic)) order else order.atLeast(OrderUse.REPEATED)
  }

  private def orderIn(function: AggregateFunction): OrderUse = function match {
    case _: Count | _: BitAggregate | _: HyperLogLogPlusPlus => OrderUse.NONE
    case _: Min | _: Max if JoinReplacement.isEqualByBytes(function.dataType) => OrderUse.NONE
    case _: Sum if !Seq(DoubleType, FloatType).contains(function.dataType) => OrderUse.NONE
    case _: Average if function.dataType.isInstanceOf[DecimalType] => OrderUse.NONE
    case _: Sum | _: Average | _: CentralMomentAgg | _: Covariance | _: PearsonCorrelation =>
      OrderUse.REPEATED
    case _ => OrderUse.PICKED
  }
}
