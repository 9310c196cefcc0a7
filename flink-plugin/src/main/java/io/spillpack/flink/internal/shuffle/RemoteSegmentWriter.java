package io.spillpack.flink.internal.shuffle;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.runtime.io.network.api.EndOfSegmentEvent;
import org.apache.flink.runtime.io.network.api.serialization.EventSerializer;
import org.apache.flink.runtime.io.network.buffer.Buffer;
import org.apache.flink.runtime.io.network.buffer.FreeingBufferRecycler;
import org.apache.flink.runtime.io.network.buffer.NetworkBuffer;
import org.apache.flink.runtime.io.network.partition.hybrid.tiered.common.TieredStoragePartitionId;
import org.apache.flink.runtime.io.network.partition.hybrid.tiered.file.PartitionFileWriter;

/**
 * Writes one subpartition's files in the hybrid shuffle's remote tier, so that a cut always shows.
 *
 * <p>Flink takes the end of such a file for the end of its segment, so a cut between two buffers
 * loses rows silently. A file from here starts with an empty buffer, which tells {@link
 * RemoteSegmentReader} that it must end with Flink's own end-of-segment event.
 */
final class RemoteSegmentWriter implements PartitionFileWriter {
  private static final int NONE = -1;

  private final PartitionFileWriter stock;
  private int openSegment = NONE;

  RemoteSegmentWriter(PartitionFileWriter stock) {
    this.stock = stock;
  }

  @Override
  public synchronized CompletableFuture<Void> write(
      TieredStoragePartitionId partition, List<SubpartitionBufferContext> subpartitions) {
    List<SubpartitionBufferContext> marked = new ArrayList<>();
    for (SubpartitionBufferContext subpartition : subpartitions) {
      List<SegmentBufferContext> segments = new ArrayList<>();
      subpartition.getSegmentBufferContexts().forEach(segment -> segments.add(withMarks(segment)));
      marked.add(new SubpartitionBufferContext(subpartition.getSubpartitionId(), segments));
    }
    return stock.write(partition, marked);
  }

  @Override
  public void release() {
    stock.release();
  }

  /** This tier ignores the index that goes with each buffer. */
  private SegmentBufferContext withMarks(SegmentBufferContext segment) {
    List<Tuple2<Buffer, Integer>> buffers = new ArrayList<>(segment.getBufferAndIndexes());
    if (openSegment != segment.getSegmentId() && !buffers.isEmpty()) {
      openSegment = segment.getSegmentId();
      buffers.add(0, Tuple2.of(newStartMark(), 0));
    }
    if (openSegment != NONE && segment.isSegmentFinished()) {
      openSegment = NONE;
      buffers.add(Tuple2.of(newEndMark(), 0));
    }
    return new SegmentBufferContext(segment.getSegmentId(), buffers, segment.isSegmentFinished());
  }

  private static Buffer newStartMark() {
    return new NetworkBuffer(
        MemorySegmentFactory.allocateUnpooledSegment(1), FreeingBufferRecycler.INSTANCE);
  }

  private static Buffer newEndMark() {
    try {
      Buffer mark = EventSerializer.toBuffer(EndOfSegmentEvent.INSTANCE, false);
      mark.setDataType(Buffer.DataType.END_OF_SEGMENT);
      return mark;
    } catch (IOException impossible) {
      throw new UncheckedIOException(impossible);
    }
  }
}
