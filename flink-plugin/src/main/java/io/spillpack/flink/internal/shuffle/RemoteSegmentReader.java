package io.spillpack.flink.internal.shuffle;

import static org.apache.flink.runtime.io.network.partition.BufferReaderWriterUtil.HEADER_LENGTH;

import io.spillpack.CorruptDataException;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.core.fs.Path;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.runtime.io.network.buffer.Buffer;
import org.apache.flink.runtime.io.network.buffer.Buffer.DataType;
import org.apache.flink.runtime.io.network.buffer.BufferHeader;
import org.apache.flink.runtime.io.network.buffer.BufferRecycler;
import org.apache.flink.runtime.io.network.buffer.CompositeBuffer;
import org.apache.flink.runtime.io.network.buffer.NetworkBuffer;
import org.apache.flink.runtime.io.network.partition.hybrid.tiered.common.TieredStorageIdMappingUtils;
import org.apache.flink.runtime.io.network.partition.hybrid.tiered.common.TieredStoragePartitionId;
import org.apache.flink.runtime.io.network.partition.hybrid.tiered.common.TieredStorageSubpartitionId;
import org.apache.flink.runtime.io.network.partition.hybrid.tiered.file.PartitionFileReader;
import org.apache.flink.runtime.io.network.partition.hybrid.tiered.file.SegmentPartitionFile;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Reads a gate's files in the hybrid shuffle's remote tier, and blames damage on their partition.
 * See {@link RemoteSegmentWriter} for the marks that it checks.
 *
 * <p>It takes the place of Flink's reader, whose exceptions do not tell a damaged file from a file
 * system that failed to answer. The second is no fault of the producer's.
 */
final class RemoteSegmentReader implements PartitionFileReader {
  private final String directory;
  private final Blame blame;
  private final Map<List<?>, SegmentFile> openFiles = new ConcurrentHashMap<>();

  RemoteSegmentReader(String directory, Blame blame) {
    this.directory = directory;
    this.blame = blame;
  }

  /** Returns null if the segment is not in this tier, or not yet. */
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
    List<?> key = List.of(partition, subpartition, segmentId);
    SegmentFile file = openFiles.get(key);
    if (file == null) {
      Path path =
          SegmentPartitionFile.getSegmentPath(
              directory, partition, subpartition.getSubpartitionId(), segmentId);
      if (!path.getFileSystem().exists(path)) {
        return null;
      }
      file = new SegmentFile(path);
      openFiles.put(key, file);
    }
    Buffer buffer;
    try {
      buffer = file.next(memory, recycler);
    } catch (CorruptDataException damage) {
      throw blame.on(
          TieredStorageIdMappingUtils.convertId(partition),
          damage.movedBy(file.offset).in(file.path.toString()));
    }
    if (buffer.getDataType() == DataType.END_OF_SEGMENT) {
      openFiles.remove(key);
      file.close();
    }
    return new ReadBufferResult(List.of(buffer), false, null);
  }

  /** This tier reads in the order that it is asked to. */
  @Override
  public long getPriority(
      TieredStoragePartitionId partition,
      TieredStorageSubpartitionId subpartition,
      int segmentId,
      int bufferIndex,
      @Nullable ReadProgress progress) {
    return -1;
  }

  @Override
  public void release() {
    IOUtils.closeAllQuietly(openFiles.values());
  }

  /** The file of one segment, which may also come from a producer that writes no marks. */
  private static final class SegmentFile implements Closeable {
    final Path path;
    long offset;
    private final InputStream source;
    private boolean marked;

    SegmentFile(Path path) throws IOException {
      this.path = path;
      this.source = path.getFileSystem().open(path);
    }

    Buffer next(MemorySegment memory, BufferRecycler recycler) throws IOException {
      byte[] start = source.readNBytes(HEADER_LENGTH);
      if (start.length == 0 && offset > 0 && !marked) {
        return new NetworkBuffer(memory, recycler, DataType.END_OF_SEGMENT);
      }
      BufferHeader header = StoredBuffers.parse(ByteBuffer.wrap(start));
      int length = header.getLength();
      if (offset == 0 && length == 0) {
        marked = true;
        offset = HEADER_LENGTH;
        return next(memory, recycler);
      }
      if (length < 0 || length > memory.size()) {
        throw new CorruptDataException(0, "a buffer's header gives it " + length + " bytes");
      }
      byte[] contents = source.readNBytes(length);
      if (contents.length < length) {
        throw StoredBuffers.cutAt(0);
      }
      if (marked) {
        StoredBuffers.checkHeader(header);
      }
      if (!header.getDataType().isBuffer()) {
        StoredBuffers.checkEvent(header, ByteBuffer.wrap(contents));
      }
      offset += HEADER_LENGTH + length;
      memory.put(0, contents);
      return new NetworkBuffer(
          memory, recycler, header.getDataType(), header.isCompressed(), length);
    }

    @Override
    public void close() throws IOException {
      source.close();
    }
  }
}
