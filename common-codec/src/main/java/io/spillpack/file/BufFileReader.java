package io.spillpack.file;

import io.spillpack.CorruptDataException;
import io.spillpack.Statistics;
import io.spillpack.internal.BlockBuffers;
import io.spillpack.internal.Cleanup;
import io.spillpack.stream.internal.FrameReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads a {@link BufFile} from a position of its own. Positions count uncompressed bytes.
 *
 * <p>Every read returns as many bytes as were asked for, unless the file ends first. No byte is
 * returned before its block has passed its checksum. Damage throws {@link CorruptDataException},
 * and after that or an I/O error every call fails.
 *
 * <p>It holds one block buffer and one descriptor, from the first read until it reaches the end of
 * the file or is closed. Deleting the file or closing its owner closes it too.
 *
 * <p>Thread-safe. An interrupt neither stops nor harms it, and the thread stays interrupted.
 */
public final class BufFileReader extends InputStream {
  private final Segments segments;
  private final BlockIndex index;
  private final @Nullable BufFile writer;
  private final Statistics statistics;
  private final Set<BufFileReader> openReaders;
  private final SegmentInput input;
  private final FrameReader frames;

  // The buffer holds the file's bytes from bufferStart to bufferEnd. The position may be anywhere.
  private byte[] buffer = BlockBuffers.NONE;
  private long bufferStart;
  private long bufferEnd;
  private long position;

  /** The block after the one in the buffer. Reading on from it keeps any history whole. */
  private int nextBlock;

  private boolean closed;
  private @Nullable Throwable failure;

  /** Joins {@code openReaders} until it is closed. A file from elsewhere has no {@code writer}. */
  BufFileReader(
      Segments segments,
      BlockIndex index,
      @Nullable BufFile writer,
      Statistics statistics,
      Set<BufFileReader> openReaders) {
    this.segments = segments;
    this.index = index;
    this.writer = writer;
    this.statistics = statistics;
    this.openReaders = openReaders;
    this.input = new SegmentInput(segments);
    this.frames = new FrameReader(input, statistics);
    openReaders.add(this);
  }

  /** Returns the uncompressed size of the file. */
  public long size() {
    return writer == null ? index.rawSize() : writer.size();
  }

  /** Returns the offset of the next byte to be read. */
  public synchronized long tell() {
    return position;
  }

  /**
   * Moves to an offset from 0 to {@link #size}. It reads nothing, and if it fails it does not move.
   *
   * @throws EOFException if the offset is outside the file
   */
  public synchronized void seek(long offset) throws IOException {
    checkUsable();
    long size = size();
    if (offset < 0 || offset > size) {
      throw new EOFException(
          "cannot seek to " + offset + " in " + segments.first() + ", of " + size + " bytes");
    }
    position = offset;
  }

  @Override
  public synchronized int read() throws IOException {
    checkUsable();
    if (!fill()) {
      return -1;
    }
    int value = buffer[(int) (position - bufferStart)] & 0xFF;
    consume(1);
    return value;
  }

  @Override
  public synchronized int read(byte[] target, int offset, int length) throws IOException {
    Objects.checkFromIndexSize(offset, length, target.length);
    checkUsable();
    int done = 0;
    while (done < length && fill()) {
      int count = Math.min(length - done, buffered());
      System.arraycopy(buffer, (int) (position - bufferStart), target, offset + done, count);
      consume(count);
      done += count;
    }
    return done == 0 && length > 0 ? -1 : done;
  }

  /**
   * Fills what remains of a heap or direct buffer, and advances its position.
   *
   * @return the number of bytes read, or -1 at the end of the file
   */
  public synchronized int read(ByteBuffer target) throws IOException {
    checkUsable();
    int length = target.remaining();
    while (target.hasRemaining() && fill()) {
      int count = Math.min(target.remaining(), buffered());
      target.put(buffer, (int) (position - bufferStart), count);
      consume(count);
    }
    return target.remaining() == length && length > 0 ? -1 : length - target.remaining();
  }

