package io.spillpack.stream.internal;

import io.spillpack.Statistics;
import io.spillpack.frame.Compression;
import io.spillpack.frame.internal.SharedBudget;
import io.spillpack.frame.internal.StreamHistory;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A {@link FrameWriter} as an output stream. {@code SpillpackOutputStream} gives the contract, and
 * this class adds what only the plugins ask for: history and a listener.
 *
 * <p>Its methods are synchronized: closing hands the buffer to other streams, and a write that
 * raced with it would put wrong bytes in one of them.
 */
public class FrameOutputStream extends OutputStream {
  private final OutputStream sink;
  private final FrameWriter frames;

  private boolean closed;
  private @Nullable Throwable failure;

  /** Closes {@code history} with itself. Without one, each frame decodes alone. */
  public FrameOutputStream(
      OutputStream sink,
      Compression compression,
      Statistics statistics,
      @Nullable StreamHistory history,
      FrameWriter.Listener listener) {
    this.sink = Objects.requireNonNull(sink, "sink");
    this.frames = new FrameWriter(sink, compression, statistics, history, listener);
  }

  /** Returns a stream that counts nothing and may keep history, as Spark's shuffle streams do. */
  public static OutputStream withHistory(OutputStream sink, Compression compression) {
    Statistics none = Statistics.disabled();
    StreamHistory history = new StreamHistory(SharedBudget.OF_JVM, none);
    return new FrameOutputStream(sink, compression, none, history, FrameWriter.Listener.NONE);
  }

  @Override
  public synchronized void write(int value) throws IOException {
    checkUsable();
    try {
      frames.write(value);
    } catch (Throwable cause) {
      fail(cause);
      throw cause;
    }
  }

  @Override
  public synchronized void write(byte[] source, int offset, int length) throws IOException {
    Objects.checkFromIndexSize(offset, length, source.length);
    checkUsable();
    try {
      frames.write(source, offset, length);
    } catch (Throwable cause) {
      fail(cause);
      throw cause;
    }
  }

  /**
   * Flushes the frames written so far, but does not end the current block: Kryo flushes every 4 KB,
   * and blocks that short would compress badly. Does nothing once the stream is closed.
   */
  @Override
  public synchronized void flush() throws IOException {
    if (closed) {
      return;
    }
    checkUsable();
    try {
      sink.flush();
    } catch (Throwable cause) {
      fail(cause);
      throw cause;
    }
  }

  /**
   * Writes the last block and the end mark, and closes the sink whether or not that works. Closing
   * again does nothing.
   *
   * @throws IOException also if an earlier write failed, as the stream is then incomplete
   */
  @Override
  public synchronized void close() throws IOException {
    if (closed) {
      return;
    }
    try (sink) {
      checkUsable();
      frames.finish();
    } finally {
      closed = true;
      frames.release();
    }
  }

  private void checkUsable() throws IOException {
    if (closed) {
      throw new IOException("stream is closed");
    }
    if (failure != null) {
      // Not the same instance, which try-with-resources would try to suppress in itself.
      throw new IOException("stream has failed: " + failure.getMessage(), failure);
    }
  }

  private void fail(Throwable cause) {
    failure = cause;
    frames.release();
  }
}
