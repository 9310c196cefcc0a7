package io.spillpack.spark.internal.plan.line

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{Attribute, AttributeSet, SortOrder, UnsafeRow}
import org.apache.spark.sql.catalyst.expressions.codegen.{CodegenContext, ExprCode}
import org.apache.spark.sql.catalyst.plans.physical.{Distribution, OrderedDistribution, Partitioning, UnspecifiedDistribution}
import org.apache.spark.sql.execution.{BlockingOperatorWithCodegen, CodegenSupport, SparkPlan, UnaryExecNode}
import org.apache.spark.sql.execution.metric.{SQLMetric, SQLMetrics}

import io.spillpack.spark.internal.sort.TaskSort

/**
 * The plan node of our sort. To the plan and to generated code it is what Spark's `SortExec` is. That
 * code names none of our classes, so it compiles under any class loader.
 */
case class SpillpackSortExec(sortOrder: Seq[SortOrder], global: Boolean, child: SparkPlan)
    extends UnaryExecNode
    with BlockingOperatorWithCodegen {

  /** The sort of the task that has this copy of the node. */
  @transient private var running: TaskSort = _

  @transient private var sortVariable: String = _

  override lazy val metrics: Map[String, SQLMetric] = Map(
    TaskSort.SORT_TIME -> SQLMetrics.createTimingMetric(sparkContext, "sort time"),
    TaskSort.PEAK_MEMORY -> SQLMetrics.createSizeMetric(sparkContext, "peak memory"),
    TaskSort.SPILL_SIZE -> SQLMetrics.createSizeMetric(sparkContext, "spill size"),
    TaskSort.RUNS -> SQLMetrics.createMetric(sparkContext, "number of spilled runs"),
    TaskSort.STORED_SPILL -> SQLMetrics.createSizeMetric(sparkContext, "spill size on disk"))

  override def output: Seq[Attribute] = child.output

  override def outputOrdering: Seq[SortOrder] = sortOrder

  override def outputPartitioning: Partitioning = child.outputPartitioning

  override def requiredChildDistribution: Seq[Distribution] =
    Seq(if (global) OrderedDistribution(sortOrder) else UnspecifiedDistribution)

  override protected def doExecute(): RDD[InternalRow] = {
    val start = starter
    child.execute().mapPartitions { rows =>
      val sort = start()
      rows.foreach(row => sort.accept(row.asInstanceOf[UnsafeRow]))
      sort.run()
      new Iterator[InternalRow] {
        override def hasNext: Boolean = sort.hasNext
        override def next(): InternalRow = sort.next()
      }
    }
  }

  override def usedInputs: AttributeSet = AttributeSet.empty

  override def inputRDDs(): Seq[RDD[InternalRow]] = child.asInstanceOf[CodegenSupport].inputRDDs()

  override protected def doProduce(code: CodegenContext): String = {
    val start = code.addReferenceObj("startSort", starter, "scala.Function0")
    sortVariable = code.addMutableState("Object", "sort", name => s"$name = $start.apply();", forceInline = true)
    val isLoaded = code.addMutableState("boolean", "isLoaded")
    val loadName = code.freshName("load")
    val load = code.addNewFunction(
      loadName,
      s"""
         |private void $loadName(int partitionIndex) throws java.io.IOException {
         |  ${child.asInstanceOf[CodegenSupport].produce(code, this)}
         |}
       """.stripMargin)
    val (sorted, row) = (s"((java.util.Iterator) $sortVariable)", code.freshName("row"))
    s"""
       |if (!$isLoaded) {
       |  $load(partitionIndex);
       |  ((Runnable) $sortVariable).run();
       |  $isLoaded = true;
       |}
       |while ($limitNotReachedCond $sorted.hasNext()) {
       |  UnsafeRow $row = (UnsafeRow) $sorted.next();
       |  ${consume(code, null, row)}
       |  if (shouldStop()) return;
       |}
     """.stripMargin
  }

  override def doConsume(code: CodegenContext, columns: Seq[ExprCode], row: ExprCode): String =
    s"""
       |${row.code}
       |((java.util.function.Consumer) $sortVariable).accept(${row.value});
     """.stripMargin

  /** A merge join calls this when it has no use for more rows. */
  override def cleanupResources(): Unit = {
    if (running != null) running.close()
    super.cleanupResources()
  }

  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan = copy(child = newChild)

  /** Metrics are made on the driver, so they are taken here and not in the task. */
  private def starter: () => TaskSort = {
    val counted = metrics
    () => {
      running = new TaskSort(SortKeysOf(sortOrder, output), output.size, (name, value) => counted(name).add(value))
      running
    }
  }
}
