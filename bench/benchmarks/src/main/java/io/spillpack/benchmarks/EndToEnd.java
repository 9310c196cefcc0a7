package io.spillpack.benchmarks;

import static io.spillpack.benchmarks.Report.number;
import static io.spillpack.harness.trial.Codec.LZ4;
import static io.spillpack.harness.trial.Codec.NONE;
import static io.spillpack.harness.trial.Codec.SPILLPACK;
import static io.spillpack.harness.trial.Codec.ZSTD;

import io.spillpack.benchmarks.EndToEndOptions.Release;
import io.spillpack.harness.trial.Codec;
import io.spillpack.harness.trial.Measurement;
import io.spillpack.harness.trial.Trial;
import io.spillpack.harness.workload.Workload;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import org.jfree.data.category.DefaultCategoryDataset;

/** Runs the demo's workloads and TPC-H's in real engines. Several parts call it. */
public final class EndToEnd {
  /** Flink runs several of a query's hash tables at once, and each needs a megabyte or two. */
  private static final int LEAST_TPCH_MEMORY_MIB = 24;

  private static final int AMPLE_MEMORY_MIB = 1024;
  private static final List<String> TWO_EXECUTORS = List.of("-Dexecutors=true");

  private static final String CACHED = "Everything fits in the page cache.";
  private static final String SLOW_LINK =
      "All traffic between the engine's parts shares one 100 Mbit/s link.";
  private static final String SLOW_DISK =
      "Shuffle and spill files lie on a disk that writes 50 MB/s and may have 16 MiB of dirty pages. Reads still come from the page cache.";

  private final EndToEndOptions options;
  private final Report report;

  private EndToEnd(EndToEndOptions options, Report report) {
    this.options = options;
    this.report = report;
  }

  /** Takes the part's name, its title, and the options. */
  public static void main(String[] arguments) throws IOException {
    EndToEndOptions options;
    try {
      options = EndToEndOptions.parse(List.of(arguments).subList(2, arguments.length));
    } catch (IllegalArgumentException bad) {
      System.err.println("bench/run: " + bad.getMessage());
      System.exit(2);
      return;
    }
    EndToEnd benchmark = new EndToEnd(options, new Report(arguments[0], arguments[1]));
    switch (arguments[0]) {
      case "hash-join" -> benchmark.withAndWithoutSpilling();
      case "flink-tpch" -> benchmark.inTotal();
      case "tenfold" -> benchmark.tenfold();
      case "slow-disk" -> benchmark.compare(SLOW_DISK, List.of(NONE, LZ4, ZSTD, SPILLPACK));
      case "slow-link" -> benchmark.compare(SLOW_LINK, List.of(LZ4, ZSTD, SPILLPACK));
      default -> benchmark.compare(CACHED, List.of(LZ4, ZSTD, SPILLPACK));
    }
    benchmark.report.write();
  }

  private void compare(String setting, List<Codec> codecs) throws IOException {
    describe(setting);
    Plot plot = new Plot();
    for (Release release : options.engines()) {
      int memory = release.engine().tightMemoryMiB(options.scale());
      try (Contenders engine = new Contenders(release, TWO_EXECUTORS)) {
        startTable(engine.name());
        DefaultCategoryDataset bars = plot.bars(engine.name() + ": wall time, seconds");
        for (Workload workload : options.workloads()) {
          List<Trial> trials = trials(workload, codecs, memory);
          Rounds rounds = new Rounds(engine, trials, options);
          addRows(rounds, trials, workload.name());
          for (Trial trial : trials) {
            bars.addValue(
                rounds.median(trial, Measurement::seconds), trial.codec().label(), workload.name());
          }
        }
      }
    }
    plot.write(report.image("The median wall time of each workload under each codec"));
  }

  private void withAndWithoutSpilling() throws IOException {
    describe(
        "The engine runs in one JVM and generates the tables as it goes. Everything fits in the page cache.");
    EstimateTable estimates = new EstimateTable();
    for (Release release : options.engines()) {
      try (Contenders engine = new Contenders(release, List.of())) {
        startTable(engine.name());
        for (int memory :
            List.of(release.engine().tightMemoryMiB(options.scale()), AMPLE_MEMORY_MIB)) {
          for (Workload workload : options.workloads()) {
            List<Trial> pair = trials(workload, List.of(LZ4, SPILLPACK), memory);
            String label = workload.name() + " in " + memory + " MiB";
            Rounds rounds = new Rounds(engine, pair, options);
            addRows(rounds, pair, label);
            estimates.add(engine.name() + ", " + label, rounds, pair.get(0), pair.get(1));
          }
        }
      }
    }
    estimates.writeTo(report);
  }

