package io.spillpack.spark.internal.plan.line

import org.apache.spark.sql.catalyst.expressions.{Attribute, AttributeSet, Expression, SortOrder}
import org.apache.spark.sql.catalyst.optimizer.{BuildLeft, BuildRight, BuildSide}
import org.apache.spark.sql.catalyst.plans.{JoinType, RightOuter}
import org.apache.spark.sql.catalyst.plans.logical.{Join, LogicalPlan, SHUFFLE_MERGE}
import org.apache.spark.sql.catalyst.plans.physical.OrderedDistribution
import org.apache.spark.sql.execution.{SortExec, SparkPlan, TakeOrderedAndProjectExec}
import org.apache.spark.sql.execution.joins.{ShuffledHashJoinExec, ShuffledJoin, SortMergeJoinExec}
import org.apache.spark.sql.types._

import io.spillpack.spark.internal.join.StockJoin
import io.spillpack.spark.internal.plan.OrderUse

/**
 * Puts the hybrid hash join in place of Spark's shuffled joins, in a plan whose exchanges and sorts
 * Spark has already decided. So partitioning, skew splits and bucketing stay as they were.
 *
 * Spark's joins claim an order and ours claims none, so a join stays wherever an operator requires
 * its order. For all else that the query does with a join's rows, the rule reads its `JoinUse`. A
 * join without one stays.
 */
object JoinReplacement {

  /**
   * Merge joins on one key hand their order on, so the ever wider rows between them are never
   * sorted or spilled. Hash joins may spill those rows once each. In a chain of 15 that was six
   * times the bytes and 1.4 times the CPU.
   */
  private val LongestChain = 4

  def apply(plan: SparkPlan, replacesMergeJoins: Boolean): SparkPlan = {
    def visit(node: SparkPlan, usedByParent: Boolean): SparkPlan = {
      val orderUsed = usedByParent && node.outputOrdering.nonEmpty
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

  private def replace(node: SparkPlan, replacesMergeJoins: Boolean): Option[SparkPlan] =
    for {
      join <- Some(node).collect { case join: ShuffledJoin => join }
      logical <- node.logicalLink.collect { case logical: Join if isRepeatable(logical) => logical }
      // A row that was put aside comes back when the scan has moved on to another file.
      use <- JoinUse.of(logical) if !use.readsScanState && !mayHaveSavedSort(join, logical, use)
      replacement <- join match {
        case hash: ShuffledHashJoinExec => hybrid(hash, StockJoin.HASH, use, hash.buildSide, hash.children)
        case merge: SortMergeJoinExec if replacesMergeJoins => unsorted(merge, logical, use)
        case _ => None
      }
    } yield replacement

  private def unsorted(join: SortMergeJoinExec, logical: Join, use: JoinUse): Option[SparkPlan] = {
    val inputs = join.children.zip(join.requiredChildOrdering).map {
      case (sort: SortExec, order) if !sort.global && sort.sortOrder.size == order.size => sort.child
      case (sorted, _) => sorted
    }
    val savesSort = inputs.zip(join.children).exists { case (input, old) => input ne old }
    val gains = savesSort && use.order != OrderUse.STORED && chainEndingIn(join) <= LongestChain
    def side = if (use.order == OrderUse.PICKED) bufferedSide(join.joinType) else smallerSide(logical)
    if (gains && mayHash(join, logical)) hybrid(join, StockJoin.MERGE, use, side, inputs) else None
  }

  /** Whether Spark could have dropped a sort above the join, because its rows were in that order. */
  private def mayHaveSavedSort(join: ShuffledJoin, logical: Join, use: JoinUse): Boolean =
    join.outputOrdering.headOption.exists { first =>
      val isGlobal = join.outputPartitioning.satisfies(OrderedDistribution(Seq(first)))
      use.sortKeys.filter(isGlobal || !_.isGlobal).exists { key =>
        val columns = AttributeSet(key.columns.toList.map(logical.output))
        first.children.exists { sorted =>
          sorted.references.subsetOf(columns) && key.isComputed != sorted.isInstanceOf[Attribute]
        }
      }
    }

  private def chainEndingIn(node: SparkPlan): Int = {
    val sorted = node.children.filter(child => child.outputOrdering.nonEmpty && !child.isInstanceOf[SortExec])
    (0 +: sorted.map(chainEndingIn)).max + (if (node.isInstanceOf[SortMergeJoinExec]) 1 else 0)
  }

  /** A spilled row's key is computed again, and a pair may meet its condition twice. */
  private def isRepeatable(join: Join): Boolean =
    !join.isStreaming && join.condition.forall(_.deterministic)

  private def hybrid(
      join: ShuffledJoin,
      stock: StockJoin,
      use: JoinUse,
      side: BuildSide,
      inputs: Seq[SparkPlan]): Option[SparkPlan] =
    PartitionJoin.kindOf(join.joinType).map { _ =>
      val node = HybridHashJoinExec(
        join.leftKeys,
        join.rightKeys,
        join.joinType,
        side,
        join.condition,
        JoinOrder(stock, use.order.needsOrderFrom(stock)),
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
  private[plan] def isEqualByBytes(dataType: DataType): Boolean = dataType match {
    case struct: StructType => struct.fields.forall(field => isEqualByBytes(field.dataType))
    case array: ArrayType => isEqualByBytes(array.elementType)
    case _: NumericType | _: YearMonthIntervalType | _: DayTimeIntervalType => true
    case _ =>
      Seq(StringType, BinaryType, BooleanType, DateType, TimestampType, TimestampNTZType)
        .contains(dataType)
  }

  /** With this side built, the pairs of one key come in the very order of a merge join. */
  private def bufferedSide(joinType: JoinType): BuildSide =
    if (joinType == RightOuter) BuildLeft else BuildRight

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
