package io.spillpack.testing.rows;

import java.io.IOException;
import java.util.Random;
import java.util.SplittableRandom;

/** Runs a property under many seeds. {@code -Dspillpack.seeds=100} runs 100 times as many. */
public final class Seeds {
  private static final int FACTOR = Integer.getInteger("spillpack.seeds", 1);

  private Seeds() {}

  /** A check whose input follows from its random numbers alone. */
  public interface Property {
    void check(Random random) throws IOException;
  }

  /** Checks a property, names the seed of a failure, and returns how many seeds there were. */
  public static int check(int seeds, Property property) {
    for (int seed = 0; seed < seeds * FACTOR; seed++) {
      try {
        property.check(random(seed));
      } catch (AssertionError | IOException | RuntimeException failure) {
        throw new AssertionError("seed " + seed + ": " + failure, failure);
      }
    }
    return seeds * FACTOR;
  }

  /** Mixes the seed first, as Random's first numbers under neighbouring seeds are alike. */
  public static Random random(long seed) {
    return new Random(new SplittableRandom(seed).nextLong());
  }
}
