package io.spillpack.testing.rows;

import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/** The ways in which whole numbers run down a column. */
public enum Numbers {
  ZERO,
  CONSTANT,
  SPARSE,
  RUNS,
  RISING,
  MULTIPLES,
  FEW_KINDS,
  MANY_KINDS,
  SKEWED,
  SMALL,
  EXTREME,
  ANY;

  private static final long[] EXTREMES = {
    Long.MIN_VALUE, Long.MAX_VALUE, Integer.MIN_VALUE, Integer.MAX_VALUE, 0, 1L << 32, 1L << 62
  };

  public LongSupplier from(Random random) {
    long start = random.nextLong() >> random.nextInt(8, 48);
    AtomicLong last = new AtomicLong(start);
    long[] kinds = random.longs(80).toArray();
    return () ->
        switch (this) {
          case ZERO -> 0;
          case CONSTANT -> start | 1;
          case SPARSE -> random.nextInt(25) == 0 ? random.nextLong() : start;
          case RUNS -> last.updateAndGet(same -> random.nextInt(9) == 0 ? random.nextLong() : same);
          case RISING -> last.addAndGet(random.nextInt(1, 9));
          case MULTIPLES -> start + 3_600_000L * random.nextInt(5000);
          case FEW_KINDS -> kinds[random.nextInt(12)];
          case MANY_KINDS -> kinds[random.nextInt(kinds.length)];
          case SKEWED ->
              random.nextLong()
                  >> (63 - Math.min(40, (int) (-5 * StrictMath.log(1 - random.nextDouble()))));
          case SMALL -> random.nextInt(-500, 500);
          case EXTREME -> EXTREMES[random.nextInt(EXTREMES.length)] + random.nextInt(-1, 2);
          case ANY -> random.nextLong();
        };
  }

  /** Returns a column of any of these. */
  public static LongSupplier anyFrom(Random random) {
    return values()[random.nextInt(values().length)].from(random);
  }
}
