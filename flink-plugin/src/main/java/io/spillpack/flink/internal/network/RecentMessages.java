package io.spillpack.flink.internal.network;

import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * The short messages that went one way lately. Both ends keep the same, so a message that comes
 * again can be named in one byte. That is for credits: a channel returns one for each buffer, and
 * beside buffers of 500 bytes they would be a sixth of what is sent.
 */
final class RecentMessages {
  /** A credit has 29 bytes. */
  static final int MAX_LENGTH = 32;

  static final int NOT_RECENT = -1;

  private final CRC32C crc = new CRC32C();
  private final @Nullable ByteBuffer[] slots = new ByteBuffer[256];

  /**
   * Takes the payload of a stored packet, and does not move it.
   *
   * @return the slot in which it was already, or {@link #NOT_RECENT}
   */
  int remember(ByteBuffer message) {
    if (message.remaining() > MAX_LENGTH) {
      return NOT_RECENT;
    }
    crc.reset();
    crc.update(message.duplicate());
    int slot = (int) (crc.getValue() % slots.length);
    if (message.equals(slots[slot])) {
      return slot;
    }
    slots[slot] = ByteBuffer.allocate(message.remaining()).put(message.duplicate()).flip();
    return NOT_RECENT;
  }

  /** Returns a view of a message, or null if the slot is empty. */
  @Nullable ByteBuffer recall(int slot) {
    ByteBuffer message = slots[slot];
    return message == null ? null : message.duplicate();
  }
}
