package io.spillpack.flink.internal;

import io.spillpack.Statistics;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.apache.flink.api.common.accumulators.Accumulator;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.api.common.accumulators.LongMaximum;
import org.apache.flink.runtime.taskmanager.Task;

/**
 * Shows a task's figures as accumulators. Unlike metrics they outlive the task, and Flink adds them
 * up for each vertex and for the job.
 */
public final class Accumulators {
  private static final String PREFIX = "spillpack.";

  private final Map<String, Accumulator<?, ?>> registry;
  private final boolean dryRun;

  public Accumulators(Task task, boolean dryRun) {
    this.registry = task.getAccumulatorRegistry().getUserMap();
    this.dryRun = dryRun;
  }

  /** Call it at most once. */
  public void registerShuffle(Figures figures) {
    register("shuffle.", figures);
    if (dryRun) {
      addSum("shuffle.dryRunZstdBytes", figures::dryRunZstdBytes);
    } else {
      addSum("shuffle.uncheckedBuffers", () -> Metrics.uncheckedBuffers(figures.statistics));
    }
  }

  /** Call it at most once, and only for a task that spills: the JobManager keeps every value. */
  public void registerSpill(Figures figures) {
    register("spill.", figures);
    if (!dryRun) {
      Statistics statistics = figures.statistics;
      addSum("spill.files", statistics::files);
      addMaximum("spill.peakDiskBytes", statistics::peakDiskBytes);
      addMaximum("spill.peakBufferBytes", statistics::peakBufferBytes);
    }
  }

  private void register(String kind, Figures figures) {
    Statistics statistics = figures.statistics;
    addSum(kind + "rawBytes", statistics::rawBytes);
    addSum(kind + "storedBytes", statistics::storedBytes);
    addSum(kind + "stockBytes", figures::stockBytes);
    addSum(kind + "estimateTimeMs", () -> Metrics.millis(figures.estimateNanos()));
    if (dryRun) {
      addSum(kind + "dryRunBytes", figures::dryRunBytes);
      addSum("estimatedSavableBytes", () -> figures.stockBytes() - figures.dryRunBytes());
    } else {
      addSum(kind + "encodeTimeMs", () -> Metrics.millis(statistics.encodeNanos()));
      addSum(kind + "decodeTimeMs", () -> Metrics.millis(statistics.decodeNanos()));
      addSum("fallbacks", statistics::fallbacks);
      addSum("estimatedSavedBytes", () -> figures.stockBytes() - statistics.storedBytes());
    }
  }

  /** Under a name that is there already, the value is added to what that shows. */
  private void addSum(String name, LongSupplier value) {
    registry.compute(
        PREFIX + name,
        (unused, earlier) ->
            new Live(
                () -> {
                  long before = earlier instanceof Live ? ((Live) earlier).getLocalValue() : 0;
                  return new LongCounter(before + value.getAsLong());
                }));
  }

  private void addMaximum(String name, LongSupplier value) {
    registry.put(PREFIX + name, new Live(() -> new LongMaximum(value.getAsLong())));
  }

  /**
   * Flink serializes a task's accumulators with each heartbeat, and when the task ends. This one
   * then gives way to one of Flink's own, with the current value, since clients and the history
   * server lack our jar.
   */
  private static final class Live extends LongCounter {
    private static final long serialVersionUID = 1L;

    private final transient Supplier<Accumulator<Long, Long>> snapshot;

    Live(Supplier<Accumulator<Long, Long>> snapshot) {
      this.snapshot = snapshot;
    }

    @Override
    public Long getLocalValue() {
      return snapshot.get().getLocalValue();
    }

    private Object writeReplace() {
      return snapshot.get();
    }
  }
}
