package io.spillpack.spark.join.comet

import org.apache.spark.rdd.RDD
import org.apache.spark.sql.SparkSessionExtensions
import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.Attribute
import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.execution.{ColumnarRule, SparkPlan, UnaryExecNode}
import org.apache.spark.sql.execution.joins.ShuffledJoin

/** Puts a node of its own above each join. The plugin knows an accelerator by its package's name. */
final class Accelerator extends (SparkSessionExtensions => Unit) {
  override def apply(extensions: SparkSessionExtensions): Unit =
    extensions.injectColumnar { _ =>
      new ColumnarRule {
        override def preColumnarTransitions: Rule[SparkPlan] = new Rule[SparkPlan] {
          override def apply(plan: SparkPlan): SparkPlan =
            plan.transformUp { case join: ShuffledJoin => AcceleratedExec(join) }
        }
      }
    }
}

final case class AcceleratedExec(child: SparkPlan) extends UnaryExecNode {
  override def output: Seq[Attribute] = child.output
  override protected def doExecute(): RDD[InternalRow] = child.execute()
  override protected def withNewChildInternal(newChild: SparkPlan): SparkPlan = copy(newChild)
}

/** The same engine as a plugin. */
class AcceleratorPlugin extends io.spillpack.spark.IdlePlugin
