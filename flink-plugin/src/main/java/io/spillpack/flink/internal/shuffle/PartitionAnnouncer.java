package io.spillpack.flink.internal.shuffle;

import io.spillpack.flink.internal.PrivateField;
import io.spillpack.flink.internal.SpillpackIsMissingOnThisTaskManager;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.BitSet;
import java.util.List;
import org.apache.flink.metrics.Counter;
import org.apache.flink.runtime.io.network.api.serialization.EventSerializer;
import org.apache.flink.runtime.io.network.buffer.Buffer;
import org.apache.flink.runtime.io.network.partition.BufferWithSubpartition;
import org.apache.flink.runtime.io.network.partition.PartitionedFileWriter;
import org.apache.flink.runtime.io.network.partition.SortMergeResultPartition;
import org.apache.flink.runtime.io.network.partition.hybrid.tiered.common.TieredStorageSubpartitionId;
import org.apache.flink.runtime.io.network.partition.hybrid.tiered.storage.BufferAccumulator;
import org.apache.flink.runtime.io.network.partition.hybrid.tiered.storage.HashBufferAccumulator;
import org.apache.flink.runtime.io.network.partition.hybrid.tiered.storage.SortBufferAccumulator;
import org.apache.flink.runtime.metrics.groups.TaskIOMetricGroup;
import org.apache.flink.util.function.TriConsumer;

/**
 * Opens each subpartition with {@link SpillpackIsMissingOnThisTaskManager}.
 *
 * <p>The event does not go through {@code broadcastEvent}, which would count it as the task's data.
 * The scheduler chooses parallelism and join strategies by those counts, so they must be stock's.
 *
 * <p>The hash shuffle and the legacy hybrid shuffle of Flink 1.20 get no event: the first refuses a
 * file with an extra one, and the second always counts it. A TaskManager without the plugin still
 * fails on their first frame, only with a less helpful message.
 */
final class PartitionAnnouncer {
  private final PrivateField<PartitionedFileWriter> sortFile =
      PrivateField.of(SortMergeResultPartition.class, "fileWriter", PartitionedFileWriter.class);
  private final List<PrivateField<?>> flushers =
      List.of(
          PrivateField.of(
              HashBufferAccumulator.class, "accumulatedBufferFlusher", TriConsumer.class),
          PrivateField.of(
              SortBufferAccumulator.class, "accumulatedBufferFlusher", TriConsumer.class));

  /** Writes the event at the start of the file of a partition that has just been set up. */
  void announceInFile(SortMergeResultPartition partition) throws IOException {
    PartitionedFileWriter file = sortFile.require(partition);
    file.startNewRegion(/* isBroadcastRegion= */ true);
    file.writeBuffers(List.of(new BufferWithSubpartition(newEvent(), 0)));
  }

  /**
   * Has the event written just before each hybrid subpartition's first data. Written sooner, it
   * would make Flink choose the disk for data that a consumer could have taken from memory.
   */
  void announceInTiers(BufferAccumulator buffers, TaskIOMetricGroup metrics) {
    // The partition keeps only these, since the group leads to the finished task.
    Counter bytesOut = metrics.getNumBytesOutCounter();
    Counter buffersOut = metrics.getNumBuffersOutCounter();
    for (PrivateField<?> flusher : flushers) {
      if (flusher.isIn(buffers)) {
        @SuppressWarnings("unchecked") // It is the argument of Flink's own call to setup.
        TriConsumer<TieredStorageSubpartitionId, Buffer, Integer> toTiers =
            (TriConsumer<TieredStorageSubpartitionId, Buffer, Integer>) flusher.require(buffers);
        BitSet announced = new BitSet();
        buffers.setup(
            (subpartition, buffer, following) -> {
              if (buffer.isBuffer() && !announced.get(subpartition.getSubpartitionId())) {
                announced.set(subpartition.getSubpartitionId());
                Buffer event = newEvent();
                int length = event.getSize();
                toTiers.accept(subpartition, event, 0);
                bytesOut.dec(length);
                buffersOut.dec();
              }
              toTiers.accept(subpartition, buffer, following);
            });
      }
    }
  }

  private static Buffer newEvent() {
    try {
      return EventSerializer.toBuffer(new SpillpackIsMissingOnThisTaskManager(), false);
    } catch (IOException impossible) {
      throw new UncheckedIOException(impossible);
    }
  }
}
