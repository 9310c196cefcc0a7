package io.spillpack.stream.internal;

import io.spillpack.Statistics;
import io.spillpack.frame.FrameEncoder;
import io.spillpack.internal.BlockBuffers;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * Gathers writes of any size into blocks, in one buffer that grows as data arrives. A full buffer
 * is cut only when more bytes come, so the cuts do not depend on the sizes of the writes. Not
 * thread-safe.
 */
public final class PendingBlock {
  /** Takes each finished block, which starts at index 0 and is valid only during the call. */
  public interface Sink {
    void writeBlock(byte[] block, int length) throws IOException;
  }

  private static final int GROWTH_FACTOR = 4;

  private final int blockSize;
  private final FrameEncoder encoder;
  private final Statistics statistics;
  private final Sink sink;

  private byte[] buffer = BlockBuffers.NONE;
  private int buffered;

  /** How much of the buffer may be filled: pooled buffers can be longer than the block size. */
  private int capacity;

  /** Cuts blocks where {@code encoder} prefers. */
  public PendingBlock(int blockSize, FrameEncoder encoder, Statistics statistics, Sink sink) {
    this.blockSize = blockSize;
    this.encoder = encoder;
    this.statistics = statistics;
    this.sink = sink;
  }

  public int length() {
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
      emit(buffered);
    }
  }

  /** Drops whatever is buffered and gives up the buffer. A later write takes a new one. */
  public void release() {
    BlockBuffers.recycle(buffer, statistics);
    buffer = BlockBuffers.NONE;
    buffered = 0;
    capacity = 0;
  }

  /** Returns how many of the wanted bytes now fit, which is at least one. */
  private int makeRoom(int wanted) throws IOException {
    if (buffered == blockSize) {
      emit(encoder.preferredLength(buffer, 0, buffered));
    } else if (buffered == capacity) {
      long size = Math.max((long) capacity * GROWTH_FACTOR, (long) buffered + wanted);
      buffer = BlockBuffers.grow(buffer, buffered, (int) Math.min(size, blockSize), statistics);
      capacity = Math.min(buffer.length, blockSize);
    }
    return Math.min(wanted, capacity - buffered);
  }

  private void emit(int length) throws IOException {
    sink.writeBlock(buffer, length);
    buffered -= length;
    System.arraycopy(buffer, length, buffer, 0, buffered);
  }
}
