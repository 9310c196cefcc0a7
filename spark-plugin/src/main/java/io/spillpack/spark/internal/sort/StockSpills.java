package io.spillpack.spark.internal.sort;

import io.spillpack.internal.Bytes;
import io.spillpack.stream.internal.SizeEstimator;
import java.io.IOException;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.Platform;

/**
 * Estimates what Spark's sorter would have spilled, for the figure of what was saved. It lays a
 * sample of the rows out as that sorter does, and gives them to the user's codec.
 */
final class StockSpills {
  private static final int HEADER = Integer.BYTES + Long.BYTES;
  private static final int SAMPLE_BYTES = 32 * 1024;

  /** The first samples lie closer together, so that a small spill is judged by more than one. */
  private static final int WIDEST_GAP = 64;

  private final Supplier<SizeEstimator.Codec> codec;
  private byte[] sample = new byte[0];
  private int filled;
  private long bytesToSkip;
  private int gap = 1;

  /** The bytes since the last sample, for which the next one speaks. */
  private long unjudgedBytes;

  private double ratio = 1;
  private double estimate;

  StockSpills(Supplier<SizeEstimator.Codec> codec) {
    this.codec = codec;
  }

  void add(long firstWord, UnsafeRow row) throws IOException {
    int length = HEADER + row.getSizeInBytes();
    unjudgedBytes += length;
    if (bytesToSkip > 0) {
      bytesToSkip -= length;
      return;
    }
    if (sample.length == 0) {
      sample = new byte[SAMPLE_BYTES + HEADER];
    }
    Bytes.putBigEndianInt(sample, filled, row.getSizeInBytes());
    Bytes.putLong(sample, filled + Integer.BYTES, Long.reverseBytes(firstWord));
    filled += HEADER;
    int count = Math.min(row.getSizeInBytes(), sample.length - filled);
    long target = Platform.BYTE_ARRAY_OFFSET + (long) filled;
    Platform.copyMemory(row.getBaseObject(), row.getBaseOffset(), sample, target, count);
    filled += count;
    if (filled >= SAMPLE_BYTES) {
      judge();
      gap = Math.min(2 * gap, WIDEST_GAP);
      bytesToSkip = (long) gap * SAMPLE_BYTES;
    }
  }

  /** Returns the estimate for all rows so far. */
  long bytes() throws IOException {
    if (estimate == 0 && filled > 0) {
      judge();
    }
    return Math.round(estimate + ratio * (double) unjudgedBytes);
  }

  private void judge() throws IOException {
    int length = Math.min(filled, SAMPLE_BYTES);
    ratio = (double) codec.get().streamLength(sample, 0, length) / length;
    estimate += ratio * (double) unjudgedBytes;
    unjudgedBytes = 0;
    filled = 0;
  }
}
