package io.spillpack.codec.internal.jni;

import io.spillpack.CorruptDataException;
import java.nio.ByteBuffer;

/**
 * The two ends of a zstd frame that never ends, so that each part can refer to the parts before it.
 * An end holds native memory until it is closed. All buffers are direct. Not thread-safe.
 */
public final class ZstdStream {
  /** The sizes that {@link #writerBytes} gives are those of this level. */
  public static final int LEVEL = 1;

  private static final int LARGEST_BLOCK = 128 * 1024;

  // What a context takes whatever its window, rounded up from ZSTD_estimate?StreamSize.
  private static final long WRITER_TABLES = 96 * 1024;
  private static final long READER_TABLES = 224 * 1024;

  private ZstdStream() {}

  /** The end that compresses. After an exception it can only be closed. */
  public interface Writer extends AutoCloseable {
    /**
     * Compresses all of {@code head} and then all of {@code body}, and holds nothing back. Advances
     * all three buffers.
     */
    void write(ByteBuffer head, ByteBuffer body, ByteBuffer target);

    @Override
    void close();
  }

  /** The end that decompresses. After an exception it can only be closed. */
  public interface Reader extends AutoCloseable {
    /**
     * Restores what one call of a writer made, and advances both buffers.
     *
     * @throws CorruptDataException also if that would fill the target, or if the frame ends or asks
     *     for a window other than the reader's
     */
    void read(ByteBuffer source, ByteBuffer target) throws CorruptDataException;

    @Override
    void close();
  }

  /** Starts a stream that looks back over {@code 1 << windowLog} bytes. */
  public static Writer newWriter(int windowLog) {
    return ZstdCodec.calls().newWriter(windowLog);
  }

  /** Returns the other end of {@link #newWriter}. */
  public static Reader newReader(int windowLog) {
    return ZstdCodec.calls().newReader(windowLog);
  }

  /** Returns the most native memory of a writer: its window, and the buffers for one block. */
  public static long writerBytes(int windowLog) {
    return WRITER_TABLES + (1L << windowLog) + 6 * blockLength(windowLog);
  }

  /** Returns the most native memory of a reader. */
  public static long readerBytes(int windowLog) {
    return READER_TABLES + (1L << windowLog) + 3 * blockLength(windowLog);
  }

  private static long blockLength(int windowLog) {
    return Math.min(1L << windowLog, LARGEST_BLOCK);
  }
}
