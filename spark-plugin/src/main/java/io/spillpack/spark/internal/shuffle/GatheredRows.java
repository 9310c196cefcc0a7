package io.spillpack.spark.internal.shuffle;

import io.spillpack.frame.internal.BlockEncoder;
import java.io.IOException;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/**
 * The rows of all partitions in shared pages, for when a block for each does not fit or may not lie
 * on the heap. A block is as long as its partition had grown when the memory ran out.
 */
final class GatheredRows implements PendingRows {
  /** Used even if Spark grants none. It holds the longest block, and 10 KB for each of 200. */
  private static final long LEAST_BYTES = 2 << 20;

  private static final long MOST_BYTES = 256 << 20;

  /** Half of each partition's last chunk is empty, so a sixteenth of the memory is. */
  private static final int CHUNKS_PER_PARTITION = 8;

  private final PartitionChains chains;
  private final byte[] block;

  /** Cuts the pages to suit {@code likelyBytes} of memory, but takes more if it can get it. */
  GatheredRows(ShuffleMemory memory, int partitions, int blockSize, long likelyBytes) {
    long bytes = Math.max(LEAST_BYTES, Math.min(likelyBytes, MOST_BYTES));
    long chunkLength = bytes / partitions / CHUNKS_PER_PARTITION;
    this.chains = new PartitionChains(memory, partitions, chunkLength, LEAST_BYTES, MOST_BYTES);
    this.block = new byte[blockSize + BlockEncoder.SLACK];
  }

  @Override
  public boolean add(int partition, UnsafeRow row) {
    return chains.appendRecord(
        partition, row.getBaseObject(), row.getBaseOffset(), row.getSizeInBytes());
  }

  @Override
  public int length(int partition) {
    return chains.length(partition);
  }

  @Override
  public void drain(int partition, BlockConsumer consumer) throws IOException {
    consumer.accept(block, chains.take(partition, block));
  }

  @Override
  public boolean isAtCap() {
    return chains.isAtCap();
  }

  @Override
  public void free() {
    chains.free();
  }
}
