package io.spillpack.frame.internal;

import io.spillpack.internal.BlockBuffers;

/** A byte array that is replaced when it is too short. */
final class ScratchBuffer {
  private byte[] bytes = BlockBuffers.NONE;

  /** Returns the array. It keeps its contents only if it was long enough already. */
  byte[] atLeast(int length) {
    if (bytes.length < length) {
      // The eighth spares an allocation for each block that is slightly larger than the last.
      bytes = new byte[length + length / 8];
    }
    return bytes;
  }

  int length() {
    return bytes.length;
  }
}
