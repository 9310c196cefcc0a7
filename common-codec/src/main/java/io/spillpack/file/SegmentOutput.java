package io.spillpack.file;

import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Appends to a file's stored bytes, through at most one descriptor, and charges them to the owner's
 * disk space. Closing only gives up that descriptor; the next write opens another.
 */
final class SegmentOutput extends OutputStream {
  private final Segments segments;
  private final FileMaker maker;
  private final DiskSpace space;

  // Not a FileChannel: an interrupt closes that, and it keeps a direct buffer for each thread.
  private @Nullable RandomAccessFile descriptor;
  private long size;

  SegmentOutput(Segments segments, FileMaker maker, DiskSpace space) {
    this.segments = segments;
    this.maker = maker;
    this.space = space;
  }

  long size() {
    return size;
  }

  @Override
  public void write(int value) throws IOException {
    write(new byte[] {(byte) value});
  }

  @Override
  public void write(byte[] source, int offset, int length) throws IOException {
    FileCipher cipher = segments.cipher();
    if (cipher == null) {
      store(source, offset, length);
    } else {
      byte[] encrypted = Arrays.copyOfRange(source, offset, offset + length);
      cipher.apply(size, encrypted, 0, length);
      store(encrypted, 0, length);
    }
  }

  private void store(byte[] source, int offset, int length) throws IOException {
    space.charge(segments, length);
    while (length > 0) {
      if (!segments.covers(size)) {
        close();
        segments.files().add(maker.createSegment());
      }
      int count = segments.lengthInSegment(size, length);
      try {
        descriptor().write(source, offset, count);
      } catch (IOException cause) {
        throw Segments.failure("write", segments.pathAt(size), cause);
      }
      size += count;
      offset += count;
      length -= count;
    }
  }

  /** Takes back the last bytes of an unsegmented file. */
  void shorten(int length) throws IOException {
    try {
      descriptor().setLength(size - length);
    } catch (IOException cause) {
      throw Segments.failure("shorten", segments.first(), cause);
    }
    size -= length;
    space.charge(segments, -length);
  }

  @Override
  public void close() throws IOException {
    try (RandomAccessFile unused = descriptor) {
      descriptor = null;
    } catch (IOException cause) {
      throw Segments.failure("close", segments.pathAt(Math.max(size - 1, 0)), cause);
    }
  }

  private RandomAccessFile descriptor() throws IOException {
    if (descriptor == null) {
      descriptor = segments.fileAt(size).openAtEnd(segments.offsetInSegment(size));
    }
    return descriptor;
  }
}
