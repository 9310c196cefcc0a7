package io.spillpack.flink.internal.shuffle;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillpack.CorruptDataException;
import io.spillpack.Statistics;
import io.spillpack.flink.Codec;
import io.spillpack.flink.Tables;
import io.spillpack.flink.internal.Figures;
import io.spillpack.frame.Compression;
import io.spillpack.frame.internal.BlockObserver;
import io.spillpack.frame.internal.FrameHeader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.configuration.NettyShuffleEnvironmentOptions.CompressionCodec;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.runtime.io.compression.BlockCompressionFactory;
import org.apache.flink.runtime.io.compression.BufferDecompressionException;
import org.apache.flink.runtime.io.network.buffer.Buffer;
import org.apache.flink.runtime.io.network.buffer.BufferCompressor;
import org.apache.flink.runtime.io.network.buffer.FreeingBufferRecycler;
import org.apache.flink.runtime.io.network.buffer.NetworkBuffer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** One shuffle buffer, between the classes that Flink calls. */
@SuppressWarnings("deprecation") // Only its segment tells where a buffer lies.
class ShuffleBufferIT {
  private static final int BUFFER_SIZE = 32 * 1024;
  private static final int LARGE_BUFFER_SIZE = 256 * 1024;
  private static final BlockCompressionFactory LZ4 =
      BlockCompressionFactory.createBlockCompressionFactory(CompressionCodec.LZ4);
  private static final Compression COMPRESSION =
      Compression.of(Codec.current().equals("none") ? "lz4" : Codec.current());

  private final Figures figures = new Figures();
  private final Statistics statistics = figures.statistics;
  private final List<Throwable> failures = new ArrayList<>();

  @AfterEach
  void theRowEncoderNeverFailed() {
    assertThat(statistics.fallbacks()).isZero();
  }

  @Test
  void offsetsCountFromThePositionsAndBothAdvance() {
    byte[] text = text(BUFFER_SIZE);
    byte[] framed = frameOf(text);
    int length = framed.length;
    ByteBuffer frame = ByteBuffer.allocateDirect(11 + length).position(11).put(framed);

    ByteBuffer restored = ByteBuffer.allocate(3 + text.length).position(1);
    assertThat(decompressor().decompress(frame.position(2), 9, length, restored, 2))
        .isEqualTo(text.length);
    assertThat(frame.position()).isEqualTo(11 + length);
    assertThat(restored.hasRemaining()).isFalse();
    assertThat(restored.position(3)).isEqualTo(ByteBuffer.wrap(text));
  }

  @Test
  void everyFlipAndCutGivesTheBufferOrAnError() {
    byte[] text = text(2000);
    byte[] frame = frameOf(text);
    for (int bit = 0; bit < frame.length * Byte.SIZE; bit++) {
      byte[] damaged = frame.clone();
      damaged[bit / Byte.SIZE] ^= (byte) (1 << (bit % Byte.SIZE));
      try {
        assertThat(restore(damaged)).isEqualTo(text);
      } catch (CorruptDataException noticed) {
        assertThat(noticed.check()).isNotEmpty();
      }
    }
    for (int length = 1; length < frame.length + 3; length++) {
      byte[] resized = Arrays.copyOf(frame, length);
      if (length != frame.length) {
        assertThatThrownBy(() -> restore(resized)).isInstanceOf(CorruptDataException.class);
      }
    }
  }

  /** The frames of these lengths have headers of all three widths, and the first two grow. */
  @ParameterizedTest
  @EnumSource(names = {"LZ4", "LZO", "ZSTD"})
  void flinksOwnCodecsRefuseAFrame(CompressionCodec codec) {
    for (int length : new int[] {1, 5, 200, 256, 5000, 32 * 1024, 64 * 1024}) {
      byte[] frame = frameOf(text(length));
      assertThatThrownBy(
              () ->
                  BlockCompressionFactory.createBlockCompressionFactory(codec)
                      .getDecompressor()
                      .decompress(frame, 0, frame.length, new byte[LARGE_BUFFER_SIZE], 0))
          .isInstanceOf(BufferDecompressionException.class);
    }
  }

