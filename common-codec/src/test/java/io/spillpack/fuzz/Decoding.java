package io.spillpack.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillpack.CorruptDataException;
import java.util.Arrays;

/** A decoder at work on some input, with no checksum in front of it to stop the fuzzer. */
interface Decoding {
  int GUARD_LENGTH = 32;

  /** Returns the number of bytes decoded. */
  int into(byte[] target, int offset) throws CorruptDataException;

  /** Checks that it stays within its range, and that nothing which lay there shows through. */
  static void checkIsolated(int length, Decoding decoding) {
    assertThat(decoding.over((byte) 0x55, length)).isEqualTo(decoding.over((byte) 0xAA, length));
  }

  private byte[] over(byte filler, int length) {
    byte[] target = new byte[GUARD_LENGTH + length + GUARD_LENGTH];
    Arrays.fill(target, filler);
    int decoded;
    try {
      decoded = into(target, GUARD_LENGTH);
    } catch (CorruptDataException refused) {
      decoded = 0;
    }
    for (int index = 0; index < GUARD_LENGTH; index++) {
      if (target[index] != filler || target[target.length - 1 - index] != filler) {
        throw new AssertionError("the decoder wrote outside its range");
      }
    }
    return Arrays.copyOfRange(target, GUARD_LENGTH, GUARD_LENGTH + decoded);
  }
}
