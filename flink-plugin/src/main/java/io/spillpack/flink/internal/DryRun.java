package io.spillpack.flink.internal;

import io.spillpack.frame.Compression;
import io.spillpack.frame.internal.BlockEncoder;
import io.spillpack.internal.count.Counters;
import io.spillpack.stream.internal.SizeEstimator;
import java.io.IOException;
import java.io.OutputStream;
import java.util.function.Consumer;

/** Counts the blocks that Flink writes itself, and estimates Spillpack's bytes. Thread-safe. */
public final class DryRun {
  /** The estimator samples up to twice this, which must fit in a frame. */
  private static final int SLICE = Compression.MAX_BLOCK_SIZE / 2;

  private final SizeEstimator estimator;
  private final Figures figures;
  private final Consumer<Throwable> onFailure;

  /** No failure of Spillpack's may fail a dry run, so {@code onFailure} is only told. */
  public DryRun(BlockEncoder encoder, Figures figures, Consumer<Throwable> onFailure) {
    this.estimator =
        new SizeEstimator(
            (source, offset, length) ->
                length == 0
                    ? 0
                    : encoder.encode(source, offset, length, 0, OutputStream.nullOutputStream()),
            SLICE);
    this.figures = figures;
    this.onFailure = onFailure;
  }

  /**
   * Counts one block, of which Flink stored {@code storedLength} bytes.
   *
   * @param shrunkLength any measure of how far the block shrinks, to sort it among its like
   */
  public void count(byte[] block, int length, int storedLength, int shrunkLength) {
    long start = System.nanoTime();
    double estimate = storedLength;
    try {
      estimate = estimator.estimate(block, 0, length, shrunkLength);
    } catch (IOException | RuntimeException | Error failure) {
      onFailure.accept(failure);
    }
    figures.countEstimateTime(System.nanoTime() - start);
    Counters.of(figures.statistics).countEncoded(Metrics.UNCHECKED, length, storedLength, 0);
    figures.countStock(storedLength);
    figures.countDryRun(estimate);
  }
}