  /**
   * Reads exactly {@code length} bytes.
   *
   * @throws EOFException if fewer are left; none of them is then consumed
   */
  public synchronized void readExact(byte[] target, int offset, int length) throws IOException {
    if (!readExactOrEnd(target, offset, length)) {
      throw shortfall(0, length);
    }
  }

  /**
   * Reads exactly {@code length} bytes, unless the file has come to a clean end.
   *
   * @return false if bytes were wanted and none is left
   * @throws EOFException if some are left but too few; none of them is then consumed
   */
  public synchronized boolean readExactOrEnd(byte[] target, int offset, int length)
      throws IOException {
    Objects.checkFromIndexSize(offset, length, target.length);
    checkUsable();
    if (length > buffered()) {
      long left = size() - position;
      if (left == 0) {
        return false;
      }
      if (left < length) {
        throw shortfall(left, length);
      }
    }
    return read(target, offset, length) == length;
  }

  /** Moves forward, but not past the end, without reading the blocks in between. */
  @Override
  public synchronized long skip(long count) throws IOException {
    checkUsable();
    long skipped = Math.max(0, Math.min(count, size() - position));
    position += skipped;
    return skipped;
  }

  /** Returns the decoded bytes that are waiting. It never decodes. */
  @Override
  public synchronized int available() {
    return buffered();
  }

  /** Gives up the buffer and the descriptor, and leaves the file. Closing again does nothing. */
  @Override
  public synchronized void close() throws IOException {
    closed = true;
    openReaders.remove(this);
    release();
  }

  private int buffered() {
    return position >= bufferStart && position < bufferEnd ? (int) (bufferEnd - position) : 0;
  }

  private void consume(int count) throws IOException {
    position += count;
    if (position == bufferEnd && position == index.rawSize()) {
      release();
    }
  }

  /** Returns whether there is a byte to read, decoding its block if need be. */
  private boolean fill() throws IOException {
    if (buffered() > 0) {
      return true;
    }
    if (position >= size()) {
      release();
      return false;
    }
    try {
      if (writer != null && position >= index.rawSize()) {
        writer.park();
      }
      int wanted = index.blockAt(position);
      int first = index.startOfHistory(wanted);
      boolean resumes = nextBlock > first && nextBlock <= wanted;
      for (int block = resumes ? nextBlock : first; block <= wanted; block++) {
        load(block);
      }
      return true;
    } catch (Throwable cause) {
      failure = cause;
      Cleanup.after(cause, this::release);
      throw cause;
    }
  }

  private void load(int block) throws IOException {
    long start = index.rawStart(block);
    int length = (int) (index.rawStart(block + 1) - start);
    long frameStart = index.storedStart(block);
    if (buffer.length < length) {
      buffer = BlockBuffers.grow(buffer, 0, length, statistics);
    }
    input.seek(frameStart);
    try {
      frames.frameAt(segments.offsetInSegment(frameStart), index.placeOf(block), length);
      frames.decode(buffer);
    } catch (CorruptDataException damage) {
      throw damage.in(segments.pathAt(frameStart).toString());
    }
    bufferStart = start;
    bufferEnd = start + length;
    nextBlock = block + 1;
  }

  private void release() throws IOException {
    BlockBuffers.recycle(buffer, statistics);
    buffer = BlockBuffers.NONE;
    bufferStart = 0;
    bufferEnd = 0;
    nextBlock = 0;
    frames.abandon();
    input.close();
  }

  private EOFException shortfall(long left, int wanted) {
    return new EOFException(
        "cannot read " + wanted + " bytes from " + segments.first() + ": " + left + " are left");
  }

  private void checkUsable() throws IOException {
    if (closed) {
      throw new IOException("the reader of " + segments.first() + " is closed");
    }
    if (failure instanceof IOException) {
      throw (IOException) failure;
    }
    if (failure != null) {
      throw new IOException("the reader of " + segments.first() + " has failed", failure);
    }
  }
}