  /** Read as an int, the length 0xC6 of a block of Flink's starts as a frame's marker does. */
  @ParameterizedTest
  @ValueSource(ints = {0xC5, 0xC6, 0x2C6})
  void aBlockOfFlinksThatStartsLikeAFrameIsStillRead(int compressedLength) throws IOException {
    byte[] block = new byte[4096];
    for (int noise = 0; noise < compressedLength; noise++) {
      byte[] original = Arrays.copyOf(new Tables.Noise().eval(1L, noise), 2000);
      int length = LZ4.getCompressor().compress(original, 0, original.length, block, 0);
      if (length == compressedLength + 8) {
        assertThat(restore(Arrays.copyOf(block, length))).isEqualTo(original);
        return;
      }
    }
    throw new AssertionError("No input gave a block of that length");
  }

  /** Read as Flink's header, this frame's says that it is a block of 711 bytes, which it is. */
  @Test
  void aFrameThatLooksLikeABlockOfFlinksIsStillRead() throws IOException {
    for (int noise = 600; noise < 711; noise++) {
      byte[] original = new byte[LARGE_BUFFER_SIZE];
      System.arraycopy(
          new Tables.Noise().eval(1L, noise), 0, original, original.length - noise, noise);
      byte[] frame =
          bytesOf(
              compressor(Compression.of("zstd"), 2 * LARGE_BUFFER_SIZE)
                  .compressToIntermediateBuffer(bufferOf(original)));
      if (frame.length == 0x2C7 + 8) {
        assertThat(restore(frame, LARGE_BUFFER_SIZE)).isEqualTo(original);
        return;
      }
    }
    throw new AssertionError("No input gave a frame of that length");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 255, 256, BUFFER_SIZE - FrameHeader.MAX_LENGTH})
  void noiseGrowsInItsOwnSegment(int length) throws IOException {
    byte[] noise = new Tables.Noise().eval(1L, length);
    List<MemorySegment> recycled = new ArrayList<>();
    MemorySegment segment = MemorySegmentFactory.allocateUnpooledOffHeapMemory(BUFFER_SIZE);
    segment.put(0, noise);
    Buffer buffer =
        new NetworkBuffer(
            segment, recycled::add, Buffer.DataType.DATA_BUFFER_WITH_CLEAR_END, length);

    Buffer framed = compressor(COMPRESSION).compressToOriginalBuffer(buffer);

    assertThat(framed.isCompressed()).isTrue();
    assertThat(framed.getDataType()).isEqualTo(Buffer.DataType.DATA_BUFFER_WITH_CLEAR_END);
    assertThat(framed.getMemorySegment()).isSameAs(segment);
    assertThat(restore(bytesOf(framed))).isEqualTo(noise);
    framed.recycleBuffer();
    assertThat(recycled).containsExactly(segment);
  }

  /**
   * The slice's neighbours show in one of three ways: they come first, are written, or are held.
   */
  @ParameterizedTest
  @CsvSource({"7, 0, false", "0, 500, false", "0, 0, true"})
  void aFrameNeverOverwritesItsNeighboursInASharedSegment(int offset, int written, boolean held)
      throws IOException {
    byte[] noise = new Tables.Noise().eval(1L, 500);
    MemorySegment segment = MemorySegmentFactory.wrap(noise.clone());
    NetworkBuffer whole =
        new NetworkBuffer(
            segment, FreeingBufferRecycler.INSTANCE, Buffer.DataType.DATA_BUFFER, written);
    if (held) {
      whole.retainBuffer();
    }

    Buffer framed =
        compressor(COMPRESSION).compressToOriginalBuffer(whole.readOnlySlice(offset, 100));

    assertThat(segment.getArray()).isEqualTo(noise);
    assertThat(restore(bytesOf(framed))).isEqualTo(Arrays.copyOfRange(noise, offset, offset + 100));
    List<MemorySegment> recycled = new ArrayList<>();
    framed.setRecycler(recycled::add);
    framed.recycleBuffer();
    if (held) {
      whole.recycleBuffer();
    }
    assertThat(recycled).containsExactly(segment);
  }

  @Test
  void aFrameThatShrinksReplacesItsSliceAndNoMore() throws IOException {
    byte[] text = text(3000);
    MemorySegment segment = MemorySegmentFactory.wrap(text.clone());
    Buffer slice =
        new NetworkBuffer(segment, FreeingBufferRecycler.INSTANCE).readOnlySlice(1000, 1000);

    Buffer framed = compressor(COMPRESSION).compressToOriginalBuffer(slice);

    assertThat(framed.getMemorySegment()).isSameAs(segment);
    assertThat(restore(bytesOf(framed))).isEqualTo(Arrays.copyOfRange(text, 1000, 2000));
    assertThat(segment.getArray())
        .startsWith(Arrays.copyOf(text, 1000))
        .endsWith(Arrays.copyOfRange(text, 2000, 3000));
  }

  @Test
  void aFailureThatFlinkWouldSwallowIsReportedAndTheBufferGoesOutUnderZstd() throws IOException {
    Error failure = new OutOfMemoryError("in the codec");
    BlockObserver observer =
        (source, offset, length) -> {
          throw failure;
        };
    Compression failing = observer.watch(COMPRESSION);

    Buffer framed = compressor(failing).compressToOriginalBuffer(bufferOf(text(500)));

    assertThat(restore(bytesOf(framed))).isEqualTo(text(500));
    assertThat(failures).containsExactly(failure);
    assertThat(statistics.blocksByMethod()).containsOnlyKeys("zstd");
  }

  private byte[] frameOf(byte[] block) {
    Buffer framed =
        compressor(COMPRESSION, LARGE_BUFFER_SIZE).compressToIntermediateBuffer(bufferOf(block));
    assertThat(framed.isCompressed()).isTrue();
    return bytesOf(framed);
  }

  private static Buffer bufferOf(byte[] bytes) {
    return new NetworkBuffer(
        MemorySegmentFactory.wrap(bytes),
        FreeingBufferRecycler.INSTANCE,
        Buffer.DataType.DATA_BUFFER,
        bytes.length);
  }

  private static byte[] bytesOf(Buffer buffer) {
    byte[] bytes = new byte[buffer.getSize()];
    buffer.getNioBufferReadable().get(bytes);
    return bytes;
  }

  private byte[] restore(byte[] compressed) throws CorruptDataException {
    return restore(compressed, BUFFER_SIZE);
  }

  private byte[] restore(byte[] compressed, int bufferSize) throws CorruptDataException {
    ShuffleDecompressor decompressor = decompressor();
    byte[] block = new byte[bufferSize];
    int length = decompressor.decompress(compressed, 0, compressed.length, block, 0);
    decompressor.check(
        new NetworkBuffer(
            MemorySegmentFactory.wrap(block),
            FreeingBufferRecycler.INSTANCE,
            Buffer.DataType.DATA_BUFFER,
            length));
    return Arrays.copyOf(block, length);
  }

  private ShuffleCompressor compressor(Compression compression) {
    return compressor(compression, BUFFER_SIZE);
  }

  private ShuffleCompressor compressor(Compression compression, int bufferSize) {
    BufferCompressor stock = new BufferCompressor(bufferSize, CompressionCodec.LZ4);
    return new ShuffleCompressor(
        stock, new FrameRoom(bufferSize), compression, figures, failures::add);
  }

  private ShuffleDecompressor decompressor() {
    return new ShuffleDecompressor(LZ4.getDecompressor(), statistics);
  }

  private static byte[] text(int length) {
    return new Tables.Filler().eval(1L, length).getBytes(UTF_8);
  }
}
