package io.spillpack.spark.internal.sort;

import io.spillpack.stream.internal.SizeEstimator;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;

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
  private @Nullable ByteBuffer sample;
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
    if (sample == null) {
      sample = ByteBuffer.allocate(SAMPLE_BYTES + HEADER);
    }
    sample.putInt(row.getSizeInBytes()).putLong(firstWord);
    int count = Math.min(row.getSizeInBytes(), sample.remaining());
    long target = Platform.BYTE_ARRAY_OFFSET + (long) sample.position();
    Platform.copyMemory(row.getBaseObject(), row.getBaseOffset(), sample.array(), target, count);
    sample.position(sample.position() + count);
    if (sample.position() >= SAMPLE_BYTES) {
      judge(sample);
      gap = Math.min(2 * gap, WIDEST_GAP);
      bytesToSkip = (long) gap * SAMPLE_BYTES;
    }
  }

  /** Returns the estimate for all rows so far. */
  long bytes() throws IOException {
    if (sample != null && estimate == 0 && sample.position() > 0) {
      judge(sample);
    }
    return Math.round(estimate + ratio * (double) unjudgedBytes);
  }

  private void judge(ByteBuffer rows) throws IOException {
    int length = Math.min(rows.position(), SAMPLE_BYTES);
    ratio = (double) codec.get().streamLength(rows.array(), 0, length) / length;
    estimate += ratio * (double) unjudgedBytes;
    unjudgedBytes = 0;
    rows.clear();
  }
}
