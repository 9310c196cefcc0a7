package io.spillpack;

import org.jspecify.annotations.Nullable;

/**
 * A frame has passed its checksum, but its block does not fit in the buffer that was to take it.
 * Decoding it again with {@link #blockLength} bytes of room will work.
 */
public final class TargetTooSmallException extends CorruptDataException {
  private static final long serialVersionUID = 1L;

  private final int blockLength;
  private final int room;

  /** Reports a sound block of {@code blockLength} bytes for which there were only {@code room}. */
  public TargetTooSmallException(int blockLength, int room) {
    this(null, 0, blockLength, room);
  }

  private TargetTooSmallException(@Nullable String source, long offset, int blockLength, int room) {
    super(
        "cannot deliver the sound frame",
        source,
        offset,
        "the target buffer is too small: the block has "
            + blockLength
            + " bytes, and there is room for "
            + room,
        null);
    this.blockLength = blockLength;
    this.room = room;
  }

  /** Returns the room that the block needs, in bytes. */
  public int blockLength() {
    return blockLength;
  }

  @Override
  CorruptDataException copyAt(@Nullable String source, long offset) {
    return new TargetTooSmallException(source, offset, blockLength, room);
  }
}
