package io.spillpack.cli.text;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Locale;

/** How the reports write numbers, in every locale. */
public final class Figures {
  private static final MathContext JSON_PRECISION = new MathContext(5);

  private Figures() {}

  public static String whole(long value) {
    return String.format(Locale.ROOT, "%,d", value);
  }

  public static String decimal(double value) {
    return String.format(Locale.ROOT, "%.2f", value);
  }

  /** Returns a size in decimal units, such as 1.5 GB. */
  public static String size(long bytes) {
    double value = (double) bytes;
    int unit = 0;
    for (; Math.abs(value) >= 999.95; unit++) {
      value /= 1000;
    }
    return unit == 0
        ? bytes + " B"
        : String.format(Locale.ROOT, "%.1f %cB", value, "kMGTPE".charAt(unit - 1));
  }

  public static String count(long count, String noun) {
    return whole(count) + " " + noun + (count == 1 ? "" : "s");
  }

  /** Drops the digits that are only noise. */
  public static double rounded(double value) {
    return new BigDecimal(value, JSON_PRECISION).doubleValue();
  }
}
