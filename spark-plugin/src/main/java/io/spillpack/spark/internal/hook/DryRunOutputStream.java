package io.spillpack.spark.internal.hook;

import io.spillpack.spark.internal.dryrun.TaskSample;
import java.io.IOException;
import java.io.OutputStream;

/** Passes every write on to the user's own codec as it comes, and then shows it to a dry run. */
final class DryRunOutputStream extends OutputStream {
  private final StockOutputStream stock;
  private final TaskSample.Stream sampled;
  private final byte[] oneByte = new byte[1];

  DryRunOutputStream(StockOutputStream stock, TaskSample sample) {
    this.stock = stock;
    this.sampled = sample.open(stock::storedBytes);
  }

  @Override
  public void write(int value) throws IOException {
    stock.write(value);
    oneByte[0] = (byte) value;
    sampled.write(oneByte, 0, 1);
  }

  @Override
  public void write(byte[] source, int offset, int length) throws IOException {
    stock.write(source, offset, length);
    sampled.write(source, offset, length);
  }

  @Override
  public void flush() throws IOException {
    stock.flush();
  }

  @Override
  public void close() throws IOException {
    stock.close();
    sampled.close();
  }
}
