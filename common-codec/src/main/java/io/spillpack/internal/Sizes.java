package io.spillpack.internal;

import java.util.Locale;

/** How a number of bytes is written for people, in every locale. */
public final class Sizes {
  /** From here on, one decimal would round to 1000.0. */
  private static final double NEXT_UNIT = 999.95;

  private Sizes() {}

  /** Returns a size in powers of 1000, such as {@code 999 B} or {@code 1.5 GB}. */
  public static String format(long bytes) {
    double value = (double) bytes;
    int unit = 0;
    for (; Math.abs(value) >= NEXT_UNIT; unit++) {
      value /= 1000;
    }
    return unit == 0
        ? bytes + " B"
        : String.format(Locale.ROOT, "%.1f %cB", value, "kMGTPE".charAt(unit - 1));
  }
}
