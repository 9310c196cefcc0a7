package io.spillpack.spark.internal.plan.line

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions._
import org.apache.spark.sql.catalyst.expressions.codegen.{CodegenContext, GenerateUnsafeRowJoiner}
import org.apache.spark.sql.catalyst.optimizer.{BuildLeft, BuildRight, BuildSide}
import org.apache.spark.sql.catalyst.plans.JoinType
import org.apache.spark.sql.catalyst.plans.physical.Partitioning
import org.apache.spark.sql.execution.{SparkPlan, UnaryExecNode, WholeStageCodegenExec}
import org.apache.spark.sql.execution.joins.ShuffledJoin
import org.apache.spark.sql.execution.metric.{SQLMetric, SQLMetrics}
import org.apache.spark.sql.types.{StructField, StructType}

import io.spillpack.spark.internal.join.TaskJoin

/**
 * The plan node of the hybrid hash join. It needs and keeps the same partitioning as Spark's
 * shuffled joins, and claims no order.
 *
 * To generated code it is a source of rows, like a scan: the operators above are fused with a loop
 * that reads each pair where it lies. That code names none of our classes, so it compiles under any
 * class loader.
 */
case class HybridHashJoinExec(
    leftKeys: Seq[Expression],
    rightKeys: Seq[Expression],
    joinType: JoinType,
    buildSide: BuildSide,
    condition: Option[Expression],
    order: JoinOrder,
    left: SparkPlan,
    right: SparkPlan,
    isSkewJoin: Boolean)
    extends ShuffledJoin {

  override lazy val metrics: Map[String, SQLMetric] = Map(
    "numOutputRows" -> SQLMetrics.createMetric(sparkContext, "number of output rows"),
    TaskJoin.BATCHES -> SQLMetrics.createMetric(sparkContext, "number of batches"),
    TaskJoin.PEAK_MEMORY -> SQLMetrics.createSizeMetric(sparkContext, "peak memory"),
    TaskJoin.RAW_SPILL -> SQLMetrics.createSizeMetric(sparkContext, "spill size"),
    TaskJoin.STORED_SPILL -> SQLMetrics.createSizeMetric(sparkContext, "spill size on disk"))

  override def simpleString(maxFields: Int): String =
    super.simpleString(maxFields) + figures.fold("")(text => s" ($text)")

  override def simpleStringWithNodeId(): String =
    super.simpleStringWithNodeId().replaceFirst(" \\(", s" $buildSide (")

  override def verboseStringWithOperatorId(): String =
    super.verboseStringWithOperatorId() + figures.fold("")(text => s"Execution: $text\n")

  override protected def doExecute(): RDD[InternalRow] = {
    val (makeFlattener, count) = (flattener, longMetric("numOutputRows"))
    pairs().mapPartitions { rows =>
      val flatten = makeFlattener()
      rows.map { pair =>
        count += 1
        flatten(pair)
      }
    }
  }

  override def inputRDDs(): Seq[RDD[InternalRow]] = Seq(pairs())

  /** The loop stops after each row that it has passed on, so no result is overwritten. */
  override def needCopyResult: Boolean = false

  override protected def canCheckLimitNotReached: Boolean = true

  override protected def doProduce(code: CodegenContext): String = {
    val input = code.addMutableState(
      "scala.collection.Iterator",
      "input",
      name => s"$name = inputs[0];",
      forceInline = true)
    val (pair, joinedRow) = (code.freshName("pair"), classOf[JoinedRow].getName)
    val endsStage = parent.isInstanceOf[WholeStageCodegenExec]
    s"""
       |while ($limitNotReachedCond $input.hasNext()) {
       |  $joinedRow $pair = ($joinedRow) $input.next();
       |  ${metricTerm(code, "numOutputRows")}.add(1);
       |  ${if (endsStage) passOnRow(code, pair) else passOnColumns(code, pair)}
       |  $shouldStopCheckCode
       |}
     """.stripMargin
  }

  private def passOnColumns(code: CodegenContext, pair: String): String = {
    val (leftRow, rightRow) = (code.freshName("leftRow"), code.freshName("rightRow"))
    def columnsOf(row: String, attributes: Seq[Attribute]) = {
      code.currentVars = null
      code.INPUT_ROW = row
      attributes.toList.zipWithIndex.map { case (attribute, index) =>
        BoundReference(index, attribute.dataType, attribute.nullable).genCode(code)
      }
    }
    val (leftOutput, rightOutput) = output.splitAt(left.output.size)
    val columns = columnsOf(leftRow, leftOutput) ++ columnsOf(rightRow, rightOutput)
    s"""
       |UnsafeRow $leftRow = (UnsafeRow) $pair.getLeft();
       |UnsafeRow $rightRow = (UnsafeRow) $pair.getRight();
       |${consume(code, columns)}
     """.stripMargin
  }

  private def passOnRow(code: CodegenContext, pair: String): String = {
    val maker = code.addReferenceObj("flattener", flattener, "scala.Function0")
    val flatten = code.addMutableState(
      "scala.Function1",
      "flatten",
      name => s"$name = (scala.Function1) $maker.apply();",
      forceInline = true)
    val row = code.freshName("row")
    s"""
       |UnsafeRow $row = (UnsafeRow) $flatten.apply($pair);
       |${consume(code, null, row)}
     """.stripMargin
  }

  private def flattener: Flattener = {
    val (leftOutput, rightOutput) = output.splitAt(left.output.size)
    def schemaOf(attributes: Seq[Attribute]) =
      StructType(attributes.map(column => StructField(column.name, column.dataType)).toArray)
    new Flattener(schemaOf(leftOutput), schemaOf(rightOutput))
  }

  /** Neither the build side nor the order must keep an exchange from being reused. */
  override protected def doCanonicalize(): SparkPlan =
    super.doCanonicalize().asInstanceOf[HybridHashJoinExec]
      .copy(buildSide = BuildRight, order = order.copy(isKept = false))

  override protected def withNewChildrenInternal(
      newLeft: SparkPlan,
      newRight: SparkPlan): SparkPlan = copy(left = newLeft, right = newRight)

  private def pairs(): RDD[InternalRow] =
    PartitionJoin(
      JoinInput(leftKeys, left.output),
      JoinInput(rightKeys, right.output),
      joinType,
      buildSide == BuildLeft,
      condition,
      order,
      metrics).of(left.execute(), right.execute())

  /** What the join has done, once it has run. A copy on an executor has no session. */
  private def figures: Option[String] =
    Option(session)
      .filter(_ => metrics(TaskJoin.BATCHES).value > 0)
      .map(_ => TaskJoin.describe(name => metrics(name).value))
}

