package io.spillpack.harness.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.spillpack.harness.trial.Engine;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/**
 * Shows the bytes of each workload under each codec, the times of one, and a hash join that stock
 * Spark cannot finish. {@code ./demo} starts it.
 */
public final class Demo {
  /** Up to here, most of a run goes into starting the engines and compiling their code. */
  private static final double LARGEST_SHORT_SCALE = 1;

  /** On two cores, the second compiler costs a short run more than it gives back. */
  private static final List<String> SHORT_RUN_OPTIONS = List.of("-XX:TieredStopAtLevel=1");

  private final PrintStream liveProgress = System.err;
  private final Path checkout;
  private final double scale;
  private final boolean isShort;

  private Demo(Path checkout, double scale) {
    this.checkout = checkout;
    this.scale = scale;
    this.isShort = scale <= LARGEST_SHORT_SCALE;
  }

  /** Takes the checkout, the scale and the engines, which the script has already checked. */
  public static void main(String[] arguments) throws InterruptedException {
    Demo demo = new Demo(Path.of(arguments[0]), Double.parseDouble(arguments[1]));
    List<Engine> engines = Arrays.stream(arguments).skip(2).map(Engine::named).toList();
    try {
      List<EngineRuns> runs =
          demo.isShort && engines.size() == 2
              ? demo.sideBySide(engines.get(0), engines.get(1))
              : demo.inTurn(engines);
      System.exit(demo.report(runs, System.out) ? 0 : 1);
    } catch (IOException failure) {
      fail(failure);
    } catch (ExecutionException failure) {
      fail(failure.getCause() == null ? failure : failure.getCause());
    }
  }

  private List<EngineRuns> inTurn(List<Engine> engines) throws IOException {
    List<EngineRuns> all = new ArrayList<>();
    for (Engine engine : engines) {
      try (EngineRuns runs = start(engine, liveProgress)) {
        runs.countBytes();
        runs.time();
        runs.joinByHashing();
        all.add(runs);
      }
    }
    return all;
  }

  /** Bytes hardly depend on what else runs. Only the first engine is timed, once it is alone. */
  private List<EngineRuns> sideBySide(Engine first, Engine second)
      throws IOException, InterruptedException, ExecutionException {
    ByteArrayOutputStream heldProgress = new ByteArrayOutputStream();
    FutureTask<EngineRuns> background =
        new FutureTask<>(
            () -> {
              try (EngineRuns runs = start(second, new PrintStream(heldProgress, true, UTF_8))) {
                runs.countBytes();
                return runs;
              }
            });
    new Thread(background).start();
    List<EngineRuns> both;
    try (EngineRuns runs = start(first, liveProgress)) {
      runs.countBytes();
      both = List.of(runs, background.get());
      runs.time();
      runs.joinByHashing();
    }
    liveProgress.print("Meanwhile " + heldProgress.toString(UTF_8));
    return both;
  }

  private EngineRuns start(Engine engine, PrintStream progress) throws IOException {
    List<String> options = isShort ? SHORT_RUN_OPTIONS : List.of();
    return new EngineRuns(engine, engine.start(checkout, "", options), scale, progress);
  }

  /** Returns whether all the answers were right. */
  private boolean report(List<EngineRuns> all, PrintStream out) {
    ResultTable.print(all.stream().flatMap(runs -> runs.results.values().stream()).toList(), out);
    all.forEach(runs -> runs.hashJoins.forEach(hashJoin -> hashJoin.print(out)));
    Timing.print(all.stream().flatMap(runs -> runs.timings.stream()).toList(), out);
    if (isShort) {
      out.println("A run this short also does without the JIT's optimizing compiler, which");
      out.println("slows Spillpack's Java but not the native lz4. A --scale above 1 uses it.");
    }
    all.forEach(runs -> runs.wrongAnswers.forEach(out::println));
    return all.stream().allMatch(runs -> runs.wrongAnswers.isEmpty());
  }

  @SuppressWarnings("SystemExitOutsideMain")
  private static void fail(Throwable failure) {
    System.err.printf("%ndemo: %s%n", failure.getMessage());
    System.exit(1);
  }
}
