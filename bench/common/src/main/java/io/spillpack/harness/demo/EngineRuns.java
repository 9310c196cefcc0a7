package io.spillpack.harness.demo;

import io.spillpack.harness.trial.Codec;
import io.spillpack.harness.trial.Engine;
import io.spillpack.harness.trial.EngineProcess;
import io.spillpack.harness.trial.Measurement;
import io.spillpack.harness.trial.Outcome;
import io.spillpack.harness.trial.Trial;
import io.spillpack.harness.workload.Workload;
import java.io.IOException;
import java.io.PrintStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The demo's runs in one engine's JVM. Their results stay when it is closed. */
final class EngineRuns implements AutoCloseable {
  /** Spillpack comes early, so that the JIT has compiled its codec by the time that it is timed. */
  private static final List<Codec> ORDER = List.of(Codec.SPILLPACK, Codec.ZSTD, Codec.LZ4);

  final Map<Workload, WorkloadResult> results = new LinkedHashMap<>();
  final List<Timing> timings = new ArrayList<>();
  final List<HashJoinResult> hashJoins = new ArrayList<>();
  final List<String> wrongAnswers = new ArrayList<>();

  private final Engine engine;
  private final EngineProcess process;
  private final double scale;
  private final int memoryMiB;
  private final PrintStream progress;
  private long lineStart;

  EngineRuns(Engine engine, EngineProcess process, double scale, PrintStream progress) {
    this.engine = engine;
    this.process = process;
    this.scale = scale;
    this.memoryMiB = engine.tightMemoryMiB(scale);
    this.progress = progress;
  }

  @Override
  public void close() {
    process.close();
    progress.println();
  }

  /** Goes first, since the other runs are checked against its answers. */
  void countBytes() throws IOException {
    progress.printf("%s, with %d MiB for its sorts and joins%n", process.name(), memoryMiB);
    for (Codec codec : ORDER) {
      startLine(codec.label());
      for (Workload workload : Workload.DEMO) {
        progress.print(" " + workload.name());
        results
            .computeIfAbsent(
                workload,
                unused -> new WorkloadResult(process.name(), workload, new EnumMap<>(Codec.class)))
            .outcomes()
            .put(codec, measure(workload, codec).outcome());
      }
      endLine();
    }
    results.forEach(
        (workload, result) ->
            result.mismatches().forEach(codec -> noteWrongAnswer(workload, codec)));
  }

  void time() throws IOException {
    startLine("timing");
    Workload workload = engine == Engine.SPARK ? Workload.WINDOW : Workload.named("lineitem");
    Timing timing = new Timing(process.name(), workload.name());
    // One run of each does not count, since the JIT has not yet seen this query.
    Outcome expected = measure(workload, Codec.LZ4).outcome();
    measure(workload, Codec.SPILLPACK);
    for (Codec codec : Timing.TURNS) {
      progress.print(" .");
      Measurement measurement = measure(workload, codec);
      if (!measurement.outcome().sameAnswerAs(expected)) {
        noteWrongAnswer(workload, codec);
      }
      timing.add(codec, measurement.seconds());
    }
    timings.add(timing);
    endLine();
  }

  /** Stock Spark goes last, because a failed query ends the engine's JVM. */
  void joinByHashing() throws IOException {
    // Flink's hash join spills without our help.
    if (engine != Engine.SPARK) {
      return;
    }
    startLine("hash join");
    Outcome ours = measure(Workload.HASH_JOIN, Codec.SPILLPACK).outcome();
    WorkloadResult merged = Objects.requireNonNull(results.get(Workload.named("A")));
    if (!ours.sameAnswerAs(merged.under(Codec.LZ4))) {
      noteWrongAnswer(Workload.HASH_JOIN, Codec.SPILLPACK);
    }
    String stockError = null;
    try {
      measure(Workload.HASH_JOIN, Codec.LZ4);
    } catch (IOException failure) {
      stockError = HashJoinResult.lackOfMemoryIn(failure).orElseThrow(() -> failure);
    }
    hashJoins.add(new HashJoinResult(process.name(), memoryMiB, stockError, ours));
    endLine();
  }

  private Measurement measure(Workload workload, Codec codec) throws IOException {
    return process.run(new Trial(workload, codec, scale, memoryMiB));
  }

  private void noteWrongAnswer(Workload workload, Codec codec) {
    wrongAnswers.add(
        "WRONG ANSWER: on %s, workload %s differs between %s and stock lz4."
            .formatted(process.name(), workload.name(), codec.label()));
  }

  private void startLine(String label) {
    lineStart = System.nanoTime();
    progress.printf("  %-11s", label);
  }

  private void endLine() {
    progress.printf(" (%d s)%n", Duration.ofNanos(System.nanoTime() - lineStart).toSeconds());
  }
}
