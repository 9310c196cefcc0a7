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

  public static String count(long count, String noun) {
    return whole(count) + " " + noun + (count == 1 ? "" : "s");
  }

  /** Drops the digits that are only noise. */
  public static double rounded(double value) {
    return new BigDecimal(value, JSON_PRECISION).doubleValue();
  }
}
