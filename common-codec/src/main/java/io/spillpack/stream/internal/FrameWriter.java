package io.spillpack.stream.internal;

import io.spillpack.Statistics;
import io.spillpack.frame.Compression;
import io.spillpack.frame.internal.BlockEncoder;
import io.spillpack.frame.internal.StreamHistory;
import io.spillpack.internal.BlockBuffers;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The one writer of the stream grammar. It gathers writes of any size into blocks, writes each as a
 * frame at its place, and ends them with the end mark.
 *
 * <p>It holds one buffer, which grows as data arrives. A full buffer is cut only when more bytes
 * come, so the cuts do not depend on the sizes of the writes. Not thread-safe.
 */
public final class FrameWriter {
  /** Hears of what the sink has taken. */
  public interface Listener {
    Listener NONE = (block, rawLength, frameLength) -> {};

    /** Hears of a frame. Its block is at the start of the array, for the length of this call. */
    void written(byte[] block, int rawLength, int frameLength) throws IOException;

    /** Hears of the end mark, which a stream with no blocks does not have. */
    default void ended(int markLength) throws IOException {}
  }

  private static final int GROWTH_FACTOR = 4;

  private final OutputStream sink;
  private final int blockSize;
  private final BlockEncoder encoder;
  private final Statistics statistics;
  private final @Nullable StreamHistory history;
  private final Listener listener;

  private byte[] buffer = BlockBuffers.NONE;
  private int buffered;

  /** How much of the buffer may be filled: pooled buffers can be longer than the block size. */
  private int capacity;

  private long blocks;

  /** Without a {@code history}, each frame decodes alone. */
  public FrameWriter(
      OutputStream sink,
      Compression compression,
      Statistics statistics,
      @Nullable StreamHistory history,
      Listener listener) {
    this.sink = sink;
    this.blockSize = compression.blockSize();
    this.encoder = new BlockEncoder(compression, statistics);
    this.statistics = statistics;
    this.history = history;
    this.listener = listener;
  }

  /** Returns how many bytes are not yet in a frame. */
  public int buffered() {
    return buffered;
  }

  public void write(int value) throws IOException {
    makeRoom(1);
    buffer[buffered++] = (byte) value;
  }

  public void write(byte[] source, int offset, int length) throws IOException {
    while (length > 0) {
      int count = makeRoom(length);
      System.arraycopy(source, offset, buffer, buffered, count);
      buffered += count;
      offset += count;
      length -= count;
    }
  }

  public void write(ByteBuffer source) throws IOException {
    while (source.hasRemaining()) {
      int count = makeRoom(source.remaining());
      source.get(buffer, buffered, count);
      buffered += count;
    }
  }

  /** Makes a block of whatever is buffered. */
  public void drain() throws IOException {
    if (buffered > 0) {
      emit(buffered, /* moreFollows= */ false);
    }
  }

  /**
   * Writes the last block and the end mark. A stream with no blocks has no mark. Writing may go on
   * only after the caller has taken the mark back off the sink.
   */
  public void finish() throws IOException {
    drain();
    if (blocks > 0) {
      listener.ended(EndMark.write(blocks, sink, statistics));
    }
  }

  /** Drops whatever is buffered and gives up all memory. A later write takes it again. */
  public void release() {
    BlockBuffers.recycle(buffer, statistics);
    buffer = BlockBuffers.NONE;
    buffered = 0;
    capacity = 0;
    if (history != null) {
      history.close();
    }
  }

  /** Returns how many of the wanted bytes now fit, which is at least one. */
  private int makeRoom(int wanted) throws IOException {
    if (buffered == blockSize) {
      emit(encoder.preferredLength(buffer, 0, buffered), /* moreFollows= */ true);
    } else if (buffered == capacity) {
      long size = Math.max((long) capacity * GROWTH_FACTOR, (long) buffered + wanted);
      buffer = BlockBuffers.grow(buffer, buffered, (int) Math.min(size, blockSize), statistics);
      capacity = Math.min(buffer.length, blockSize);
    }
    return Math.min(wanted, capacity - buffered);
  }

  private void emit(int length, boolean moreFollows) throws IOException {
    int frameLength = encoder.encode(buffer, 0, length, blocks++, history, moreFollows, sink);
    listener.written(buffer, length, frameLength);
    buffered -= length;
    System.arraycopy(buffer, length, buffer, 0, buffered);
  }
}
