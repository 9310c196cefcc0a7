package io.spillpack.spark.internal.task;

import io.spillpack.Statistics;
import io.spillpack.spark.internal.dryrun.Estimate;
import io.spillpack.spark.internal.dryrun.TaskSample;
import io.spillpack.spark.internal.usage.Usage;
import io.spillpack.stream.internal.SizeEstimator;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The shuffle or the spills of one task: what was stored, and what another codec would need. */
public final class Account {
  private final Statistics statistics;
  private @Nullable SizeEstimator estimator;
  private @Nullable TaskSample dryRun;
  private long saving;

  Account(Statistics task) {
    this.statistics = new Statistics(task);
  }

  public Statistics statistics() {
    return statistics;
  }

  /** Returns the estimator that the streams share, which the first of them makes. */
  public synchronized SizeEstimator estimator(Supplier<SizeEstimator> factory) {
    if (estimator == null) {
      estimator = factory.get();
    }
    return estimator;
  }

  public synchronized void addSaving(long bytes) {
    saving += bytes;
  }

  /** Returns the dry run that the streams share, which the first of them starts. */
  public synchronized TaskSample dryRun(Supplier<TaskSample> factory) {
    if (dryRun == null) {
      dryRun = factory.get();
    }
    return dryRun;
  }

  /** Ends a dry run, and returns the figures of the whole task. */
  synchronized Usage end(Usage.Kind kind) {
    // Bytes with no counterpart on stock Spark, such as a hash join's batches, count as stored.
    long stockBytes = statistics.storedBytes() + saving;
    if (dryRun == null) {
      return kind.of(statistics, stockBytes, 0, Estimate.NONE);
    }
    dryRun.end();
    return kind.of(statistics, stockBytes, dryRun.stockBytes(), dryRun.estimate());
  }
}
