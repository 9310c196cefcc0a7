package io.spillpack.spark.internal.shuffle;

import io.spillpack.frame.internal.BlockEncoder;
import io.spillpack.internal.Bytes;
import io.spillpack.spark.internal.rows.RowBytes;
import java.io.IOException;
import java.util.Arrays;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.Platform;

/** An array on the heap for each partition, which the codec reads where it lies. */
final class PartitionBlocks implements PendingRows {
  private static final byte[] NONE = new byte[0];

  /** An array grows by this shift, in steps that end at the block size: 2, 16 and 128 KiB. */
  private static final int GROWTH_SHIFT = 3;

  private static final int SMALLEST_ARRAY = 1024;

  private final ShuffleMemory memory;
  private final int blockSize;
  private final byte[][] blocks;
  private final int[] lengths;
  private long held;

  PartitionBlocks(ShuffleMemory memory, int partitions, int blockSize) {
    this.memory = memory;
    this.blockSize = blockSize;
    this.blocks = new byte[partitions][];
    this.lengths = new int[partitions];
    Arrays.fill(blocks, NONE);
  }

  @Override
  public boolean add(int partition, UnsafeRow row) {
    int start = lengths[partition];
    int size = row.getSizeInBytes();
    int end = start + Integer.BYTES + size;
    if (end + BlockEncoder.SLACK > blocks[partition].length && !grow(partition, end)) {
      return false;
    }
    byte[] block = blocks[partition];
    Bytes.putBigEndianInt(block, start, size);
    long target = Platform.BYTE_ARRAY_OFFSET + (long) start + Integer.BYTES;
    RowBytes.copy(row, block, target);
    lengths[partition] = end;
    return true;
  }

  @Override
  public int length(int partition) {
    return lengths[partition];
  }

  @Override
  public void drain(int partition, BlockConsumer consumer) throws IOException {
    consumer.accept(blocks[partition], lengths[partition]);
    lengths[partition] = 0;
  }

  @Override
  public boolean isAtCap() {
    return false;
  }

  @Override
  public void free() {
    Arrays.fill(blocks, NONE);
    memory.releaseHeap(held);
    held = 0;
  }

  private boolean grow(int partition, int needed) {
    int capacity = blockSize;
    while (capacity >> GROWTH_SHIFT >= Math.max(needed, SMALLEST_ARRAY)) {
      capacity >>= GROWTH_SHIFT;
    }
    int growth = capacity + BlockEncoder.SLACK - blocks[partition].length;
    if (!memory.reserveHeap(growth)) {
      return false;
    }
    held += growth;
    blocks[partition] = Arrays.copyOf(blocks[partition], capacity + BlockEncoder.SLACK);
    return true;
  }
}
