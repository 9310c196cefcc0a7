package io.spillpack.flink.internal.shuffle;

import static org.apache.flink.util.Preconditions.checkState;

import io.spillpack.Statistics;
import io.spillpack.flink.internal.Figures;
import io.spillpack.frame.Compression;
import io.spillpack.frame.internal.BlockEncoder;
import io.spillpack.stream.internal.SizeEstimator;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.configuration.NettyShuffleEnvironmentOptions.CompressionCodec;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.runtime.io.network.buffer.Buffer;
import org.apache.flink.runtime.io.network.buffer.BufferCompressor;
import org.apache.flink.runtime.io.network.buffer.BufferRecycler;
import org.apache.flink.runtime.io.network.buffer.FreeingBufferRecycler;
import org.apache.flink.runtime.io.network.buffer.NetworkBuffer;
import org.apache.flink.runtime.util.EnvironmentInformation;
import org.apache.flink.shaded.netty4.io.netty.buffer.ByteBuf;

/**
 * Takes the place of Flink's compressor, and turns each shuffle buffer into a frame, or into one
 * for each MiB of a larger buffer.
 *
 * <p>Frames may be longer than their buffer, as a tiny buffer's are. The one limit is the size of a
 * network buffer, which {@link FrameRoom} lets them keep to.
 */
@SuppressWarnings(
    "deprecation") // Only its segment tells where a buffer lies, as Flink's code knows.
final class ShuffleCompressor extends BufferCompressor {
  /**
   * The place of every shuffle frame, since a compressor is not told where its buffer goes. No
   * stream or file gets this far, so their frames are not mistaken for ours inside a user's record.
   */
  static final long PLACE = -1;

  private static final boolean FLINK_1 = EnvironmentInformation.getVersion().startsWith("1.");

  private final BufferCompressor stock;
  private final Figures figures;
  private final FrameRoom room;
  private final SizeEstimator stockSizes = new SizeEstimator(this::stockLength, Integer.MAX_VALUE);
  private final Consumer<Throwable> onFailure;

  /** The job's codec, and then those that take over a buffer on which it fails. */
  private final List<BlockEncoder> encoders;

  /** The encoder and the estimator both need the buffer on the heap, and share this copy. */
  private final byte[] block;

  private final int blockSize;
  private final byte[] frames;

  /** A codec's failure does not fail the task, as in stock Flink. {@code onFailure} is told. */
  ShuffleCompressor(
      BufferCompressor stock,
      FrameRoom room,
      Compression compression,
      Figures figures,
      Consumer<Throwable> onFailure) {
    // Both methods are overridden, so the superclass's codec and array are never used.
    super(1, CompressionCodec.LZ4);
    this.stock = stock;
    this.figures = figures;
    this.room = room;
    this.onFailure = onFailure;
    Statistics statistics = figures.statistics;
    Compression zstd =
        Compression.of("zstd")
            .withZstdLevel(compression.zstdLevel())
            .withVerify(compression.verify());
    this.encoders =
        List.of(
            newEncoder(compression, statistics),
            new BlockEncoder(zstd, statistics),
            new BlockEncoder(Compression.of("none"), statistics));
    this.blockSize = Math.min(room.usableSize, Compression.MAX_BLOCK_SIZE);
    this.block = new byte[blockSize + BlockEncoder.SLACK];
    this.frames = new byte[room.networkBufferSize];
  }

  /** Flink 1.20's own LZ4 is so cheap that keeping up with it is worth a twelfth more bytes. */
  static BlockEncoder newEncoder(Compression compression, Statistics statistics) {
    return FLINK_1
        ? BlockEncoder.withQuickText(compression, statistics)
        : new BlockEncoder(compression, statistics);
  }

  /** Leaves the buffer alone. As in stock Flink, the result is valid until the next call. */
  @Override
  public Buffer compressToIntermediateBuffer(Buffer buffer) {
    return new NetworkBuffer(
        MemorySegmentFactory.wrap(frames),
        FreeingBufferRecycler.INSTANCE,
        buffer.getDataType(),
        /* isCompressed= */ true,
        encode(buffer));
  }

