package io.spillpack.testing.rows;

import java.util.Random;
import java.util.function.DoubleSupplier;

/** The kinds of floating-point column. */
public enum Reals {
  PRICES,
  PRODUCTS,
  WIDENED,
  MEASURED,
  PRICES_AND_SPECIALS,
  SPECIALS;

  private static final double[] SPECIAL = {
    Double.NaN,
    Double.longBitsToDouble(0xFFF8_0000_0000_0123L),
    -0.0,
    0.0,
    Double.POSITIVE_INFINITY,
    Double.NEGATIVE_INFINITY,
    Double.MIN_VALUE,
    -Double.MIN_VALUE,
    Double.MAX_VALUE,
    0x1p63,
    -0x1p63
  };

  public DoubleSupplier from(Random random) {
    return () -> {
      double price = random.nextInt(-9_999, 99_999) / 1e2;
      double special = SPECIAL[random.nextInt(SPECIAL.length)];
      return switch (this) {
        case PRICES -> price;
        case PRODUCTS -> price * 1.1;
        case WIDENED -> (float) price;
        case MEASURED -> random.nextGaussian();
        case PRICES_AND_SPECIALS -> random.nextInt(20) == 0 ? special : price;
        case SPECIALS -> special;
      };
    };
  }

  /** Returns a column of any of these. */
  public static DoubleSupplier anyFrom(Random random) {
    return values()[random.nextInt(values().length)].from(random);
  }
}
