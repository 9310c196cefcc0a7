package io.spillpack.flink.internal;

import io.spillpack.Statistics;
import java.util.concurrent.atomic.DoubleAdder;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/**
 * What is known of the spills or the shuffle of a task or a TaskManager: what was written, and what
 * would have been written otherwise. Thread-safe.
 */
public final class Figures {
  public final Statistics statistics;

  private final @Nullable Figures totals;
  private final DoubleAdder stockBytes = new DoubleAdder();
  private final DoubleAdder dryRunBytes = new DoubleAdder();
  private final DoubleAdder dryRunZstdBytes = new DoubleAdder();
  private final LongAdder estimateNanos = new LongAdder();

  /** Starts a TaskManager's totals. */
  public Figures() {
    this.statistics = new Statistics();
    this.totals = null;
  }

  /** Starts a task's figures, which {@code totals} counts too. */
  public Figures(Figures totals) {
    this.statistics = new Statistics(totals.statistics);
    this.totals = totals;
  }

  /** Returns what Flink would have stored without Spillpack. Outside a dry run, an estimate. */
  public long stockBytes() {
    return Math.round(stockBytes.sum());
  }

  /** Returns an estimate of what Spillpack would have stored, had these not been dry runs. */
  public long dryRunBytes() {
    return Math.round(dryRunBytes.sum());
  }

  /** Returns the same under Flink's ZSTD, which only its shuffle can have. */
  long dryRunZstdBytes() {
    return Math.round(dryRunZstdBytes.sum());
  }

  /** Returns the time that has elapsed in making either estimate. */
  long estimateNanos() {
    return estimateNanos.sum();
  }

  public void countEstimateTime(long nanos) {
    estimateNanos.add(nanos);
    if (totals != null) {
      totals.countEstimateTime(nanos);
    }
  }

  public void countStock(double bytes) {
    stockBytes.add(bytes);
    if (totals != null) {
      totals.countStock(bytes);
    }
  }

  void countDryRun(double bytes, double zstdBytes) {
    dryRunBytes.add(bytes);
    dryRunZstdBytes.add(zstdBytes);
    if (totals != null) {
      totals.countDryRun(bytes, zstdBytes);
    }
  }
}
