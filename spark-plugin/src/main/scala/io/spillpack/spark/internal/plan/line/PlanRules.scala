package io.spillpack.spark.internal.plan.line

import java.util.Properties

import org.apache.spark.sql.{SparkSession, SparkSessionExtensions}
import org.apache.spark.sql.catalyst.plans.logical.{LogicalPlan, ReturnAnswer}
import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.execution.{CodegenSupport, ColumnarRule, SparkPlan, SparkStrategy}
import org.apache.spark.sql.execution.joins.ShuffledJoin

import io.spillpack.spark.internal.join.JoinMode
import io.spillpack.spark.internal.plan.PlanExtension

/** Hooks Spillpack's rules into a session's planner. */
final class PlanRules extends (SparkSessionExtensions => Unit) {
  override def apply(extensions: SparkSessionExtensions): Unit = {
    extensions.injectPlannerStrategy(new NoteJoinUses(_))
    extensions.injectQueryStagePrepRule(new ReplaceJoinsEarly(_))
    extensions.injectColumnar { session =>
      new ColumnarRule {
        override def postColumnarTransitions: Rule[SparkPlan] = new Rule[SparkPlan] {
          // The join's rule looks for Spark's sorts, so those are replaced after it.
          override def apply(plan: SparkPlan): SparkPlan =
            new ReplaceSorts(session).apply(new ReplaceJoinsLast(session).apply(plan))
        }
      }
    }
  }
}

private object SessionEntries {
  def apply(session: SparkSession): Properties = {
    val entries = new Properties
    session.conf.getAll.foreach { case (key, value) => entries.setProperty(key, value) }
    entries
  }
}

/** Plans nothing. It is a strategy because those see the final logical plan, from its root. */
private final class NoteJoinUses(session: SparkSession) extends SparkStrategy {
  override def apply(plan: LogicalPlan): Seq[SparkPlan] = {
    if (plan.isInstanceOf[ReturnAnswer]) {
      try JoinUse.note(plan, JoinModeOf(session) != JoinMode.OFF)
      catch { case misfit: LinkageError => PlanExtension.giveUp(misfit) }
    }
    Nil
  }
}

private abstract class ReplaceJoins(session: SparkSession) extends Rule[SparkPlan] {
  protected def rewrite(plan: SparkPlan, mode: JoinMode): SparkPlan

  final override def apply(plan: SparkPlan): SparkPlan =
    try {
      if (plan.exists(_.isInstanceOf[ShuffledJoin])) rewrite(plan, JoinModeOf(session)) else plan
    } catch {
      case misfit: LinkageError =>
        PlanExtension.giveUp(misfit)
        plan
    }

  protected def replace(plan: SparkPlan, mode: JoinMode): SparkPlan =
    if (mode == JoinMode.OFF) plan else JoinReplacement(plan, mode == JoinMode.PREFER)
}

private object JoinModeOf {
  def apply(session: SparkSession): JoinMode = PlanExtension.joinMode(session.sparkContext, SessionEntries(session))
}

/**
 * Runs on each plan of adaptive execution, after its skew splits, so that EXPLAIN shows the join
 * before the query runs. An engine such as Comet must get to see Spark's joins first, so this rule
 * stands back when anyone else has a columnar rule.
 */
private final class ReplaceJoinsEarly(session: SparkSession) extends ReplaceJoins(session) {
  override protected def rewrite(plan: SparkPlan, mode: JoinMode): SparkPlan =
    if (session.sessionState.columnarRules.size == 1) replace(plan, mode) else plan
}

/** Runs just before code generation, on a whole plan or on one stage of an adaptive one. */
private final class ReplaceJoinsLast(session: SparkSession) extends ReplaceJoins(session) {
  override protected def rewrite(plan: SparkPlan, mode: JoinMode): SparkPlan = {
    val takenOver = plan.exists(node => PlanExtension.isAccelerator(node.getClass))
    (if (takenOver) plan else replace(plan, mode)).transformUp {
      case join: HybridHashJoinExec if conf.wholeStageEnabled =>
        join.withNewChildren(join.children.map {
          case fusible: CodegenSupport => CodegenBoundaryExec(fusible)
          case other => other
        })
    }
  }
}
