package io.spillpack.cli;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Locale;

/** How the reports write numbers, in every locale. */
final class Figures {
  private static final MathContext JSON_PRECISION = new MathContext(5);

  private Figures() {}

  static String whole(long value) {
    return String.format(Locale.ROOT, "%,d", value);
  }

  static String decimal(double value) {
    return String.format(Locale.ROOT, "%.2f", value);
  }

  static String count(long count, String noun) {
    return whole(count) + " " + noun + (count == 1 ? "" : "s");
  }

  /** Drops the digits that are only noise. */
  static double rounded(double value) {
    return new BigDecimal(value, JSON_PRECISION).doubleValue();
  }
}
