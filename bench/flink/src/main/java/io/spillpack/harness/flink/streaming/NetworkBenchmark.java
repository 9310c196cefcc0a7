package io.spillpack.harness.flink.streaming;

import io.spillpack.harness.flink.streaming.RunningJob.Turn;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Holds Spillpack's network against stock Flink's. Both clusters live in this JVM, so they share
 * its compiled code, and their jobs take turns. Arguments: the Markdown file to write, the codec,
 * and any of the {@link StreamingQuery}s in place of all.
 */
public final class NetworkBenchmark {
  private static final int ROUNDS = 5;
  private static final long TURN_MILLIS = 1000;

  /** The time in which a connection finds its level, after the load has changed. */
  private static final long SETTLE_MILLIS = 5000;

  /** Of the rate that stock Flink reaches. */
  private static final double MODERATE_LOAD = 0.3;

  private static final int DEFAULT_TIMEOUT_MILLIS = 100;
  private static final int SHORT_TIMEOUT_MILLIS = 2;
  private static final int SMALL_BUFFER = 500;

  /** The head that Flink sends before each buffer, and the credit that comes back for it. */
  private static final int FLINKS_BYTES_PER_BUFFER = 43 + 29;

  private final StreamingCluster stock;
  private final StreamingCluster spillpack;

  /** The turns of both clusters under one condition. */
  private record Pairs(List<Turn> stock, List<Turn> ours) {
    double ratio(ToDoubleFunction<Turn> figure) {
      return median(
          IntStream.range(0, ours.size())
              .mapToDouble(
                  round ->
                      figure.applyAsDouble(ours.get(round))
                          / figure.applyAsDouble(stock.get(round))));
    }

    double ofOurs(ToDoubleFunction<Turn> figure) {
      return median(ours.stream().mapToDouble(figure));
    }

    double ofStock(ToDoubleFunction<Turn> figure) {
      return median(stock.stream().mapToDouble(figure));
    }

    private static double median(DoubleStream values) {
      double[] sorted = values.sorted().toArray();
      return sorted[sorted.length / 2];
    }
  }

  private record Result(
      StreamingQuery query, Pairs unlimited, Pairs slowLink, Pairs moderate, Pairs small) {}

  private record Column(String heading, int decimals, ToDoubleFunction<Result> figure) {}

  private NetworkBenchmark(StreamingCluster stock, StreamingCluster spillpack) {
    this.stock = stock;
    this.spillpack = spillpack;
  }

  public static void main(String[] arguments) throws Exception {
    List<StreamingQuery> queries =
        arguments.length == 2
            ? List.of(StreamingQuery.values())
            : Stream.of(arguments).skip(2).map(StreamingQuery::valueOf).toList();
    List<Result> results = new ArrayList<>();
    try (StreamingCluster stock = new StreamingCluster(Map.of());
        StreamingCluster spillpack =
            new StreamingCluster(Map.of("spillpack.network.codec", arguments[1]))) {
      for (StreamingQuery query : queries) {
        System.err.println("Measuring " + query.label());
        // The first job also waits for the JIT to compile Flink.
        long warmUpMillis = results.isEmpty() ? 12_000 : 3_000;
        results.add(new NetworkBenchmark(stock, spillpack).measure(query, warmUpMillis));
      }
    }
    Files.writeString(Path.of(arguments[0]), report(results));
  }

  private Result measure(StreamingQuery query, long warmUpMillis) throws Exception {
    Pairs unlimited;
    Pairs slowLink;
    Pairs moderate;
    try (RunningJob plain = stock.start(query, DEFAULT_TIMEOUT_MILLIS);
        RunningJob ours = spillpack.start(query, DEFAULT_TIMEOUT_MILLIS)) {
      plain.runUntil(1000, Meter.UNLIMITED);
      plain.turn(Meter.UNLIMITED, 0, warmUpMillis);
      unlimited = alternate(plain, ours, Meter.UNLIMITED, ROUNDS, 3 * SETTLE_MILLIS / 2);
      Loopback.throttle();
      slowLink = alternate(plain, ours, Meter.UNLIMITED, 1, SETTLE_MILLIS);
      Loopback.unthrottle();
      double rate = MODERATE_LOAD * unlimited.ofStock(Turn::bidsPerSecond);
      moderate = alternate(plain, ours, rate, 3, 2000);
    }
    double bidsPerBuffer =
        SMALL_BUFFER / moderate.ofOurs(turn -> 2.0 * turn.rawBytes() / turn.bids());
    int channels = StreamingCluster.TASK_MANAGERS * StreamingCluster.TASK_MANAGERS;
    double trickle = bidsPerBuffer * channels * 1000 / SHORT_TIMEOUT_MILLIS;
    try (RunningJob plain = stock.start(query, SHORT_TIMEOUT_MILLIS);
        RunningJob ours = spillpack.start(query, SHORT_TIMEOUT_MILLIS)) {
      plain.runUntil(100, trickle);
      ours.runUntil(100, trickle);
      // Flink flushes a little less often than it is told to.
      trickle *= SMALL_BUFFER / buffer(ours.turn(trickle, 500, TURN_MILLIS));
      return new Result(
          query, unlimited, slowLink, moderate, alternate(plain, ours, trickle, 1, 0));
    }
  }

