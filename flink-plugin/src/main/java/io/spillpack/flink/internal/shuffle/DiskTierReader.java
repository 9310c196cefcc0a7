package io.spillpack.flink.internal.shuffle;

import io.spillpack.flink.internal.PrivateField;
import java.io.IOException;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.util.List;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.runtime.io.network.buffer.Buffer;
import org.apache.flink.runtime.io.network.buffer.BufferRecycler;
import org.apache.flink.runtime.io.network.buffer.CompositeBuffer;
import org.apache.flink.runtime.io.network.buffer.FreeingBufferRecycler;
import org.apache.flink.runtime.io.network.buffer.NetworkBuffer;
import org.apache.flink.runtime.io.network.partition.hybrid.tiered.common.TieredStoragePartitionId;
import org.apache.flink.runtime.io.network.partition.hybrid.tiered.common.TieredStorageSubpartitionId;
import org.apache.flink.runtime.io.network.partition.hybrid.tiered.file.PartitionFileReader;
import org.jspecify.annotations.Nullable;

/**
 * Has the hybrid shuffle read its local file through a {@link CheckedFileChannel}.
 *
 * <p>A failure goes to the {@link ServedPartition}, and not to Flink. That would leave the consumer
 * waiting for ever, and give one segment back to the TaskManager's pool twice.
 */
final class DiskTierReader implements PartitionFileReader {
  /** Flink goes on reading until the consumer leaves. */
  private static final ReadProgress FAILED = new ReadProgress() {};

  private final PartitionFileReader stock;
  private final PrivateField<FileChannel> channel;
  private final ServedPartition served;

  DiskTierReader(
      PartitionFileReader stock, PrivateField<FileChannel> channel, ServedPartition served) {
    this.stock = stock;
    this.channel = channel;
    this.served = served;
  }

  @Override
  public @Nullable ReadBufferResult readBuffer(
      TieredStoragePartitionId partition,
      TieredStorageSubpartitionId subpartition,
      int segmentId,
      int bufferIndex,
      MemorySegment memory,
      BufferRecycler recycler,
      @Nullable ReadProgress progress,
      @Nullable CompositeBuffer partialBuffer)
      throws IOException {
    if (progress == FAILED) {
      return null;
    }
    try {
      return stock.readBuffer(
          partition,
          subpartition,
          segmentId,
          bufferIndex,
          memory,
          recycler,
          progress,
          partialBuffer);
    } catch (ClosedChannelException released) {
      throw released;
    } catch (IOException failure) {
      served.reportDamage(failure);
      // Flink has recycled the memory already, but expects the partial buffer among the results.
      if (partialBuffer != null) {
        partialBuffer.recycleBuffer();
      }
      // With no result it would recycle the memory again. No consumer gets this one.
      Buffer placeholder =
          new NetworkBuffer(
              MemorySegmentFactory.allocateUnpooledSegment(1), FreeingBufferRecycler.INSTANCE);
      return new ReadBufferResult(List.of(placeholder), false, FAILED);
    }
  }

  /** Flink calls this before it reads, and opens the file in the first call. */
  @Override
  public long getPriority(
      TieredStoragePartitionId partition,
      TieredStorageSubpartitionId subpartition,
      int segmentId,
      int bufferIndex,
      @Nullable ReadProgress progress)
      throws IOException {
    if (progress == FAILED) {
      return Long.MAX_VALUE;
    }
    long priority = stock.getPriority(partition, subpartition, segmentId, bufferIndex, progress);
    FileChannel file = channel.require(stock);
    if (!(file instanceof CheckedFileChannel)) {
      channel.set(stock, new CheckedFileChannel(file, served::reportDamage));
    }
    return priority;
  }

  @Override
  public void release() {
    stock.release();
  }
}
