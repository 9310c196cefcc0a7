package io.spillpack.benchmarks;

import io.spillpack.examples.trial.EngineProcess;
import io.spillpack.examples.trial.Measurement;
import io.spillpack.examples.trial.Outcome;
import io.spillpack.examples.trial.Trial;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.ToDoubleFunction;

/** Trials that were run in turn, again and again, so that a drift in speed hits them all alike. */
final class Rounds {
  private static final double LARGEST_WARM_UP_SCALE = 2;

  private final Map<Trial, List<Measurement>> measurements = new HashMap<>();
  private final Map<String, Outcome> answers = new HashMap<>();

  /**
   * Runs the trials, each after a smaller one that warms the JVM up.
   *
   * @param freshJvms whether a change of codec starts new executors, so every round needs warming
   */
  Rounds(EngineProcess engine, List<Trial> trials, int rounds, boolean freshJvms)
      throws IOException {
    for (int round = 1; round <= rounds; round++) {
      for (Trial trial : trials) {
        if (round == 1 || freshJvms) {
          double scale = Math.min(trial.scale(), LARGEST_WARM_UP_SCALE);
          engine.run(new Trial(trial.workload(), trial.codec(), scale, trial.memoryMiB()));
        }
        Measurement measurement = engine.run(trial);
        checkAnswer(trial, measurement.outcome());
        measurements.computeIfAbsent(trial, unused -> new ArrayList<>()).add(measurement);
        System.err.printf(
            "%s, round %d of %d: %s under %s, %.2f s%n",
            engine.name(),
            round,
            rounds,
            trial.workload().name(),
            trial.codec().label(),
            measurement.seconds());
      }
    }
  }

  double median(Trial trial, ToDoubleFunction<Measurement> figure) {
    double[] sorted = sorted(trial, figure);
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }

  /** Formats the median, and the lowest and highest. */
  String spread(Trial trial, ToDoubleFunction<Measurement> figure) {
    double[] sorted = sorted(trial, figure);
    return "%s (%s–%s)"
        .formatted(
            Report.number(median(trial, figure), 2),
            Report.number(sorted[0], 2),
            Report.number(sorted[sorted.length - 1], 2));
  }

  String ratio(Trial over, Trial under, ToDoubleFunction<Measurement> figure) {
    return Report.number(median(over, figure) / median(under, figure), 2);
  }

  private double[] sorted(Trial trial, ToDoubleFunction<Measurement> figure) {
    return Objects.requireNonNull(measurements.get(trial)).stream()
        .mapToDouble(figure)
        .sorted()
        .toArray();
  }

  private void checkAnswer(Trial trial, Outcome outcome) {
    String query = trial.workload().name() + " at scale " + trial.scale();
    if (!answers.computeIfAbsent(query, unused -> outcome).sameAnswerAs(outcome)) {
      throw new IllegalStateException(query + " has another answer under " + trial.codec().label());
    }
  }
}
