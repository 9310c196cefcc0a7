package io.spillpack.cli.report;

import org.jspecify.annotations.Nullable;

/** The accumulators that {@code report} reads. docs/monitoring.md defines the plugin's. */
enum Accumulator {
  SPARK_SHUFFLE("internal.metrics.shuffle.write.bytesWritten"),
  SPARK_SPILL("internal.metrics.diskBytesSpilled"),
  SHUFFLE_STORED("spillpack.shuffle.storedBytes"),
  SHUFFLE_STOCK("spillpack.shuffle.stockBytes"),
  SHUFFLE_DRY_RUN_STOCK("spillpack.shuffle.dryRunStockBytes"),
  SHUFFLE_DRY_RUN("spillpack.shuffle.dryRunBytes"),
  SHUFFLE_DRY_RUN_ZSTD("spillpack.shuffle.dryRunZstdBytes"),
  SPILL_STORED("spillpack.spill.storedBytes"),
  SPILL_STOCK("spillpack.spill.stockBytes"),
  SPILL_DRY_RUN_STOCK("spillpack.spill.dryRunStockBytes"),
  SPILL_DRY_RUN("spillpack.spill.dryRunBytes"),
  SPILL_DRY_RUN_ZSTD("spillpack.spill.dryRunZstdBytes"),
  FALLBACKS("spillpack.fallbacks"),
  PEAK_BUFFERS("spillpack.peakBufferBytes");

  private static final Accumulator[] ALL = values();

  private final String label;

  Accumulator(String label) {
    this.label = label;
  }

  static @Nullable Accumulator named(String label) {
    for (Accumulator accumulator : ALL) {
      if (accumulator.label.equals(label)) {
        return accumulator;
      }
    }
    return null;
  }
}
