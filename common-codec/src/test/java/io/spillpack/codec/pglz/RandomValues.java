package io.spillpack.codec.pglz;

import java.util.Arrays;
import java.util.SplittableRandom;

/** Seeded inputs that reach pglz's edges: its table sizes, its reach, and its reasons to refuse. */
final class RandomValues {
  private static final int[] EDGE_LENGTHS = {4, 32, 128, 256, 512, 1024, 4096, 8192};
  private static final int[] EDGE_DISTANCES = {4, 8, 16, 256, 4094};

  private RandomValues() {}

  static byte[] value(SplittableRandom random) {
    byte[] value = new byte[length(random)];
    random.nextBytes(value);
    // The default strategy wants its first match by position 909.
    int position = random.nextInt(8) == 0 ? 900 + random.nextInt(20) : 0;
    int alphabet = 2 << random.nextInt(8);
    int firstLetter = random.nextInt(256);
    int longestCopy = 4 << random.nextInt(8);
    int copyPercent = random.nextInt(60);
    while (position < value.length) {
      if (position > 0 && random.nextInt(100) < copyPercent) {
        int distance = Math.min(position, distance(random));
        int end = Math.min(value.length, position + 1 + random.nextInt(longestCopy));
        for (; position < end; position++) {
          value[position] = value[position - distance];
        }
      } else {
        value[position++] = (byte) (firstLetter + random.nextInt(alphabet));
      }
    }
    return value;
  }

  /** Returns the stream with a flipped bit, cut, with bytes added, as noise, or as it is. */
  static byte[] damage(byte[] stream, SplittableRandom random) {
    byte[] damaged = stream.clone();
    switch (random.nextInt(5)) {
      case 0 -> damaged[random.nextInt(stream.length)] ^= (byte) (1 << random.nextInt(8));
      case 1 -> damaged = Arrays.copyOf(stream, random.nextInt(stream.length));
      case 2 -> damaged = Arrays.copyOf(stream, stream.length + 1 + random.nextInt(3));
      case 3 -> random.nextBytes(damaged);
      default -> {}
    }
    return damaged;
  }

  /** Returns the length itself, one near it, or that of a prefix. */
  static int capacity(int length, SplittableRandom random) {
    return switch (random.nextInt(4)) {
      case 0 -> Math.max(0, length - 3 + random.nextInt(7));
      case 1 -> random.nextInt(length + 1);
      default -> length;
    };
  }

  private static int length(SplittableRandom random) {
    return random.nextInt(3) == 0
        ? EDGE_LENGTHS[random.nextInt(EDGE_LENGTHS.length)] - 4 + random.nextInt(8)
        : random.nextInt(16 << random.nextInt(12));
  }

  private static int distance(SplittableRandom random) {
    return random.nextBoolean()
        ? EDGE_DISTANCES[random.nextInt(EDGE_DISTANCES.length)] - 3 + random.nextInt(7)
        : 1 + random.nextInt(5000);
  }
}
