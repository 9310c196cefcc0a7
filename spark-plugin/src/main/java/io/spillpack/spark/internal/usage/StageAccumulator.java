package io.spillpack.spark.internal.usage;

import java.util.Base64;
import java.util.Map;
import org.apache.spark.util.AccumulatorV2;
import org.apache.spark.util.Utils;
import org.jspecify.annotations.Nullable;

/**
 * Shows one figure on every task and stage, and carries the task's usage to the driver's ledger.
 *
 * <p>Spark merges a task's accumulator into the driver's, and at once records the driver's value as
 * that of the task's stage. An ordinary accumulator that lasts as long as the application would
 * thus show each stage the running total of all stages. This one's value is that of the stage that
 * it merged last.
 */
public final class StageAccumulator extends AccumulatorV2<TaskUsage, Long> {
  private static final long serialVersionUID = 1;

  private final String figure;

  /** Set on the driver only. */
  private final transient @Nullable Ledger ledger;

  private @Nullable TaskUsage task;

  public StageAccumulator(String figure, @Nullable Ledger ledger) {
    this.figure = figure;
    this.ledger = ledger;
  }

  /** Packs an accumulator that the driver has registered, for the executors. */
  public String pack() {
    return Base64.getEncoder().encodeToString(Utils.serialize(this));
  }

  /**
   * Sends usage with the running task's result. Figures of zero stay behind, because a result's
   * accumulators count towards {@code spark.driver.maxResultSize}.
   *
   * @param packed each figure's packed accumulator, by the figure's name
   */
  public static void report(Map<String, String> packed, TaskUsage task) {
    packed.forEach(
        (figure, accumulator) -> {
          if (task.usage.get(figure) != 0) {
            unpack(accumulator).add(task);
          }
        });
  }

  /** Unpacking an accumulator adds it to the running task. */
  private static StageAccumulator unpack(String packed) {
    byte[] bytes = Base64.getDecoder().decode(packed);
    return Utils.deserialize(bytes, StageAccumulator.class.getClassLoader());
  }

  @Override
  public void add(TaskUsage finished) {
    task = finished;
    if (ledger != null) {
      ledger.record(finished);
    }
  }

  @Override
  public void merge(AccumulatorV2<TaskUsage, Long> update) {
    TaskUsage finished = ((StageAccumulator) update).task;
    if (finished != null) {
      add(finished);
    }
  }

  @Override
  public Long value() {
    TaskUsage last = task;
    if (last == null) {
      return 0L;
    }
    return (ledger == null ? last.usage : ledger.usageOf(last.stageId)).get(figure);
  }

  @Override
  public boolean isZero() {
    return value() == 0;
  }

  @Override
  public StageAccumulator copy() {
    StageAccumulator copy = new StageAccumulator(figure, ledger);
    copy.task = task;
    return copy;
  }

  @Override
  public void reset() {
    task = null;
  }
}
