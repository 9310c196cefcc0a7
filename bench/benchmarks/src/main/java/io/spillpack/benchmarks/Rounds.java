package io.spillpack.benchmarks;

import io.spillpack.harness.trial.Codec;
import io.spillpack.harness.trial.Measurement;
import io.spillpack.harness.trial.Outcome;
import io.spillpack.harness.trial.Trial;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** Trials that were run in turn, again and again, so that a drift in speed hits them all alike. */
final class Rounds {
  private final Map<Trial, Measurement> firsts = new HashMap<>();
  private final Map<Trial, List<Measurement>> measurements = new HashMap<>();
  private final Map<String, Outcome> answers = new HashMap<>();

  /** Runs the trials. Rounds up to 0 are the warm-up, and do not count. */
  Rounds(Contenders engine, List<Trial> trials, EndToEndOptions options) throws IOException {
    for (int round = 1 - options.warmUps(); round <= options.rounds(); round++) {
      for (Trial trial : trials) {
        Measurement measurement = engine.run(trial);
        checkAnswer(trial, measurement.outcome());
        firsts.putIfAbsent(trial, measurement);
        if (round > 0) {
          measurements.computeIfAbsent(trial, unused -> new ArrayList<>()).add(measurement);
        }
        System.err.printf(
            "%s, %s: %s under %s, %.2f s%n",
            engine.name(),
            round > 0 ? "round " + round + " of " + options.rounds() : "warm-up",
            trial.workload().name(),
            trial.codec().label(),
            measurement.seconds());
      }
    }
  }

  private Rounds() {}

  /** Returns rounds in which each trial stands for the sum of all those with its codec. */
  Rounds addedUpByCodec() {
    Map<Codec, List<Measurement>> sums = new EnumMap<>(Codec.class);
    measurements.forEach((trial, runs) -> sums.merge(trial.codec(), runs, Rounds::addRounds));
    Rounds totals = new Rounds();
    for (Trial trial : measurements.keySet()) {
      totals.measurements.put(trial, Objects.requireNonNull(sums.get(trial.codec())));
    }
    return totals;
  }

  private static List<Measurement> addRounds(List<Measurement> some, List<Measurement> others) {
    return IntStream.range(0, some.size())
        .mapToObj(round -> add(some.get(round), others.get(round)))
        .toList();
  }

  /** Adds the bytes and the times. A sum has no answer. */
  private static Measurement add(Measurement one, Measurement other) {
    long shuffleBytes = one.outcome().shuffleBytes() + other.outcome().shuffleBytes();
    long spillBytes = one.outcome().spillBytes() + other.outcome().spillBytes();
    return new Measurement(
        new Outcome(0, 0, shuffleBytes, spillBytes, 0),
        one.seconds() + other.seconds(),
        one.cpuSeconds() + other.cpuSeconds());
  }

  /** Returns the first run of a trial, which may be a warm-up. */
  Measurement first(Trial trial) {
    return Objects.requireNonNull(firsts.get(trial));
  }

  double median(Trial trial, ToDoubleFunction<Measurement> figure) {
    return Medians.of(runsOf(trial), figure);
  }

  /** Formats the median, and the lowest and highest. */
  String spread(Trial trial, ToDoubleFunction<Measurement> figure) {
    return Medians.withRange(runsOf(trial), figure);
  }

  String ratio(Trial over, Trial under, ToDoubleFunction<Measurement> figure) {
    return Report.number(median(over, figure) / median(under, figure), 2);
  }

  private List<Measurement> runsOf(Trial trial) {
    return Objects.requireNonNull(measurements.get(trial));
  }

  private void checkAnswer(Trial trial, Outcome outcome) {
    String query = trial.workload().name() + " at scale " + trial.scale();
    if (!answers.computeIfAbsent(query, unused -> outcome).sameAnswerAs(outcome)) {
      throw new IllegalStateException(query + " has another answer under " + trial.codec().label());
    }
  }
}
