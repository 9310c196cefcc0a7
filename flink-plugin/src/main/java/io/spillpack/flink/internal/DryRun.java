package io.spillpack.flink.internal;

import io.spillpack.Statistics;
import io.spillpack.frame.Compression;
import io.spillpack.frame.internal.BlockEncoder;
import io.spillpack.internal.count.Counters;
import io.spillpack.stream.internal.SizeEstimator;
import java.io.IOException;
import java.io.OutputStream;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Counts the blocks that Flink writes itself, and estimates Spillpack's bytes. Thread-safe. */
public final class DryRun {
  /** The estimator samples up to twice this, which must fit in a frame. */
  private static final int SLICE = Compression.MAX_BLOCK_SIZE / 2;

  /** Flink's ZSTD works at this level, on one buffer at a time. */
  private static final Compression AS_FLINKS_ZSTD = Compression.of("zstd").withZstdLevel(3);

  private final SizeEstimator estimator;
  private final @Nullable SizeEstimator zstd;
  private final Figures figures;
  private final Consumer<Throwable> onFailure;

  private DryRun(
      BlockEncoder encoder,
      @Nullable SizeEstimator zstd,
      Figures figures,
      Consumer<Throwable> onFailure) {
    this.estimator = estimatorOf(encoder);
    this.zstd = zstd;
    this.figures = figures;
    this.onFailure = onFailure;
  }

  /** No failure of Spillpack's may fail a dry run, so {@code onFailure} is only told. */
  public static DryRun ofSpills(
      BlockEncoder encoder, Figures figures, Consumer<Throwable> onFailure) {
    return new DryRun(encoder, null, figures, onFailure);
  }

  /** Also estimates what the shuffle would take under Flink's ZSTD. */
  public static DryRun ofShuffle(
      BlockEncoder encoder, Figures figures, Consumer<Throwable> onFailure) {
    BlockEncoder zstd = new BlockEncoder(AS_FLINKS_ZSTD, Statistics.disabled());
    return new DryRun(encoder, estimatorOf(zstd), figures, onFailure);
  }

  /**
   * Counts one block, of which Flink stored {@code storedLength} bytes.
   *
   * @param shrunkLength any measure of how far the block shrinks, to sort it among its like
   */
  public void count(byte[] block, int length, int storedLength, int shrunkLength) {
    long start = System.nanoTime();
    double estimate = storedLength;
    double zstdEstimate = storedLength;
    try {
      if (zstd != null) {
        zstdEstimate = zstd.estimate(block, 0, length, shrunkLength);
      }
      estimate = estimator.estimate(block, 0, length, shrunkLength);
    } catch (IOException | RuntimeException | Error failure) {
      onFailure.accept(failure);
    }
    figures.countEstimateTime(System.nanoTime() - start);
    Counters.of(figures.statistics).countEncoded(Metrics.UNCHECKED, length, storedLength, 0);
    figures.countStock(storedLength);
    figures.countDryRun(estimate, zstdEstimate);
  }

  private static SizeEstimator estimatorOf(BlockEncoder encoder) {
    return new SizeEstimator(
        (source, offset, length) ->
            length == 0
                ? 0
                : encoder.encode(source, offset, length, 0, OutputStream.nullOutputStream()),
        SLICE);
  }
}
