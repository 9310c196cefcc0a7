package io.spillpack.cli.report;

import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads the value of {@code --since}: an age, or a date in UTC unless it names an offset. */
final class Since implements ITypeConverter<Instant> {
  private static final Pattern AGE =
      Pattern.compile("(\\d{1,6}) ?(M|MIN|MINUTES?|H|HOURS?|D|DAYS?|W|WEEKS?)(?: AGO)?");
  private static final Pattern DATE =
      Pattern.compile("(\\d{4}-\\d\\d-\\d\\d)(?:[T ]([\\d:.]+))? ?(Z|[+-]\\d\\d:\\d\\d)?");
  private static final Map<Character, Integer> MINUTES =
      Map.of('M', 1, 'H', 60, 'D', 24 * 60, 'W', 7 * 24 * 60);

  @Override
  public Instant convert(String typed) {
    String text = typed.replaceAll("[\\h\\s]+", " ").strip().toUpperCase(Locale.ROOT);
    Matcher age = AGE.matcher(text);
    if (age.matches()) {
      long minutes = Long.parseLong(age.group(1)) * MINUTES.getOrDefault(age.group(2).charAt(0), 1);
      return Instant.now().minus(Duration.ofMinutes(minutes));
    }
    Matcher date = DATE.matcher(text);
    try {
      if (date.matches()) {
        String time = date.group(2) == null ? "00:00" : date.group(2);
        String offset = date.group(3) == null ? "Z" : date.group(3);
        return OffsetDateTime.parse(date.group(1) + "T" + time + offset).toInstant();
      }
    } catch (DateTimeException noSuchDate) {
      // It is reported as any other text is.
    }
    throw new TypeConversionException(
        "expected an age such as 12h or 7d, or a date such as 2026-01-31 or 2026-01-31T18:00");
  }
}
