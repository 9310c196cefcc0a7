package io.spillpack.harness.trial;

import java.util.Scanner;

/**
 * The outcome of a trial, and what it cost.
 *
 * @param cpuSeconds the time of every thread of the engine's JVM, and of any JVM that it started
 */
public record Measurement(Outcome outcome, double seconds, double cpuSeconds) {
  static Measurement parse(String line) {
    Scanner words = new Scanner(line);
    return new Measurement(
        new Outcome(
            Long.parseLong(words.next()),
            Long.parseLong(words.next()),
            Long.parseLong(words.next()),
            Long.parseLong(words.next()),
            Long.parseLong(words.next()),
            new Estimate(
                Long.parseLong(words.next()),
                Long.parseLong(words.next()),
                Long.parseLong(words.next()))),
        Double.parseDouble(words.next()),
        Double.parseDouble(words.next()));
  }

  String format() {
    return "%s %s %s %s %s %s %s %s %s %s"
        .formatted(
            outcome.rows(),
            outcome.digest(),
            outcome.shuffleBytes(),
            outcome.spillBytes(),
            outcome.codecMemoryBytes(),
            outcome.ofStock().shuffleBytes(),
            outcome.ofStock().spillBytes(),
            outcome.ofStock().millis(),
            seconds,
            cpuSeconds);
  }
}
