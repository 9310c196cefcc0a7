package io.spillpack.cli.report;

import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What some tasks did, by Spark's own count. */
final class Work {
  /** Times are in microseconds, since a fleet's nanoseconds would not fit in a long. */
  enum Metric {
    TASKS,
    TASK_TIME,
    CPU_TIME,
    SHUFFLE_WRITE_TIME,
    FETCH_WAIT_TIME,
    SORT_TIME,
    SHUFFLE_BYTES,
    SPILL_BYTES,

    /** That of the one task which had most. */
    PEAK_MEMORY
  }

  private static final long THOUSAND = 1000;

  private final Map<Metric, Long> totals = new EnumMap<>(Metric.class);

  static Work ofTask(Event task) throws Event.Unusable {
    Work work = new Work();
    Map<Metric, Long> totals = work.totals;
    totals.put(Metric.TASKS, 1L);
    if (task.has(Field.SHUFFLE_BYTES) || task.has(Field.SPILL_BYTES)) {
      totals.put(Metric.SHUFFLE_BYTES, task.number(Field.SHUFFLE_BYTES));
      totals.put(Metric.SPILL_BYTES, task.number(Field.SPILL_BYTES));
    }
    if (task.has(Field.RUN_TIME)) {
      totals.put(Metric.TASK_TIME, task.number(Field.RUN_TIME) * THOUSAND);
      totals.put(Metric.SORT_TIME, task.sortMillis() * THOUSAND);
    }
    if (task.has(Field.CPU_TIME)) {
      totals.put(Metric.CPU_TIME, task.number(Field.CPU_TIME) / THOUSAND);
    }
    if (task.has(Field.SHUFFLE_WRITE_TIME)) {
      totals.put(Metric.SHUFFLE_WRITE_TIME, task.number(Field.SHUFFLE_WRITE_TIME) / THOUSAND);
    }
    if (task.has(Field.FETCH_WAIT_TIME)) {
      totals.put(Metric.FETCH_WAIT_TIME, task.number(Field.FETCH_WAIT_TIME) * THOUSAND);
    }
    if (task.has(Field.PEAK_MEMORY)) {
      totals.put(Metric.PEAK_MEMORY, task.number(Field.PEAK_MEMORY));
    }
    return work;
  }

  void add(Work more) {
    more.totals.forEach(
        (metric, value) ->
            totals.merge(metric, value, metric == Metric.PEAK_MEMORY ? Long::max : Long::sum));
  }

  /** Returns null if no task has recorded the metric. */
  @Nullable Long get(Metric metric) {
    return totals.get(metric);
  }

  @Nullable Long millis(Metric time) {
    Long micros = totals.get(time);
    return micros == null ? null : Math.round((double) micros / THOUSAND);
  }

  @Nullable Long writtenBytes() {
    Long shuffle = totals.get(Metric.SHUFFLE_BYTES);
    return shuffle == null ? null : shuffle + totals.getOrDefault(Metric.SPILL_BYTES, 0L);
  }
}
