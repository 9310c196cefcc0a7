package io.spillpack.file;

import io.spillpack.CorruptDataException;
import io.spillpack.Statistics;
import io.spillpack.frame.Compression;
import io.spillpack.internal.Cleanup;
import io.spillpack.internal.count.Counters;
import io.spillpack.stream.internal.FrameWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * A buffered temporary file, compressed block by block. A {@link TempFileOwner} creates it.
 *
 * <p>Writes append, at any time and in any size. Any number of {@linkplain #newReader readers} see
 * every byte written so far, each from a position of its own.
 *
 * <p>While it is written it holds one buffer, which grows to the block size, and one descriptor.
 * {@link #park} gives up both. An index of 16 bytes a block stays in memory.
 *
 * <p>A write reaches the disk only when its block ends, so a full disk or the owner's limit may
 * show in a later write, or in parking or closing. A file that has failed is removed from the disk
 * at once and stays failed. Nothing is ever synced.
 *
 * <p>Thread-safe. An interrupt neither stops nor harms it, and the thread stays interrupted.
 */
public final class BufFile extends OutputStream {
  // Locks are taken in this order: a reader, its file, the owner, OwnedFiles, DiskSpace.
  private final TempFileOwner owner;
  private final DiskSpace space;
  private final Statistics statistics;
  private final Segments segments;
  private final boolean named;
  private final SegmentOutput output;
  private final FrameWriter frames;
  private final BlockIndex index = new BlockIndex();
  private final Set<BufFileReader> readers = ConcurrentHashMap.newKeySet();

  /** Buffered bytes lost to a failure. They still count, or a reader would find a clean end. */
  private int dropped;

  private volatile boolean closed;
  private boolean deleted;
  private @Nullable Throwable failure;

  BufFile(TempFileOwner owner, Segments segments, boolean named, Compression compression) {
    this.owner = owner;
    this.space = owner.space;
    this.statistics = owner.statistics();
    this.segments = segments;
    this.named = named;
    this.output = new SegmentOutput(segments, owner.maker, space);
    this.frames =
        new FrameWriter(
            output,
            compression,
            statistics,
            /* history= */ null,
            (block, rawLength, frameLength) -> index.add(rawLength, frameLength));
  }

  /** Returns the path of the file, or of its first segment. */
  public Path path() {
    return segments.first();
  }

  /** Returns how many bytes have been written, before compression and with those still buffered. */
  public synchronized long size() {
    return index.rawSize() + frames.buffered() + dropped;
  }

  /** Returns the bytes put on disk so far, in all segments. */
  public synchronized long storedSize() {
    return output.size();
  }

  @Override
  public synchronized void write(int value) throws IOException {
    checkOpen();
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
    checkOpen();
    try {
      frames.write(source, offset, length);
    } catch (Throwable cause) {
      fail(cause);
      throw cause;
    }
  }

  /** Appends all that remains of a heap or direct buffer, and advances its position. */
  public synchronized void write(ByteBuffer source) throws IOException {
    Objects.requireNonNull(source, "source");
    checkOpen();
    try {
      frames.write(source);
    } catch (Throwable cause) {
      fail(cause);
      throw cause;
    }
  }

  /**
   * Writes out the buffered bytes as a short block, and gives up the buffer and the descriptor
   * until the next write. {@link #flush} does nothing, because serializers call it too often.
   */
  public synchronized void park() throws IOException {
    checkIntact();
    try {
      frames.drain();
      frames.release();
      output.close();
    } catch (Throwable cause) {
      fail(cause);
      throw cause;
    }
  }

  /**
   * Parks the file and returns a reader at its start. A file at the caller's path may also be read
   * after it is closed.
   */
  public synchronized BufFileReader newReader() throws IOException {
    park();
    checkSizeOnDisk();
    return new BufFileReader(segments, index, this, statistics, readers);
  }

  /**
   * Ends the writing. A file at the caller's path is completed to an ordinary Spillpack stream, and
   * stays until it is deleted or its owner closes; its readers stay open. Any other file is
   * {@linkplain #delete deleted}. Closing again does nothing.
   *
   * @throws IOException also if a file at the caller's path failed earlier, as it is then lost
   */
  @Override
  public void close() throws IOException {
    if (named) {
      complete();
    } else {
      delete();
    }
  }

  /** Closes the file and its readers, and deletes it. Deleting again does nothing. */
  public void delete() throws IOException {
    Cleanup.all(this::discard, () -> Cleanup.forEach(readers, BufFileReader::close));
  }

  @Override
  public String toString() {
    return path().toString();
  }

  /** Takes the end mark off a closed file, so that writes can go on. */
  synchronized void reopen() throws IOException {
    checkIntact();
    if (!closed) {
      throw new IOException("cannot reopen " + path() + ": it is still open");
    }
    checkSizeOnDisk();
    int markLength = (int) (output.size() - index.storedStart(index.blocks()));
    try {
      output.shorten(markLength);
      output.close();
    } catch (Throwable cause) {
      fail(cause);
      throw cause;
    }
    Counters.of(statistics).countFraming(-markLength);
    closed = false;
  }

  /** Returns whether nothing is left to free, on disk or in memory. Takes no lock on this file. */
  boolean isGone() {
    return closed && readers.isEmpty() && !space.knows(segments);
  }

  /** Returns whether something else stands at the path. Takes no lock on this file. */
  boolean isReplaced() {
    return segments.fileAt(0).isReplaced();
  }

  private synchronized void complete() throws IOException {
    if (closed) {
      return;
    }
    try {
      checkIntact();
      frames.finish();
      park();
    } catch (Throwable cause) {
      fail(cause);
      throw cause;
    } finally {
      closed = true;
    }
  }

  private synchronized void discard() throws IOException {
    closed = true;
    deleted = true;
    try {
      free();
    } finally {
      owner.files.remove(this);
    }
  }

  /** Whoever names a file can also cut or delete it. That is best reported before any row is. */
  private void checkSizeOnDisk() throws IOException {
    if (!named) {
      return;
    }
    long found;
    try {
      segments.fileAt(0).checkAtPath();
      found = Files.size(path());
    } catch (IOException cause) {
      throw Segments.failure("open", path(), cause);
    }
    if (found != output.size()) {
      String check = "found " + found + " bytes, where " + output.size() + " were written";
      throw new CorruptDataException(
              Math.min(found, output.size()), (found < output.size() ? "truncated: " : "") + check)
          .in(toString());
    }
  }

  private void checkOpen() throws IOException {
    checkIntact();
    if (closed) {
      throw new IOException(path() + " is closed");
    }
  }

  private void checkIntact() throws IOException {
    if (failure != null) {
      // Not the same instance, which try-with-resources would try to suppress in itself.
      throw new IOException(path() + " has failed: " + failure.getMessage(), failure);
    }
    if (deleted) {
      throw new IOException(path() + " has been deleted");
    }
  }

  private void fail(Throwable cause) {
    if (failure == null) {
      failure = cause;
      Cleanup.after(cause, this::free);
    }
  }

  private void free() throws IOException {
    dropped += frames.buffered();
    frames.release();
    Cleanup.all(output, () -> space.delete(segments));
  }
}
