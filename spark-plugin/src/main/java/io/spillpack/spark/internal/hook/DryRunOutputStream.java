package io.spillpack.spark.internal.hook;

import io.spillpack.Statistics;
import io.spillpack.frame.Compression;
import io.spillpack.frame.internal.BlockEncoder;
import io.spillpack.spark.internal.task.Account;
import io.spillpack.stream.SpillpackOutputStream;
import io.spillpack.stream.internal.SizeEstimator;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;

/**
 * Passes every write on to the user's own codec as it comes, and estimates what Spillpack would
 * have stored. For that it cuts a copy of the bytes into the blocks that Spillpack would have made.
 */
final class DryRunOutputStream extends OutputStream {
  private final StockOutputStream stock;
  private final Account account;
  private final SizeEstimator estimator;
  private final Compression compression;
  private final int blockSize;

  private byte[] block = new byte[0];
  private int filled;
  private long storedBeforeBlock;
  private double estimate;

  DryRunOutputStream(StockOutputStream stock, Compression compression, Account account) {
    this.stock = stock;
    this.account = account;
    this.estimator = account.estimator(() -> estimatorOf(compression));
    this.compression = compression;
    this.blockSize = compression.blockSize();
  }

  private static SizeEstimator estimatorOf(Compression compression) {
    return new SizeEstimator(
        CountingSink.measuring(sink -> new SpillpackOutputStream(sink, compression)),
        Integer.MAX_VALUE);
  }

  @Override
  public void write(int value) throws IOException {
    stock.write(value);
    makeRoom(1);
    block[filled++] = (byte) value;
  }

  @Override
  public void write(byte[] source, int offset, int length) throws IOException {
    stock.write(source, offset, length);
    for (int done = 0; done < length; ) {
      int count = makeRoom(length - done);
      System.arraycopy(source, offset + done, block, filled, count);
      filled += count;
      done += count;
    }
  }

  @Override
  public void flush() throws IOException {
    stock.flush();
  }

  @Override
  public void close() throws IOException {
    stock.close();
    if (filled > 0) {
      endBlock(filled);
      account.addDryRunBytes(Math.round(estimate));
      block = new byte[0];
    }
  }

  /** Returns how many of the wanted bytes the block can now take, which is at least one. */
  private int makeRoom(int wanted) throws IOException {
    if (filled == blockSize) {
      // A block that starts in mid-record can come out twice as large, and spoil a whole sample.
      endBlock(
          new BlockEncoder(compression, Statistics.disabled()).preferredLength(block, 0, filled));
    }
    int count = Math.min(wanted, blockSize - filled);
    if (filled + count > block.length) {
      block = Arrays.copyOf(block, Math.min(blockSize, Math.max(filled + count, 2 * block.length)));
    }
    return count;
  }

  private void endBlock(int length) throws IOException {
    // The user's codec holds some bytes back, so this is rough. It only sorts blocks into kinds.
    long stored = Math.min(length, Math.max(1, stock.storedBytes() - storedBeforeBlock));
    estimate += estimator.estimate(block, 0, length, (int) stored);
    storedBeforeBlock = stock.storedBytes();
    filled -= length;
    System.arraycopy(block, length, block, 0, filled);
  }
}