  /** Each round runs every query, so that each of them warms the engine up for the others. */
  private void inTotal() throws IOException {
    describe(CACHED + " A round runs every query once, and its total is the sum of their times.");
    EstimateTable estimates = new EstimateTable();
    for (Release release : options.engines()) {
      int memory = release.engine().tightMemoryMiB(options.scale());
      List<List<Trial>> pairs =
          options.workloads().stream()
              .map(workload -> trials(workload, List.of(LZ4, SPILLPACK), memory))
              .toList();
      try (Contenders engine = new Contenders(release, TWO_EXECUTORS)) {
        startTable(engine.name());
        Rounds rounds = new Rounds(engine, pairs.stream().flatMap(List::stream).toList(), options);
        for (List<Trial> pair : pairs) {
          String label = pair.get(0).workload().name();
          addRows(rounds, pair, label);
          estimates.add(engine.name() + ", " + label, rounds, pair.get(0), pair.get(1));
        }
        addRows(rounds.addedUpByCodec(), pairs.get(0), "total");
      }
    }
    estimates.writeTo(report);
  }

  private void startTable(String engine) {
    report.table(
        2,
        List.of(
            engine,
            "codec",
            "shuffle MB",
            "spill MB",
            "CPU s",
            "wall s",
            "bytes / lz4",
            "CPU / lz4",
            "wall / lz4"));
  }

  private void addRows(Rounds rounds, List<Trial> trials, String label) {
    Trial lz4 = trials.stream().filter(trial -> trial.codec() == LZ4).findFirst().orElseThrow();
    for (Trial trial : trials) {
      report.row(
          List.of(
              trial.equals(trials.get(0)) ? label : "",
              trial.codec().label(),
              number(rounds.median(trial, run -> run.outcome().shuffleBytes()) / 1e6, 1),
              number(rounds.median(trial, run -> run.outcome().spillBytes()) / 1e6, 1),
              rounds.spread(trial, Measurement::cpuSeconds),
              rounds.spread(trial, Measurement::seconds),
              rounds.ratio(trial, lz4, run -> run.outcome().bytes()),
              rounds.ratio(trial, lz4, Measurement::cpuSeconds),
              rounds.ratio(trial, lz4, Measurement::seconds)));
    }
  }

  private List<Trial> trials(Workload workload, List<Codec> codecs, int memory) {
    return codecs.stream().map(codec -> trial(workload, codec, options.scale(), memory)).toList();
  }

  private static Trial trial(Workload workload, Codec codec, double scale, int memory) {
    int least = Workload.TPCH.contains(workload) ? LEAST_TPCH_MEMORY_MIB : 0;
    return new Trial(workload, codec, scale, Math.max(memory, least));
  }

  private void tenfold() throws IOException {
    describe(
        "The engine runs in one JVM and generates the tables as it goes. Its memory stays the same for ten times the data. Buffers are Spillpack's `peakBufferBytes`, which covers the largest task in Spark, and all spills in Flink.");
    report.table(
        3,
        List.of(
            "engine", "workload", "codec", "wall s", "at 10×", "growth", "buffers KiB", "at 10×"));
    for (Release release : options.engines()) {
      try (Contenders engine = new Contenders(release, List.of())) {
        for (Workload workload : options.workloads()) {
          addGrowth(engine, workload, release.engine().tightMemoryMiB(options.scale()));
        }
      }
    }
  }

  private void addGrowth(Contenders engine, Workload workload, int memory) throws IOException {
    // The small run comes first, since Flink's peak of buffers is that of the cluster's life.
    List<Trial> trials = new ArrayList<>();
    for (Codec codec : List.of(LZ4, SPILLPACK)) {
      trials.add(trial(workload, codec, options.scale(), memory));
      trials.add(trial(workload, codec, 10 * options.scale(), memory));
    }
    Rounds rounds = new Rounds(engine, trials, options);
    for (int index = 0; index < trials.size(); index += 2) {
      Trial small = trials.get(index);
      Trial large = trials.get(index + 1);
      report.row(
          List.of(
              engine.name(),
              workload.name(),
              small.codec().label(),
              rounds.spread(small, Measurement::seconds),
              rounds.spread(large, Measurement::seconds),
              rounds.ratio(large, small, Measurement::seconds),
              buffers(rounds, small),
              buffers(rounds, large)));
    }
  }

  private static String buffers(Rounds rounds, Trial trial) {
    return trial.codec() == SPILLPACK
        ? number(rounds.first(trial).outcome().codecMemoryBytes() / 1024.0, 0)
        : "";
  }

  private void describe(String setting) {
    report.paragraph(
        "%s The workloads run at `--scale %s` (TPC-H scale factor %s), %d times after %d to warm up."
            .formatted(
                setting,
                plain(options.scale()),
                plain(options.scale() / 40),
                options.rounds(),
                options.warmUps()));
  }

  private static String plain(double value) {
    return BigDecimal.valueOf(value).stripTrailingZeros().toPlainString();
  }
}
