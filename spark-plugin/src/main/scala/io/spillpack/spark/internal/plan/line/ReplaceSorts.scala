package io.spillpack.spark.internal.plan.line

import org.apache.spark.sql.SparkSession
import org.apache.spark.sql.catalyst.rules.Rule
import org.apache.spark.sql.execution.{SortExec, SparkPlan}
import org.apache.spark.unsafe.Platform

import io.spillpack.spark.internal.plan.PlanExtension

/**
 * Runs just before code generation, on a whole plan or on one stage of an adaptive one. Spark's rules
 * for skewed joins, redundant sorts and bucketed scans look for its own sort, and have had their turn.
 *
 * It decides from the session and the node alone. If two copies of a subplan were treated differently,
 * Spark would no longer reuse their exchange, or prune partitions by their broadcast.
 */
private final class ReplaceSorts(session: SparkSession) extends Rule[SparkPlan] {
  override def apply(plan: SparkPlan): SparkPlan =
    try {
      if (!plan.exists(_.isInstanceOf[SortExec]) || !isWanted) plan
      else plan.transformUp { case sort: SortExec if isKnown(sort) => SpillpackSortExec(sort.sortOrder, sort.global, sort.child) }
    } catch {
      case misfit: LinkageError =>
        PlanExtension.giveUp(misfit)
        plan
    }

  /** An engine such as Comet must get to see Spark's sorts. Whoever turns off radix wants them too. */
  private def isWanted: Boolean =
    conf.enableRadixSort && Platform.unaligned &&
      !session.sessionState.columnarRules.exists(rule => PlanExtension.isAccelerator(rule.getClass)) &&
      PlanExtension.replacesSorts(session.sparkContext, SessionEntries(session))

  private def isKnown(sort: SortExec): Boolean =
    sort.testSpillFrequency == 0 && sort.sortOrder.forall(key => key.deterministic && SortKeysOf.knows(key.dataType))
}
