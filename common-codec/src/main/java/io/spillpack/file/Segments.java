package io.spillpack.file;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * The physical files behind one BufFile. All but the last are full, and a frame may be split among
 * any number of them. Thread-safe.
 */
final class Segments {
  /** The segment size of a file at the caller's path. */
  static final long UNSEGMENTED = Long.MAX_VALUE;

  private final long segmentSize;
  private final @Nullable FileCipher cipher;
  private final List<KnownFile> files = new CopyOnWriteArrayList<>();

  Segments(KnownFile first, long segmentSize, @Nullable FileCipher cipher) {
    this.segmentSize = segmentSize;
    this.cipher = cipher;
    files.add(first);
  }

  /** Names the action and the path, which the JDK's messages for a failed read or write omit. */
  static IOException failure(String action, Path path, IOException cause) {
    return new IOException("cannot " + action + " " + path + ": " + cause, cause);
  }

  /** Returns the cipher of the stored bytes, or null if they are not encrypted. */
  @Nullable FileCipher cipher() {
    return cipher;
  }

  Path first() {
    return files.get(0).path();
  }

  List<KnownFile> files() {
    return files;
  }

  /** Returns whether a segment exists for this offset of the stored bytes. */
  boolean covers(long offset) {
    return offset / segmentSize < files.size();
  }

  KnownFile fileAt(long offset) {
    return files.get((int) (offset / segmentSize));
  }

  Path pathAt(long offset) {
    return fileAt(offset).path();
  }

  long offsetInSegment(long offset) {
    return offset % segmentSize;
  }

  /** Returns how many of {@code length} bytes from this offset lie in one segment. */
  int lengthInSegment(long offset, int length) {
    return (int) Math.min(length, segmentSize - offsetInSegment(offset));
  }
}
