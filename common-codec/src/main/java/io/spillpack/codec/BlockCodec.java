package io.spillpack.codec;

import io.spillpack.CorruptDataException;

/**
 * A compression method for single blocks of 1 byte to 1 MiB.
 *
 * <p>To add one, implement this interface in a class with a public no-argument constructor, and
 * name the class in {@code META-INF/services/io.spillpack.codec.BlockCodec} of a jar that is beside
 * Spillpack's. Its name is then a codec like any other, on every machine that has the jar.
 *
 * <p>One instance serves all threads. It must give the same bytes for the same input, and touch
 * nothing outside the ranges that it is given. The frame around the block adds the checksum.
 */
public interface BlockCodec {
  /** The lowest id for a method from another jar. Those below it are Spillpack's. */
  int FIRST_THIRD_PARTY_ID = 128;

  /** The highest id for a method from another jar. */
  int LAST_THIRD_PARTY_ID = 255;

  /** Returns the number that stands for this method in a frame. It must never change. */
  int id();

  /** Returns the name that settings and statistics use: lower-case letters, digits and hyphens. */
  String name();

  /** Returns the room that {@link #compress} needs for a block of {@code length} bytes. */
  int maxCompressedLength(int length);

  /**
   * Compresses a block into {@code target}, which has {@link #maxCompressedLength} bytes of room.
   *
   * @return the compressed length, or -1 to decline the block, which is then stored as it is
   */
  int compress(byte[] source, int sourceOffset, int sourceLength, byte[] target, int targetOffset);

  /**
   * Restores exactly {@code targetLength} bytes. The source may be damaged in any way.
   *
   * @throws CorruptDataException if the source does not decode to that many bytes; an unchecked
   *     exception is taken to mean the same
   */
  void decompress(
      byte[] source,
      int sourceOffset,
      int sourceLength,
      byte[] target,
      int targetOffset,
      int targetLength)
      throws CorruptDataException;

  /**
   * Loads whatever the method needs, so that a failure shows at start-up.
   *
   * @throws UnsatisfiedLinkError if its native library cannot load
   */
  default void load() {}
}
