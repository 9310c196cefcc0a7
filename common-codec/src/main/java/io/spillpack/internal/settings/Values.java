package io.spillpack.internal.settings;

import io.spillpack.frame.Compression;
import java.math.BigDecimal;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parsers for trimmed values. Each throws an IllegalArgumentException that says what is valid. */
final class Values {
  /** Includes the no-break and zero-width spaces that come with text pasted from a page. */
  private static final String SPACE = "[\\s\\p{Z}\\u200B\\uFEFF]";

  private static final Pattern OUTER_SPACES =
      Pattern.compile("^" + SPACE + "++|(?<!" + SPACE + ")" + SPACE + "++\\z");
  private static final Pattern QUOTED = Pattern.compile("(['\"])(.*)\\1");
  private static final Pattern SIZE =
      Pattern.compile(
          "\\+?([0-9]{1,19}(?:\\.[0-9]{1,9})?)" + SPACE + "*(?:([kmgt])(?:i?b|i)?|(b|bytes?)?)");
  private static final String SIZE_UNITS = "kmgt";
  private static final Set<String> OFF = Set.of("-1", "off", "none", "unlimited");

  private Values() {}

  static String trim(String text) {
    return OUTER_SPACES.matcher(text).replaceAll("");
  }

  /** Trims, and takes off a pair of quotes, which SQL's {@code SET key='value'} passes on. */
  static String unwrap(String text) {
    String trimmed = trim(text);
    Matcher quoted = QUOTED.matcher(trimmed);
    return quoted.matches() ? trim(quoted.group(2)) : trimmed;
  }

  static String codec(String text) {
    if (lowerCase(text).equals(Settings.STOCK)) {
      return Settings.STOCK;
    }
    try {
      return Compression.of(text).codec();
    } catch (IllegalArgumentException unknown) {
      throw expected(
          "one of " + String.join(", ", Compression.codecNames()) + ", " + Settings.STOCK);
    }
  }

  static Integer zstdLevel(String text) {
    try {
      return Compression.auto().withZstdLevel(Integer.parseInt(text)).zstdLevel();
    } catch (IllegalArgumentException invalid) {
      throw expected(
          "a whole number from "
              + Compression.MIN_ZSTD_LEVEL
              + " to "
              + Compression.MAX_ZSTD_LEVEL);
    }
  }

  static Integer blockSize(String text) {
    long bytes = size(text);
    if (bytes < Compression.MIN_BLOCK_SIZE || bytes > Compression.MAX_BLOCK_SIZE) {
      throw expected("a size from 1k to 1m, such as 64k, 64KB or 64 KiB");
    }
    return (int) bytes;
  }

  static Long sizeOrOff(String text) {
    long bytes = size(text);
    if (bytes < 0 && !OFF.contains(lowerCase(text))) {
      throw expected("a size such as 0, 512k, 64MB or 10 GiB, or -1 or off");
    }
    return bytes;
  }

  static Boolean flag(String text) {
    switch (lowerCase(text)) {
      case "true":
      case "on":
      case "yes":
      case "1":
        return true;
      case "false":
      case "off":
      case "no":
      case "0":
        return false;
      default:
        throw expected("true or false");
    }
  }

  static Function<String, String> oneOf(String... choices) {
    return text -> {
      if (!List.of(choices).contains(lowerCase(text))) {
        throw expected("one of " + String.join(", ", choices));
      }
      return lowerCase(text);
    };
  }

  static Path path(String text) {
    if (text.matches("(?s)[A-Za-z][A-Za-z0-9+.-]+:/.*")) {
      throw expected("a local directory, not a URL");
    }
    if (text.startsWith("~")) {
      // Taken literally, it would put users' data in a directory of that name.
      throw expected("a local directory in full, since no shell expands the ~");
    }
    try {
      return Path.of(text);
    } catch (InvalidPathException invalid) {
      throw expected("a local directory (" + invalid.getReason() + ")");
    }
  }

  /** Returns a size in bytes, or -1. Units are powers of 1024, as in the engines. */
  private static long size(String text) {
    Matcher matcher = SIZE.matcher(lowerCase(text));
    if (!matcher.matches()) {
      return -1;
    }
    BigDecimal number = new BigDecimal(matcher.group(1));
    String unit = matcher.group(2);
    if (unit == null && number.scale() > 0) {
      // There is no fraction of a byte, and 65.536 may have been meant as 65536.
      return -1;
    }
    int shift = unit == null ? 0 : 10 * (SIZE_UNITS.indexOf(unit) + 1);
    BigDecimal bytes = number.multiply(BigDecimal.valueOf(1L << shift));
    return bytes.toBigInteger().bitLength() < Long.SIZE ? bytes.longValue() : -1;
  }

  static String lowerCase(String text) {
    return text.toLowerCase(Locale.ROOT);
  }

  private static IllegalArgumentException expected(String valid) {
    return new IllegalArgumentException("expected " + valid);
  }
}
