package io.spillpack.flink.internal.spill;

import io.spillpack.flink.internal.Figures;
import io.spillpack.stream.internal.SizeEstimator;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.runtime.io.compression.BlockCompressor;
import org.apache.flink.runtime.io.compression.Lz4BlockCompressor;

/**
 * Estimates what one task's spills would take in a Flink with no Spillpack and its default
 * settings. That compresses the spills of SQL hash joins, sorts and hash aggregates with LZ4, and
 * writes all others raw. Thread-safe.
 */
final class StockSpills {
  /** Counts the pages of one file. */
  interface Baseline {
    void count(byte[] page, int length) throws IOException;
  }

  /** Flink's file puts a type and a length before each compressed block. */
  private static final int BLOCK_HEADER = 2 * Integer.BYTES;

  /**
   * A small spill has too few pages to sample, and LZ4 takes a few milliseconds for all of them.
   */
  private static final int MEASURED_BYTES = 1 << 20;

  private final SqlSpills sql;
  private final Figures figures;
  private final AtomicLong countedBytes = new AtomicLong();
  private final BlockCompressor lz4 = new Lz4BlockCompressor();

  /** One for each of Flink's ways to open a file, which keeps a join's two sides apart. */
  private final Map<String, SizeEstimator> estimators = new ConcurrentHashMap<>();

  StockSpills(SqlSpills sql, Figures figures) {
    this.sql = sql;
    this.figures = figures;
  }

  /** Must be called on the thread that opens the file. */
  Baseline forNewFile() {
    long opened = System.nanoTime();
    Optional<String> method = sql.openingMethod();
    figures.countEstimateTime(System.nanoTime() - opened);
    if (method.isEmpty()) {
      return (page, length) -> figures.countStock(length);
    }
    SizeEstimator estimator =
        estimators.computeIfAbsent(
            method.get(), unused -> new SizeEstimator(this::lz4Length, Integer.MAX_VALUE));
    return (page, length) -> {
      long start = System.nanoTime();
      figures.countStock(
          countedBytes.addAndGet(length) <= MEASURED_BYTES || length == 0
              ? lz4Length(page, 0, length)
              : estimator.estimate(page, 0, length, PageVariety.of(page, length)));
      figures.countEstimateTime(System.nanoTime() - start);
    };
  }

  private synchronized long lz4Length(byte[] source, int offset, int length) {
    if (length == 0) {
      return 0;
    }
    byte[] target = new byte[lz4.getMaxCompressedSize(length)];
    return BLOCK_HEADER + (long) lz4.compress(source, offset, length, target, 0);
  }
}
