package io.spillpack.spark.internal.plan.line

import org.apache.spark.sql.catalyst.expressions.{Expression, SortOrder}
import org.apache.spark.sql.catalyst.optimizer.{BuildLeft, BuildRight, BuildSide}
import org.apache.spark.sql.catalyst.plans.logical.{Join, LogicalPlan, SHUFFLE_MERGE, Sort}
import org.apache.spark.sql.catalyst.plans.physical.OrderedDistribution
import org.apache.spark.sql.catalyst.trees.TreeNodeTag
import org.apache.spark.sql.execution.{SortExec, SparkPlan, TakeOrderedAndProjectExec}
import org.apache.spark.sql.execution.joins.{ShuffledHashJoinExec, ShuffledJoin, SortMergeJoinExec}
import org.apache.spark.sql.types._

/**
 * Puts the hybrid hash join in place of Spark's shuffled joins, in a plan whose exchanges and sorts
 * Spark has already decided. So partitioning, skew splits and bucketing stay as they were.
 *
 * Spark's joins claim an order and ours has none, so a join stays wherever its order is used. That
 * happens in two ways. An operator may require the order, which the plan shows. Or the query asked
 * for a sort and Spark dropped it as redundant, which leaves no trace in the physical plan. For
 * that, `noteSorts` tags each logical join with the sorts above it. A join without the tag stays.
 */
object JoinReplacement {
  private final case class WantedOrder(order: Seq[SortOrder], global: Boolean) {

    /** Whether Spark could have dropped this sort from above a node. */
    def isMetBy(node: SparkPlan): Boolean =
      SortOrder.orderingSatisfies(node.outputOrdering, order) &&
        (!global || node.outputPartitioning.satisfies(OrderedDistribution(order)))
  }

  private val SortsAbove = TreeNodeTag[Set[WantedOrder]]("spillpack.sortsAbove")

  /**
   * Tags the joins of a whole logical plan, just before it is planned. Queries on other threads may
   * share a join, so its tag only ever grows.
   */
  def noteSorts(root: LogicalPlan): Unit = synchronized {
    def visit(node: LogicalPlan, above: Set[WantedOrder]): Unit = node match {
      case sort: Sort => visit(sort.child, above + WantedOrder(sort.order, sort.global))
      case join: Join =>
        join.setTagValue(SortsAbove, join.getTagValue(SortsAbove).fold(above)(_ ++ above))
        join.children.foreach(visit(_, above))
      case _ => node.children.foreach(visit(_, above))
    }
    visit(root, Set.empty)
  }

  def apply(plan: SparkPlan, replacesMergeJoins: Boolean): SparkPlan = {
    val sorts = plan.flatMap(logicalJoin(_).flatMap(_.getTagValue(SortsAbove))).flatten.distinct

    def visit(node: SparkPlan, usedByParent: Boolean): SparkPlan = {
      val orderUsed = (usedByParent || sorts.exists(_.isMetBy(node))) && node.outputOrdering.nonEmpty
      val replaced = if (orderUsed) node else replace(node, replacesMergeJoins).getOrElse(node)
      val passesOrderOn = orderUsed && !node.isInstanceOf[SortExec]
      replaced.withNewChildren(replaced.children.zipWithIndex.map { case (child, index) =>
        visit(child, passesOrderOn || usesOrder(replaced, index))
      })
    }
    visit(plan, usedByParent = false)
  }

  private def usesOrder(parent: SparkPlan, child: Int): Boolean = parent match {
    case top: TakeOrderedAndProjectExec =>
      SortOrder.orderingSatisfies(top.child.outputOrdering, top.sortOrder)
    case _ => parent.requiredChildOrdering.lift(child).exists(_.nonEmpty)
  }

  private def logicalJoin(node: SparkPlan): Option[Join] = node match {
    case _: ShuffledJoin =>
      node.logicalLink.collect { case join: Join if join.getTagValue(SortsAbove).nonEmpty => join }
    case _ => None
  }

  private def replace(node: SparkPlan, replacesMergeJoins: Boolean): Option[SparkPlan] =
    logicalJoin(node).filter(isRepeatable).flatMap { logical =>
      node match {
        case join: ShuffledHashJoinExec => hybrid(join, join.buildSide, join.children)
        case join: SortMergeJoinExec if replacesMergeJoins && mayHash(join, logical) =>
          val inputs = join.children.zip(join.requiredChildOrdering).map {
            case (sort: SortExec, order) if !sort.global && sort.sortOrder.size == order.size =>
              sort.child
            case (sorted, _) => sorted
          }
          val savesSort = inputs.zip(join.children).exists { case (input, old) => input ne old }
          if (savesSort) hybrid(join, smallerSide(logical), inputs) else None
        case _ => None
      }
    }

  /** A spilled row's key is computed again, and a pair may meet its condition twice. */
  private def isRepeatable(join: Join): Boolean =
    !join.isStreaming && join.condition.forall(_.deterministic)

  private def hybrid(join: ShuffledJoin, side: BuildSide, inputs: Seq[SparkPlan]) =
    PartitionJoin.kindOf(join.joinType).map { _ =>
      val node = HybridHashJoinExec(
        join.leftKeys,
        join.rightKeys,
        join.joinType,
        side,
        join.condition,
        inputs.head,
        inputs.last,
        join.isSkewJoin)
      node.copyTagsFrom(join)
      node
    }

  private def mayHash(join: SortMergeJoinExec, logical: Join): Boolean = {
    val hints = logical.hint.leftHint.toList ++ logical.hint.rightHint.toList
    val keys: Seq[Expression] = join.leftKeys ++ join.rightKeys
    !hints.exists(_.strategy.contains(SHUFFLE_MERGE)) && keys.forall(key => isEqualByBytes(key.dataType))
  }

  /**
   * The optimizer has already normalized floating-point keys, and turned collated columns into
   * binary sort keys. A collated string that is still there does not equal `StringType`.
   */
  private def isEqualByBytes(dataType: DataType): Boolean = dataType match {
    case struct: StructType => struct.fields.forall(field => isEqualByBytes(field.dataType))
    case array: ArrayType => isEqualByBytes(array.elementType)
    case _: NumericType | _: YearMonthIntervalType | _: DayTimeIntervalType => true
    case _ =>
      Seq(StringType, BinaryType, BooleanType, DateType, TimestampType, TimestampNTZType)
        .contains(dataType)
  }

  /**
   * Under adaptive execution the leaves are finished stages, with their real sizes. Spark takes a
   * join's size for the product of its inputs' sizes, and their sum is the better guess.
   */
  private def smallerSide(join: Join): BuildSide = {
    def size(side: LogicalPlan) =
      side.stats.sizeInBytes.min(side.collectLeaves().map(_.stats.sizeInBytes).sum)
    if (size(join.left) < size(join.right)) BuildLeft else BuildRight
  }
}
