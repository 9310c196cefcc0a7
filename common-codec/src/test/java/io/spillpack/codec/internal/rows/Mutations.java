package io.spillpack.codec.internal.rows;

import java.util.Arrays;
import java.util.Random;

/** Small changes that leave bytes nearly what they were. */
final class Mutations {
  private Mutations() {}

  /** Returns a copy with a few bits, bytes or short ranges changed. */
  static byte[] apply(byte[] original, Random random) {
    byte[] bytes = original.clone();
    for (int left = 1 << random.nextInt(5); left > 0; left--) {
      int at = random.nextInt(bytes.length);
      int from = random.nextInt(bytes.length);
      int length = Math.min(random.nextInt(1, 17), bytes.length - Math.max(at, from));
      switch (random.nextInt(6)) {
        case 0 -> bytes[at] ^= (byte) (1 << random.nextInt(8));
        case 1 -> bytes[at] = (byte) random.nextInt();
        case 2 -> bytes[at] += (byte) (random.nextBoolean() ? 8 : -1);
        case 3 -> Arrays.fill(bytes, at, at + length, (byte) 0);
        case 4 -> Arrays.fill(bytes, at, at + length, (byte) -1);
        default -> System.arraycopy(bytes, from, bytes, at, length);
      }
    }
    return bytes;
  }
}
