package io.spillpack.codec.internal.history;

import io.spillpack.internal.BlockBuffers;
import io.spillpack.internal.pool.SpareArrays;

/** The last bytes of a stream's kept blocks, in a ring. Not thread-safe. */
public final class History {
  /** The farthest that a match reaches, plus the length of its block. Stock zstd has 512 KiB. */
  public static final int LENGTH = 768 * 1024;

  /** A longer block would leave too little of the ring to those before it. */
  public static final int LONGEST_BLOCK = 256 * 1024;

  private static final SpareArrays RINGS = new SpareArrays(LENGTH);

  /** Only the last {@link #kept} bytes before {@link #end} are this stream's. */
  byte[] ring;

  /** Where the next block goes. */
  int end;

  private int kept;

  private History(byte[] ring) {
    this.ring = ring;
  }

  static History forWriting() {
    return new History(RINGS.take());
  }

  /**
   * Returns a history that takes its ring only for the second block. A task may leave hundreds of
   * streams open after their first rows, as under a limit and a coalesce.
   */
  static History forReading() {
    return new History(BlockBuffers.NONE);
  }

  /** Adds a block that has been read. */
  public void keep(byte[] block, int offset, int length) {
    if (ring.length < LENGTH) {
      byte[] larger = kept == 0 ? new byte[length] : RINGS.take();
      System.arraycopy(ring, 0, larger, 0, kept);
      ring = larger;
    }
    stage(block, offset, length);
    advance(length);
  }

  /** Puts the next block in its place, over bytes that are beyond its reach. */
  void stage(byte[] block, int offset, int length) {
    int first = Math.min(length, LENGTH - end);
    System.arraycopy(block, offset, ring, end, first);
    System.arraycopy(block, offset + first, ring, 0, length - first);
  }

  /** Makes the staged block part of the past. */
  void advance(int length) {
    end = wrap(end + length);
    kept = Math.min(kept + length, LENGTH);
  }

  /** Returns how many bytes before its start a block of that length may refer to. */
  int reach(int blockLength) {
    return Math.min(kept, LENGTH - blockLength);
  }

  /** Copies bytes that start {@code back} bytes before the end, and do not pass it. */
  void copy(int back, int length, byte[] target, int offset) {
    int from = wrap(end - back + LENGTH);
    int first = Math.min(length, LENGTH - from);
    System.arraycopy(ring, from, target, offset, first);
    if (first < length) {
      System.arraycopy(ring, 0, target, offset + first, length - first);
    }
  }

  /** Gives up the ring, which no thread may touch again. */
  void recycle() {
    if (ring.length == LENGTH) {
      RINGS.recycle(ring);
    }
  }

  /** Returns the place in the ring of a position below twice its length. */
  static int wrap(int position) {
    return position >= LENGTH ? position - LENGTH : position;
  }
}