  /** The result stands for the buffer: recycling it recycles the buffer. */
  @Override
  public Buffer compressToOriginalBuffer(Buffer buffer) {
    int length = encode(buffer);
    NetworkBuffer whole = wholeOf(buffer);
    if (length > buffer.getSize()) {
      MemorySegment target =
          isAlone(buffer, whole)
              ? room.wholeOf(buffer.getMemorySegment())
              : MemorySegmentFactory.allocateUnpooledSegment(length);
      target.put(0, frames, 0, length);
      return asFrames(new GrownBuffer(buffer, target, length).readOnlySlice(), buffer);
    }
    int offset = buffer.getMemorySegmentOffset();
    buffer.getMemorySegment().put(offset, frames, 0, length);
    return asFrames(whole.readOnlySlice(offset, length), buffer);
  }

  /** Flink can slice a compressed buffer only if that is a slice already. */
  private static Buffer asFrames(Buffer slice, Buffer original) {
    slice.setDataType(original.getDataType());
    slice.setCompressed(true);
    return slice;
  }

  /** Returns the length of the frames. */
  private int encode(Buffer buffer) {
    ByteBuffer source = buffer.getNioBufferReadable();
    ByteBuffer target = ByteBuffer.wrap(frames);
    while (source.hasRemaining()) {
      int rawLength = Math.min(source.remaining(), blockSize);
      source.get(block, 0, rawLength);
      estimateStock(rawLength, encodeBlock(rawLength, target));
    }
    return target.position();
  }

  private void estimateStock(int rawLength, int storedLength) {
    long start = System.nanoTime();
    try {
      figures.countStock(stockSizes.estimate(block, 0, rawLength, storedLength));
    } catch (IOException impossible) {
      throw new UncheckedIOException(impossible);
    }
    figures.countEstimateTime(System.nanoTime() - start);
  }

  private int encodeBlock(int rawLength, ByteBuffer target) {
    Throwable lastFailure = null;
    for (BlockEncoder encoder : encoders) {
      try {
        int length = encoder.encode(ByteBuffer.wrap(block, 0, rawLength), PLACE, target);
        checkState(length > 0, "Flink left no room for a frame in its network buffer");
        return length;
      } catch (IOException | RuntimeException | Error failure) {
        onFailure.accept(failure);
        lastFailure = failure;
      }
    }
    throw new IllegalStateException("Cannot give a shuffle buffer its checksum", lastFailure);
  }

  /** Runs the cluster's own codec on a sample. */
  private long stockLength(byte[] source, int offset, int length) {
    if (length == 0) {
      return 0;
    }
    Buffer sample =
        new NetworkBuffer(
            MemorySegmentFactory.wrap(Arrays.copyOfRange(source, offset, offset + length)),
            FreeingBufferRecycler.INSTANCE,
            Buffer.DataType.DATA_BUFFER,
            length);
    Buffer stored = stock.compressToIntermediateBuffer(sample);
    int storedLength = stored.getSize();
    stored.recycleBuffer();
    return storedLength;
  }

  /** Returns the buffer that spans the whole memory segment, of which this one may be a slice. */
  private static NetworkBuffer wholeOf(Buffer buffer) {
    ByteBuf bytes = buffer.asByteBuf();
    while (bytes.unwrap() != null) {
      bytes = bytes.unwrap();
    }
    return (NetworkBuffer) bytes;
  }

  /** The bytes after a buffer's own are free only if nobody else holds or has used its segment. */
  private static boolean isAlone(Buffer buffer, NetworkBuffer whole) {
    return buffer.getMemorySegmentOffset() == 0
        && whole.refCnt() == 1
        && whole.getSize() <= buffer.getSize();
  }

  /** Frames that are longer than their buffer, which they hold on to. */
  private static final class GrownBuffer extends NetworkBuffer {
    private final Buffer original;

    GrownBuffer(Buffer original, MemorySegment frames, int length) {
      super(frames, unused -> original.recycleBuffer(), original.getDataType(), length);
      this.original = original;
    }

    /** The hybrid shuffle's recycler feeds a pool, which must get its own segment back. */
    @Override
    public void setRecycler(BufferRecycler recycler) {
      original.setRecycler(recycler);
    }
  }
}
