package io.spillpack.flink.internal.shuffle;

import static org.apache.flink.runtime.io.network.partition.BufferReaderWriterUtil.HEADER_LENGTH;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillpack.CorruptDataException;
import io.spillpack.flink.Tables;
import io.spillpack.flink.internal.Figures;
import io.spillpack.flink.internal.SpillpackIsMissingOnThisTaskManager;
import io.spillpack.frame.Compression;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.apache.flink.configuration.NettyShuffleEnvironmentOptions.CompressionCodec;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.runtime.event.AbstractEvent;
import org.apache.flink.runtime.io.network.api.EndOfData;
import org.apache.flink.runtime.io.network.api.EndOfPartitionEvent;
import org.apache.flink.runtime.io.network.api.StopMode;
import org.apache.flink.runtime.io.network.api.serialization.EventSerializer;
import org.apache.flink.runtime.io.network.buffer.Buffer;
import org.apache.flink.runtime.io.network.buffer.BufferCompressor;
import org.apache.flink.runtime.io.network.buffer.FreeingBufferRecycler;
import org.apache.flink.runtime.io.network.buffer.NetworkBuffer;
import org.apache.flink.runtime.io.network.partition.BufferReaderWriterUtil;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Every byte of a shuffle file that is in no frame is checked as the file is read. */
class StoredBuffersIT {
  private static final int BUFFER_SIZE = 4096;

  @TempDir Path directory;

  private final ByteBuffer written = ByteBuffer.allocate(BUFFER_SIZE);
  private final List<Integer> starts = new ArrayList<>();

  /** Frames have their checksums, and Flink ignores most bits of the flag of an event. */
  private final BitSet unchecked = new BitSet();

  private byte[] file;

  @BeforeEach
  void write() throws IOException {
    SpillpackIsMissingOnThisTaskManager.pluginStarted();
    add(new SpillpackIsMissingOnThisTaskManager());
    addData(100);
    addData(300);
    add(new EndOfData(StopMode.DRAIN));
    add(EndOfPartitionEvent.INSTANCE);
    file = Arrays.copyOf(written.array(), written.position());
  }

  @Test
  void aWholeFileIsReadInPiecesOfAnySize() throws IOException {
    for (int piece : new int[] {1, 7, 64, file.length}) {
      assertThat(read(file, piece)).isEqualTo(file);
    }
  }

  @Test
  void everyFlippedBitIsFound() {
    for (int bit = 0; bit < file.length * Byte.SIZE; bit++) {
      if (!unchecked.get(bit)) {
        byte[] damaged = file.clone();
        damaged[bit / Byte.SIZE] ^= (byte) (1 << (bit % Byte.SIZE));
        assertRefused(damaged, "bit " + bit);
      }
    }
  }

  @Test
  void everyCutIsFound() {
    for (int length = 0; length < file.length; length++) {
      assertRefused(Arrays.copyOf(file, length), "a cut at " + length);
    }
  }

  /** Flink would take these for empty buffers, and lose their rows. */
  @Test
  void zeroedBuffersAreFound() {
    for (int index = 0; index + 1 < starts.size(); index++) {
      byte[] damaged = file.clone();
      Arrays.fill(damaged, starts.get(index), starts.get(index + 1), (byte) 0);
      assertRefused(damaged, "buffer " + index);
    }
  }

  private void assertRefused(byte[] damaged, String damage) {
    assertThatThrownBy(() -> read(damaged, 64), damage).isInstanceOf(CorruptDataException.class);
  }

  /** Reads as many bytes as were written, as Flink's readers do. */
  private byte[] read(byte[] contents, int piece) throws IOException {
    Path path = Files.write(directory.resolve("data"), contents);
    ByteBuffer bytes = ByteBuffer.allocate(file.length);
    try (FileChannel channel = new CheckedFileChannel(FileChannel.open(path), damage -> {})) {
      while (bytes.position() < file.length) {
        channel.read(bytes.limit(Math.min(file.length, bytes.position() + piece)));
      }
    }
    return bytes.array();
  }

  private void add(AbstractEvent event) throws IOException {
    int flag = (written.position() + Short.BYTES) * Byte.SIZE;
    unchecked.set(flag + 1, flag + Short.SIZE);
    add(EventSerializer.toBuffer(event, false));
  }

  private void addData(int length) {
    Buffer data =
        new NetworkBuffer(
            MemorySegmentFactory.wrap(new Tables.Noise().eval(1L, length)),
            FreeingBufferRecycler.INSTANCE,
            Buffer.DataType.DATA_BUFFER,
            length);
    int frame = written.position() + HEADER_LENGTH;
    add(
        new ShuffleCompressor(
                new BufferCompressor(BUFFER_SIZE, CompressionCodec.LZ4),
                new FrameRoom(BUFFER_SIZE),
                Compression.of("none"),
                new Figures(),
                failure -> {})
            .compressToIntermediateBuffer(data));
    unchecked.set(frame * Byte.SIZE, written.position() * Byte.SIZE);
  }

  private void add(Buffer buffer) {
    ByteBuffer header = BufferReaderWriterUtil.allocatedHeaderBuffer();
    BufferReaderWriterUtil.setByteChannelBufferHeader(buffer, header);
    starts.add(written.position());
    written.put(header).put(buffer.getNioBufferReadable());
  }
}
