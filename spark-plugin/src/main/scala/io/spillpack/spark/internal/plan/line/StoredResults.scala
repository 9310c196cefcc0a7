package io.spillpack.spark.internal.plan.line

import java.lang.StackWalker.Option.RETAIN_CLASS_REFERENCE

import org.apache.spark.sql.Dataset
import org.apache.spark.sql.catalyst.plans.logical.{Command, LogicalPlan, V2WriteCommand}
import org.apache.spark.sql.execution.CacheManager
import org.apache.spark.sql.execution.command.{ExplainCommand, RunnableCommand}
import org.apache.spark.sql.execution.datasources.v2.V2CommandExec

/** Tells whether the query that this thread is planning stores its rows. */
private[plan] object StoredResults {
  def apply(query: LogicalPlan): Boolean = query.isStreaming || writes(query) || callerStores

  private def writes(query: LogicalPlan): Boolean = query.exists {
    case write: V2WriteCommand => write.table.name != "noop-table"
    case node => node.isInstanceOf[Command]
  }

  /**
   * Delta, JDBC and many other formats plan a plain query from within their command, and write its
   * rows themselves. A cache or a checkpoint keeps the order for any later write. Only the stack
   * shows these.
   */
  private def callerStores: Boolean =
    StackWalker.getInstance(RETAIN_CLASS_REFERENCE).walk[Boolean] { frames =>
      val nearest = frames.filter(frame => isCommand(frame) || keepsRows(frame)).findFirst()
      nearest.isPresent && !isIn(nearest.get, classOf[ExplainCommand])
    }

  private def isCommand(frame: StackWalker.StackFrame): Boolean =
    isIn(frame, classOf[RunnableCommand]) || isIn(frame, classOf[V2CommandExec])

  private def keepsRows(frame: StackWalker.StackFrame): Boolean =
    isIn(frame, classOf[CacheManager]) ||
      (isIn(frame, classOf[Dataset[_]]) && frame.getMethodName == "checkpoint")

  private def isIn(frame: StackWalker.StackFrame, owner: Class[_]): Boolean =
    owner.isAssignableFrom(frame.getDeclaringClass)
}
