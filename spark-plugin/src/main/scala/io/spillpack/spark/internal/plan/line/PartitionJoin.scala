package io.spillpack.spark.internal.plan.line

import java.util.function.{BiPredicate, UnaryOperator}

import org.apache.spark.TaskContext
import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.plans._
import org.apache.spark.sql.execution.ShuffledRowRDD
import org.apache.spark.sql.execution.metric.SQLMetric
import org.apache.spark.sql.types.{DateType, IntegerType, LongType, TimestampType}

import io.spillpack.spark.internal.join._

/** Binds the expressions of one side of a join to its rows. */
final case class JoinInput(keys: Seq[Expression], output: Seq[Attribute]) {
  def bind(rows: Iterator[InternalRow]): JoinSide = {
    lazy val convert = UnsafeProjection.create(output, output)
    def next(): UnsafeRow =
      if (!rows.hasNext) null
      else
        rows.next() match {
          case row: UnsafeRow => row
          case row => convert(row)
        }
    new JoinSide(() => next(), output.size, key)
  }

  private def key: JoinKey = {
    val bound = BindReferences.bindReferences(keys, output)
    def projection: UnaryOperator[UnsafeRow] = {
      val project = UnsafeProjection.create(bound)
      project.initialize(TaskContext.getPartitionId())
      project(_)
    }
    val isNumber = bound.size == 1 &&
      Seq(IntegerType, DateType, LongType, TimestampType).contains(bound.head.dataType)
    bound.head match {
      case column: BoundReference if isNumber =>
        JoinKey.ofColumn(column.ordinal, column.dataType.defaultSize)
      case number if isNumber => JoinKey.ofNumber(projection, number.dataType.defaultSize)
      case _ => JoinKey.ofBytes(projection)
    }
  }
}

/** Which join's order the results follow, and whether they keep it when the join spills. */
final case class JoinOrder(replaces: StockJoin, isKept: Boolean) {
  override def toString: String = if (isKept) "KeepsOrder" else "AnyOrder"
}

/** What a task needs to join its partitions. Each result is a `JoinedRow` of two `UnsafeRow`s. */
final case class PartitionJoin(
    left: JoinInput,
    right: JoinInput,
    joinType: JoinType,
    buildsLeft: Boolean,
    condition: Option[Expression],
    order: JoinOrder,
    metrics: Map[String, SQLMetric]) {

  private def kind: JoinKind = PartitionJoin.kindOf(joinType).get

  def of(leftRows: RDD[InternalRow], rightRows: RDD[InternalRow]): RDD[InternalRow] = {
    val probesShuffle = (if (buildsLeft) rightRows else leftRows).isInstanceOf[ShuffledRowRDD]
    // A merge join sorts nothing for an empty side. Only a shuffle is safe to look into before the
    // build side is read, since a scan would tell the task which file it is in.
    val looksAhead = order.replaces == StockJoin.MERGE && kind.needsRows(!buildsLeft) && probesShuffle
    // Spark's hash join reads its probe side even for an empty table, which `observe` can tell.
    val readsToEnd = order.replaces == StockJoin.HASH && !probesShuffle
    val results = leftRows.zipPartitions[InternalRow, InternalRow](rightRows) { (leftPart, rightPart) =>
      val probe = if (buildsLeft) rightPart else leftPart
      if (looksAhead && !probe.hasNext) Iterator.empty
      else run(leftPart, rightPart, unread = if (readsToEnd) probe else Iterator.empty)
    }
    if (order.isKept) results else new UnorderedRdd(results)
  }

  private def run(
      leftRows: Iterator[InternalRow],
      rightRows: Iterator[InternalRow],
      unread: Iterator[InternalRow]): Iterator[InternalRow] = {
    val readByCondition = AttributeSet(condition.toList.flatMap(_.references))
    val definition = new JoinDefinition(
      kind,
      left.bind(leftRows),
      right.bind(rightRows),
      condition.map(bind).orNull,
      right.output.exists { column =>
        readByCondition.contains(column) && !right.keys.exists(_.semanticEquals(column))
      },
      order.replaces,
      order.isKept)
    val join = new TaskJoin(definition, buildsLeft, (name, value) => metrics(name).add(value))
    new Iterator[InternalRow] {
      override def hasNext: Boolean = join.hasNext || {
        unread.foreach(_ => ())
        false
      }
      override def next(): InternalRow = join.next()
    }
  }

  private def bind(expression: Expression): BiPredicate[UnsafeRow, UnsafeRow] = {
    val predicate = Predicate.create(AsWritten(expression), left.output ++ right.output)
    predicate.initialize(TaskContext.getPartitionId())
    val pair = new JoinedRow
    (leftRow, rightRow) => predicate.eval(pair(leftRow, rightRow))
  }
}

object PartitionJoin {
  def kindOf(joinType: JoinType): Option[JoinKind] = Some(joinType).collect {
    case _: InnerLike => JoinKind.INNER
    case LeftOuter => JoinKind.LEFT_OUTER
    case RightOuter => JoinKind.RIGHT_OUTER
    case FullOuter => JoinKind.FULL_OUTER
    case LeftSemi => JoinKind.SEMI
    case LeftAnti => JoinKind.ANTI
    case _: ExistenceJoin => JoinKind.EXISTENCE
    // Spark 3.5 does not have this type.
    case other if other.toString == "LeftSingle" => JoinKind.LEFT_SINGLE
  }
}
