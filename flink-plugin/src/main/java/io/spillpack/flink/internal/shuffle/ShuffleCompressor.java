package io.spillpack.flink.internal.shuffle;

import io.spillpack.Statistics;
import io.spillpack.flink.internal.Figures;
import io.spillpack.flink.internal.Metrics;
import io.spillpack.frame.Compression;
import io.spillpack.frame.FrameEncoder;
import io.spillpack.internal.count.Counters;
import io.spillpack.stream.internal.SizeEstimator;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.flink.configuration.NettyShuffleEnvironmentOptions.CompressionCodec;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.runtime.io.network.buffer.Buffer;
import org.apache.flink.runtime.io.network.buffer.BufferCompressor;
import org.apache.flink.runtime.io.network.buffer.BufferRecycler;
import org.apache.flink.runtime.io.network.buffer.FreeingBufferRecycler;
import org.apache.flink.runtime.io.network.buffer.NetworkBuffer;
import org.apache.flink.shaded.netty4.io.netty.buffer.ByteBuf;

/**
 * Takes the place of Flink's compressor, and turns each shuffle buffer into one frame.
 *
 * <p>A frame may be longer than its buffer, as a tiny buffer's is. The one limit is the size of a
 * network buffer, which is all that a reader sets aside. A buffer whose frame exceeds it travels as
 * it is, with no checksum.
 */
@SuppressWarnings(
    "deprecation") // Only its segment tells where a buffer lies, as Flink's code knows.
final class ShuffleCompressor extends BufferCompressor {
  /**
   * The place of every shuffle frame, since a compressor is not told where its buffer goes. No
   * stream or file gets this far, so their frames are not mistaken for ours inside a user's record.
   */
  static final long PLACE = -1;

  private final BufferCompressor stock;
  private final Figures figures;
  private final Statistics statistics;
  private final SizeEstimator stockSizes = new SizeEstimator(this::stockLength, Integer.MAX_VALUE);
  private final Consumer<Throwable> onFailure;

  /** The job's codec, and then those that take over a buffer on which it fails. */
  private final List<FrameEncoder> encoders;

  /** The encoder and the estimator both need the buffer on the heap, and share this copy. */
  private final byte[] block;

  private final byte[] frame;

  /** A codec's failure does not fail the task, as in stock Flink. {@code onFailure} is told. */
  ShuffleCompressor(
      BufferCompressor stock,
      int networkBufferSize,
      Compression compression,
      Figures figures,
      Consumer<Throwable> onFailure) {
    // Both methods are overridden, so the superclass's codec and array are never used.
    super(1, CompressionCodec.LZ4);
    this.stock = stock;
    this.figures = figures;
    this.statistics = figures.statistics;
    this.onFailure = onFailure;
    Compression zstd =
        Compression.of("zstd")
            .withZstdLevel(compression.zstdLevel())
            .withVerify(compression.verify());
    this.encoders =
        List.of(
            new FrameEncoder(compression, statistics),
            new FrameEncoder(zstd, statistics),
            new FrameEncoder(Compression.of("none"), statistics));
    this.block = new byte[Math.min(networkBufferSize, Compression.MAX_BLOCK_SIZE)];
    this.frame =
        new byte
            [Math.min(networkBufferSize, FrameEncoder.maxFrameLength(Compression.MAX_BLOCK_SIZE))];
  }

  /** Leaves the buffer alone. As in stock Flink, the result is valid until the next call. */
  @Override
  public Buffer compressToIntermediateBuffer(Buffer buffer) {
    if (buffer.getSize() > block.length) {
      return leaveToFlink(buffer, stock::compressToIntermediateBuffer);
    }
    int length = encode(buffer);
    return length < 0
        ? buffer
        : new NetworkBuffer(
            MemorySegmentFactory.wrap(frame),
            FreeingBufferRecycler.INSTANCE,
            buffer.getDataType(),
            /* isCompressed= */ true,
            length);
  }

  /** The result stands for the buffer: recycling it recycles the buffer. */
  @Override
  public Buffer compressToOriginalBuffer(Buffer buffer) {
    if (buffer.getSize() > block.length) {
      return leaveToFlink(buffer, stock::compressToOriginalBuffer);
    }
    int length = encode(buffer);
    if (length < 0) {
      return buffer;
    }
    NetworkBuffer whole = wholeOf(buffer);
    if (length > roomFor(buffer, whole)) {
      return new DetachedFrame(buffer, Arrays.copyOf(frame, length));
    }
    int offset = buffer.getMemorySegmentOffset();
    buffer.getMemorySegment().put(offset, frame, 0, length);
    Buffer framed = whole.readOnlySlice(offset, length);
    framed.setDataType(buffer.getDataType());
    framed.setCompressed(true);
    return framed;
  }

  /** Returns the length of the frame, or -1 if the buffer must travel without one. */
  private int encode(Buffer buffer) {
    long start = Counters.of(statistics).startClock();
    int rawLength = buffer.getSize();
    buffer.getNioBufferReadable().get(block, 0, rawLength);
    int length = encodeBlock(rawLength);
    if (length < 0) {
      countUnchecked(rawLength, rawLength, start);
    }
    estimateStock(rawLength, length < 0 ? rawLength : length);
    return length;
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

  private int encodeBlock(int rawLength) {
    for (FrameEncoder encoder : encoders) {
      try {
        return encoder.encode(ByteBuffer.wrap(block, 0, rawLength), PLACE, ByteBuffer.wrap(frame));
      } catch (IOException | RuntimeException | Error failure) {
        onFailure.accept(failure);
      }
    }
    return -1;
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

  private Buffer leaveToFlink(Buffer buffer, UnaryOperator<Buffer> flinksCodec) {
    long start = Counters.of(statistics).startClock();
    Buffer stored = flinksCodec.apply(buffer);
    countUnchecked(buffer.getSize(), stored.getSize(), start);
    figures.countStock(stored.getSize());
    return stored;
  }

  private void countUnchecked(int rawLength, int storedLength, long start) {
    Counters.of(statistics)
        .countEncoded(
            Metrics.UNCHECKED, rawLength, storedLength, Counters.of(statistics).nanosSince(start));
  }

  /** Returns the buffer that spans the whole memory segment, of which this one may be a slice. */
  private static NetworkBuffer wholeOf(Buffer buffer) {
    ByteBuf bytes = buffer.asByteBuf();
    while (bytes.unwrap() != null) {
      bytes = bytes.unwrap();
    }
    return (NetworkBuffer) bytes;
  }

  /**
   * Returns how many bytes may be overwritten. Those after the buffer's own are free only if nobody
   * else holds the segment, and nothing has been put there.
   */
  private static int roomFor(Buffer buffer, NetworkBuffer whole) {
    boolean alone =
        buffer.getMemorySegmentOffset() == 0
            && whole.refCnt() == 1
            && whole.getSize() <= buffer.getSize();
    return alone ? whole.capacity() : buffer.getSize();
  }

  /** A frame in memory of its own, which holds on to the buffer that it could not overwrite. */
  private static final class DetachedFrame extends NetworkBuffer {
    private final Buffer original;

    DetachedFrame(Buffer original, byte[] frame) {
      super(
          MemorySegmentFactory.wrap(frame),
          unused -> original.recycleBuffer(),
          original.getDataType(),
          /* isCompressed= */ true,
          frame.length);
      this.original = original;
    }

    /** The hybrid shuffle's recycler feeds a pool, which must get its own segment back. */
    @Override
    public void setRecycler(BufferRecycler recycler) {
      original.setRecycler(recycler);
    }
  }
}