  private static Pairs alternate(
      RunningJob plain, RunningJob ours, double rate, int rounds, long settleMillis)
      throws Exception {
    Pairs pairs = new Pairs(new ArrayList<>(), new ArrayList<>());
    long millis = rounds == 1 ? 2 * TURN_MILLIS : TURN_MILLIS;
    for (int round = 0; round < rounds; round++) {
      pairs.ours().add(ours.turn(rate, round == 0 ? settleMillis : 0, millis));
      pairs.stock().add(plain.turn(rate, 0, millis));
    }
    return pairs;
  }

  private static String report(List<Result> results) {
    return table(
            results,
            "bytes / stock",
            new Column("full buffers", 2, result -> result.moderate().ofOurs(Turn::sentShare)),
            new Column(
                "with TCP's headers",
                2,
                result -> result.moderate().ratio(Turn::deviceBytesPerBid)),
            new Column(
                "codec CPU, s/GB", 1, result -> result.moderate().ofOurs(NetworkBenchmark::cost)),
            new Column("small buffers", 2, result -> result.small().ofOurs(Turn::sentShare)),
            new Column(
                "with TCP's headers", 2, result -> result.small().ratio(Turn::deviceBytesPerBid)),
            new Column(
                "codec CPU, s/GB", 1, result -> result.small().ofOurs(NetworkBenchmark::cost)),
            new Column(
                "mean small buffer, B",
                0,
                result -> result.small().ofOurs(NetworkBenchmark::buffer)))
        + table(
            results,
            "speed",
            new Column(
                "100 Mbit: throughput / stock",
                2,
                result -> result.slowLink().ratio(Turn::bidsPerSecond)),
            new Column(
                "unlimited: stock's bids/s",
                0,
                result -> result.unlimited().ofStock(Turn::bidsPerSecond)),
            new Column(
                "throughput / stock", 2, result -> result.unlimited().ratio(Turn::bidsPerSecond)),
            new Column("bytes / stock", 2, result -> result.unlimited().ofOurs(Turn::sentShare)),
            new Column(
                "moderate load: stock's p99, ms",
                1,
                result -> result.moderate().ofStock(Turn::latencyMillis)),
            new Column(
                "Spillpack's p99, ms", 1, result -> result.moderate().ofOurs(Turn::latencyMillis)));
  }

  private static double cost(Turn turn) {
    return turn.codecMillis() * 1e6 / turn.rawBytes();
  }

  private static double buffer(Turn turn) {
    return (double) turn.rawBytes() / turn.buffers() - FLINKS_BYTES_PER_BUFFER;
  }

  private static String table(List<Result> results, String title, Column... columns) {
    StringBuilder table = new StringBuilder(row(title, columns, Column::heading));
    table.append(row("---", columns, column -> "---:"));
    for (Result result : results) {
      table.append(row(result.query().label(), columns, column -> cell(column, List.of(result))));
    }
    return table + row("geometric mean", columns, column -> cell(column, results)) + "\n";
  }

  private static String cell(Column column, List<Result> results) {
    double logarithm =
        results.stream().mapToDouble(column.figure()).map(Math::log).average().orElseThrow();
    return String.format(Locale.ROOT, "%,." + column.decimals() + "f", Math.exp(logarithm));
  }

  private static String row(String label, Column[] columns, Function<Column, String> cell) {
    return Stream.of(columns)
        .map(cell)
        .collect(Collectors.joining(" | ", "| " + label + " | ", " |\n"));
  }
}
