package io.spillpack.stream.internal;

import io.spillpack.Statistics;
import io.spillpack.internal.BlockBuffers;
import io.spillpack.internal.count.Counters;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Reads streams that are laid end to end, and shows each checked block where it was decoded. After
 * any failure, every read fails.
 *
 * <p>A block stays as it is until {@link #next} or {@link #release}, which hand its array to other
 * streams. One thread may read at a time. Any thread may close the reader at any time, and the
 * block is then left to the garbage collector, as the reading thread may still be looking at it.
 */
public final class BlockReader implements Closeable {
  private final InputStream source;
  private final Statistics statistics;
  private final FrameReader frames;

  /** The block's array, for whichever of the reader and the closer gives it up first. */
  private final AtomicReference<byte[]> held = new AtomicReference<>(BlockBuffers.NONE);

  private byte[] block = BlockBuffers.NONE;
  private int length;
  private boolean hasHeader;
  private volatile boolean closed;
  private @Nullable IOException failure;

  /** Reads from {@code source}, and counts time and memory in {@code statistics}. */
  public BlockReader(InputStream source, Statistics statistics) {
    this.source = Objects.requireNonNull(source, "source");
    this.statistics = statistics;
    this.frames = new FrameReader(source, statistics);
  }

  /** Returns whether a frame follows. It reads that frame's header, and leaves the block alone. */
  public boolean hasNext() throws IOException {
    checkOpen();
    if (failure != null) {
      throw failure;
    }
    try {
      hasHeader = hasHeader || frames.nextFrame();
      return hasHeader;
    } catch (Throwable cause) {
      fail(cause);
      throw cause;
    }
  }

  /** Gives up the block and decodes the next one. Returns false at a clean end. */
  public boolean next() throws IOException {
    release();
    if (!hasNext()) {
      return false;
    }
    try {
      block = BlockBuffers.take(frames.header().rawLength(), statistics);
      held.set(block);
      length = decodeNext(block, 0);
    } finally {
      if (length == 0) {
        release();
      }
    }
    return true;
  }

  /** Returns whether a frame follows whose block has at most {@code room} bytes. */
  public boolean nextFits(int room) throws IOException {
    return hasNext() && frames.header().rawLength() <= room;
  }

  /**
   * Decodes the block for which {@link #nextFits} has held into the caller's array, and returns its
   * length. After an exception, the array's contents are undefined.
   */
  public int decodeNext(byte[] target, int offset) throws IOException {
    hasHeader = false;
    try {
      frames.decode(target, offset);
      // A close during this call may have found no array or history to give up.
      checkOpen();
      return frames.header().rawLength();
    } catch (Throwable cause) {
      fail(cause);
      throw cause;
    }
  }

  /** Returns the array that the block starts. It may be longer, and is empty with no block. */
  public byte[] array() {
    return block;
  }

  /** Returns the length of the block, or zero with no block. */
  public int length() {
    return length;
  }

  /** Gives up the block early. Only the thread that reads may call this. */
  public void release() {
    if (block.length > 0) {
      BlockBuffers.recycle(held.getAndSet(BlockBuffers.NONE), statistics);
      block = BlockBuffers.NONE;
      length = 0;
    }
  }

  public boolean isClosed() {
    return closed;
  }

  /** Closes the source. Closing again does nothing. */
  @Override
  public void close() throws IOException {
    if (!closed) {
      closed = true;
      Counters.of(statistics).countBuffer(-held.getAndSet(BlockBuffers.NONE).length);
      frames.abandon();
      source.close();
    }
  }

  private void checkOpen() throws IOException {
    if (closed) {
      throw new IOException("stream is closed");
    }
  }

  /** The source may now stand in mid-frame. */
  private void fail(Throwable cause) {
    frames.abandon();
    failure =
        cause instanceof IOException
            ? (IOException) cause
            : new IOException("stream has failed: " + cause, cause);
  }
}
