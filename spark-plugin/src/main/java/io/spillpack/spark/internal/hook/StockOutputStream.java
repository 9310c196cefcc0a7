package io.spillpack.spark.internal.hook;

import io.spillpack.Statistics;
import io.spillpack.internal.count.Counters;
import io.spillpack.internal.settings.Settings;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.spark.io.CompressionCodec;

/**
 * Writes with the user's own codec and counts the stream when it is closed, so that a run under the
 * codec {@code stock} shows the baseline.
 */
final class StockOutputStream extends OutputStream {
  /** The size of the blocks of Spark's lz4. Other codecs are counted as if they had the same. */
  private static final int BLOCK_SIZE = 32 << 10;

  private final CountingSink stored;
  private final CountingSink raw;
  private final Statistics statistics;
  private boolean closed;

  StockOutputStream(OutputStream sink, CompressionCodec codec, Statistics statistics) {
    this.stored = new CountingSink(sink);
    this.raw = new CountingSink(codec.compressedOutputStream(stored));
    this.statistics = statistics;
  }

  long storedBytes() {
    return stored.count();
  }

  @Override
  public void write(int value) throws IOException {
    raw.write(value);
  }

  @Override
  public void write(byte[] source, int offset, int length) throws IOException {
    raw.write(source, offset, length);
  }

  @Override
  public void flush() throws IOException {
    raw.flush();
  }

  @Override
  public void close() throws IOException {
    raw.close();
    if (closed) {
      return;
    }
    closed = true;
    for (long left = raw.count(); left > 0; left -= BLOCK_SIZE) {
      Counters.of(statistics)
          .countEncoded(Settings.STOCK, (int) Math.min(left, BLOCK_SIZE), 0, /* nanos= */ 0);
    }
    for (long left = stored.count(); left > 0; left -= Integer.MAX_VALUE) {
      Counters.of(statistics).countFraming((int) Math.min(left, Integer.MAX_VALUE));
    }
  }
}
