package io.spillpack.harness.trial;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.spillpack.harness.workload.Workload;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;

/** A running engine, set up for one codec and one amount of memory. */
public interface Cluster {
  /** Starts the lines of standard output that carry a measurement. The JVM may print others. */
  String MEASURED = "measured ";

  Outcome run(Workload workload, double scale, Stopwatch stopwatch) throws Exception;

  void stop() throws Exception;

  default Measurement measure(Workload workload, double scale) throws Exception {
    Stopwatch stopwatch = new Stopwatch();
    return stopwatch.with(run(workload, scale, stopwatch));
  }

  /** Fails a trial whose answer may be right, but whose figures are not those of the row codec. */
  static void requireNoFallbacks(long fallbacks) {
    if (fallbacks > 0) {
      throw new IllegalStateException(
          "Spillpack's row encoder failed on " + fallbacks + " blocks, which went to zstd instead");
    }
  }

  /** Starts a cluster. */
  @FunctionalInterface
  interface Starter {
    Cluster start(Codec codec, int memoryMiB) throws Exception;
  }

  /**
   * Is the main loop of an engine's JVM, at the far end of an {@link EngineProcess}: reads a trial
   * a line and prints its measurement. It ends the JVM, since engines leave threads that would not.
   */
  @SuppressWarnings({"SystemExitOutsideMain", "CatchAndPrintStackTrace"})
  static void serve(Starter starter) {
    PrintStream replies = System.out;
    System.setOut(System.err);
    try {
      serve(starter, new BufferedReader(new InputStreamReader(System.in, UTF_8)), replies);
      System.exit(0);
    } catch (Throwable failure) {
      failure.printStackTrace();
      System.exit(1);
    }
  }

  private static void serve(Starter starter, BufferedReader requests, PrintStream replies)
      throws Exception {
    String line = requests.readLine();
    while (line != null) {
      Trial first = Trial.parse(line);
      Cluster cluster = starter.start(first.codec(), first.memoryMiB());
      do {
        Trial trial = Trial.parse(line);
        replies.println(MEASURED + cluster.measure(trial.workload(), trial.scale()).format());
        line = requests.readLine();
      } while (line != null && Trial.parse(line).sharesClusterWith(first));
      cluster.stop();
    }
  }
}
