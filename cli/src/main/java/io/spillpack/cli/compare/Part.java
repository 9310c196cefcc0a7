package io.spillpack.cli.compare;

import java.nio.file.Path;
import java.util.Comparator;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The files that share a line in the report of {@code compare}: a shuffle, or a kind of spill. */
final class Part implements Comparable<Part> {
  private static final Pattern SPARK_SHUFFLE = Pattern.compile("shuffle_(\\d{1,9})_.*");
  private static final Pattern SPARK_SPILL = Pattern.compile("temp_(local|shuffle)_.*");

  /** Each application numbers its shuffles from 0, and YARN keeps many side by side. */
  private static final Pattern APPLICATION = Pattern.compile("application_\\d+_\\d+");

  private static final int NO_NUMBER = -1;
  private static final Comparator<Part> ORDER =
      Comparator.<Part, String>comparing(part -> part.kind).thenComparingInt(part -> part.number);

  static final Part FLINK_RAW_SPILLS = new Part("Flink raw spills", NO_NUMBER);

  private final String kind;
  private final int number;

  private Part(String kind, int number) {
    this.kind = kind;
    this.number = number;
  }

  /** Goes by the name alone. Flink's names are random, and tell neither shuffle nor spill. */
  static Part of(Path file) {
    String name = String.valueOf(file.getFileName());
    Matcher application = APPLICATION.matcher(file.toString());
    String owner = application.find() ? application.group() + " " : "";
    Matcher shuffle = SPARK_SHUFFLE.matcher(name);
    if (shuffle.matches()) {
      return new Part(owner + "shuffle", Integer.parseInt(shuffle.group(1)));
    }
    return new Part(SPARK_SPILL.matcher(name).matches() ? owner + "spills" : "other", NO_NUMBER);
  }

  static Part of(Path file, Container container) {
    switch (container) {
      case FLINK_SHUFFLE:
        return new Part("Flink shuffles", NO_NUMBER);
      case FLINK_SPILL:
        return new Part("Flink spills", NO_NUMBER);
      case FLINK_RAW_SPILL:
        return FLINK_RAW_SPILLS;
      default:
        return of(file);
    }
  }

  @Override
  public int compareTo(Part other) {
    return ORDER.compare(this, other);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Part && compareTo((Part) other) == 0;
  }

  @Override
  public int hashCode() {
    return Objects.hash(kind, number);
  }

  @Override
  public String toString() {
    return number == NO_NUMBER ? kind : kind + " " + number;
  }
}
