package io.spillpack.stream;

import io.spillpack.CorruptDataException;
import io.spillpack.Statistics;
import io.spillpack.stream.internal.BlockReader;
import java.io.IOException;
import java.io.InputStream;
import java.util.Objects;

/**
 * Reads what {@link SpillpackOutputStream} wrote, under any codec. Streams laid end to end read as
 * one, and zero bytes are an empty stream.
 *
 * <p>No byte is returned before its block has passed its checksum. Damage throws {@link
 * CorruptDataException}, and after any failure every read fails.
 *
 * <p>It holds a buffer only while a block is partly read, so abandoning it leaks nothing. One
 * thread may read at a time; any thread may close it at any time.
 */
public final class SpillpackInputStream extends InputStream {
  /**
   * A block that fits is decoded and checked in the caller's array. But libraries skip bytes by
   * reading into an array of up to this size that all their threads share.
   */
  private static final int LARGEST_SHARED_ARRAY = 8 * 1024;

  private final BlockReader blocks;
  private int position;

  /** Reads from {@code source}. */
  public SpillpackInputStream(InputStream source) {
    this(source, Statistics.disabled());
  }

  /** Reads from {@code source}, and counts time and memory in {@code statistics}. */
  public SpillpackInputStream(InputStream source, Statistics statistics) {
    this.blocks = new BlockReader(source, statistics);
  }

  @Override
  public int read() throws IOException {
    if (!fill()) {
      return -1;
    }
    int value = blocks.array()[position] & 0xFF;
    consume(1);
    return value;
  }

  @Override
  public int read(byte[] target, int offset, int length) throws IOException {
    Objects.checkFromIndexSize(offset, length, target.length);
    if (length == 0) {
      return 0;
    }
    if (length > LARGEST_SHARED_ARRAY && blocks.length() == 0 && blocks.nextFits(length)) {
      return blocks.decodeNext(target, offset);
    }
    if (!fill()) {
      return -1;
    }
    int count = Math.min(length, blocks.length() - position);
    System.arraycopy(blocks.array(), position, target, offset, count);
    consume(count);
    return count;
  }

  @Override
  public long skip(long count) throws IOException {
    long skipped = 0;
    while (skipped < count && fill()) {
      int step = (int) Math.min(count - skipped, blocks.length() - position);
      consume(step);
      skipped += step;
    }
    return skipped;
  }

  /**
   * Returns the decoded bytes that are waiting. It never decodes, since Spark does not recompute a
   * map output for damage that this method reports.
   */
  @Override
  public int available() {
    return blocks.isClosed() ? 0 : blocks.length() - position;
  }

  /** Closes the source. Closing again does nothing. */
  @Override
  public void close() throws IOException {
    blocks.close();
  }

  private void consume(int count) {
    position += count;
    if (position == blocks.length()) {
      blocks.release();
      position = 0;
    }
  }

  /** Returns whether there is a byte to read, decoding the next block if need be. */
  private boolean fill() throws IOException {
    if (blocks.isClosed()) {
      throw new IOException("stream is closed");
    }
    return blocks.length() > 0 || blocks.next();
  }
}