/**
 * Makes a function that turns a pair into one row, valid until its next call. It copies each side
 * whole. Copying column by column took a third of the CPU of a join of lineitem and orders.
 */
private final class Flattener(left: StructType, right: StructType)
    extends (() => InternalRow => InternalRow)
    with Serializable {

  override def apply(): InternalRow => InternalRow = {
    val joiner = GenerateUnsafeRowJoiner.create(left, right)
    val noColumns = new UnsafeRow(0)
    noColumns.pointTo(Array.emptyByteArray, 0)
    row => {
      val pair = row.asInstanceOf[JoinedRow]
      val rightRow = if (right.isEmpty) noColumns else pair.getRight.asInstanceOf[UnsafeRow]
      joiner.join(pair.getLeft.asInstanceOf[UnsafeRow], rightRow)
    }
  }
}

/**
 * Gives the operators below a join generated code of their own. Spark ends a stage of generated code
 * beneath its own shuffled joins, and beneath an operator like this one that generates none.
 */
case class CodegenBoundaryExec(child: SparkPlan) extends UnaryExecNode {
  override def output: Seq[Attribute] = child.output
  override def outputPartitioning: Partitioning = child.outputPartitioning
  override def outputOrdering: Seq[SortOrder] = child.outputOrdering
  override protected def doExecute(): RDD[InternalRow] = child.execute()
  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan = copy(newChild)
}
