package io.spillpack.cli.report;

import io.spillpack.cli.text.Figures;
import io.spillpack.internal.Sizes;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** How the tables of {@code report} write their figures. One that is unknown is never a zero. */
final class Cells {
  private static final String UNKNOWN = "-";
  private static final int LONGEST_NAME = 40;
  private static final DateTimeFormatter MINUTES =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm", Locale.ROOT).withZone(ZoneOffset.UTC);

  private Cells() {}

  static String bytes(@Nullable Long bytes) {
    return bytes == null ? UNKNOWN : Sizes.format(bytes);
  }

  static String count(@Nullable Long count) {
    return count == null ? UNKNOWN : Figures.whole(count);
  }

  static String time(@Nullable Long millis) {
    if (millis == null) {
      return UNKNOWN;
    }
    double seconds = (double) millis / 1000;
    if (seconds < 120) {
      return String.format(Locale.ROOT, "%.1f s", seconds);
    }
    return seconds < 7200
        ? String.format(Locale.ROOT, "%.1f min", seconds / 60)
        : String.format(Locale.ROOT, "%,.1f h", seconds / 3600);
  }

  static String share(@Nullable Long part, @Nullable Long whole) {
    return part == null || whole == null || whole == 0
        ? UNKNOWN
        : Math.round(100.0 * (double) part / (double) whole) + "%";
  }

  static String ratio(@Nullable Long after, @Nullable Long before) {
    return after == null || before == null || before == 0
        ? UNKNOWN
        : Figures.decimal((double) after / (double) before);
  }

  static String instant(@Nullable Instant instant) {
    return instant == null ? UNKNOWN : MINUTES.format(instant);
  }

  static String text(@Nullable String text) {
    return text == null || text.isEmpty() ? UNKNOWN : shortened(text, LONGEST_NAME);
  }

  static String shortened(String text, int longest) {
    return text.codePointCount(0, text.length()) <= longest
        ? text
        : text.substring(0, text.offsetByCodePoints(0, longest - 3)) + "...";
  }
}
