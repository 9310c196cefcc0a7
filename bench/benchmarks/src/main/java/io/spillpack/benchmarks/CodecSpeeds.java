package io.spillpack.benchmarks;

import static io.spillpack.benchmarks.Report.number;

import io.spillpack.cli.race.Contender;
import io.spillpack.cli.race.RoundTrip;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import org.jfree.data.category.DefaultCategoryDataset;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/**
 * Runs {@link CodecBenchmark} for every codec. The argument, if any, names a {@link ShuffleData}.
 */
public final class CodecSpeeds {
  private static final Path DATA = Path.of("bench", "target", "streams");
  private static final TimeValue ITERATION = TimeValue.milliseconds(150);
  private static final int ITERATIONS = 5;

  /** The JIT needs seconds for the row codec, and next to nothing for a call to native code. */
  private static final Set<String> SLOW_TO_WARM = Set.of("auto", "rows");

  /** The best of the iterations, and the heap allocated for one stream. */
  private record Measurement(double megabytesPerSecond, double allocatedBytes) {}

  private record Row(String codec, long storedBytes, Measurement write, Measurement read) {
    double cpu() {
      return 1 / write.megabytesPerSecond + 1 / read.megabytesPerSecond;
    }
  }

  private CodecSpeeds() {}

  public static void main(String[] arguments) throws IOException, RunnerException {
    ShuffleData table =
        arguments.length == 0
            ? ShuffleData.LINEITEM
            : ShuffleData.valueOf(arguments[0].toUpperCase(Locale.ROOT));
    List<byte[]> streams = table.streams(CodecBenchmark.STREAM_LENGTH, CodecBenchmark.STREAMS);
    CodecBenchmark.save(streams, DATA);
    RoundTrip roundTrip = new RoundTrip(streams);
    List<Row> rows = new ArrayList<>();
    for (Contender contender : CodecBenchmark.contenders()) {
      String codec = contender.name();
      System.err.println("measuring " + codec);
      rows.add(
          new Row(
              codec, roundTrip.write(contender), measure("write", codec), measure("read", codec)));
    }
    report(table, roundTrip.rawBytes(), rows);
  }

  private static Measurement measure(String method, String codec) throws RunnerException {
    RunResult result =
        new Runner(
                new OptionsBuilder()
                    .include(CodecBenchmark.class.getName() + "." + method)
                    .param("codec", codec)
                    .param("directory", DATA.toString())
                    .forks(1)
                    .warmupIterations(SLOW_TO_WARM.contains(codec) ? 25 : 3)
                    .warmupTime(ITERATION)
                    .measurementIterations(ITERATIONS)
                    .measurementTime(ITERATION)
                    .addProfiler(GCProfiler.class)
                    .shouldFailOnError(true)
                    .verbosity(VerboseMode.SILENT)
                    .build())
            .runSingle();
    double streamsPerSecond = result.getPrimaryResult().getStatistics().getMax();
    return new Measurement(
        streamsPerSecond * CodecBenchmark.STREAM_LENGTH / 1e6,
        Objects.requireNonNull(result.getSecondaryResults().get("gc.alloc.rate.norm")).getScore());
  }

  private static void report(ShuffleData table, long rawBytes, List<Row> rows) throws IOException {
    Report report = new Report("codecs", "Each codec");
    report.paragraph(
        "JMH on streams of 1 MB of "
            + table.label()
            + ", in memory and 8 KiB a call: one fork, and the best of "
            + ITERATIONS
            + " iterations. The stock codecs are set up as in Spark. CPU is writing plus reading."
            + " Allocation is on the heap, for one stream, and leaves out native memory.");
    report.table(
        1,
        List.of(
            "codec",
            "ratio",
            "bytes / stock zstd",
            "write, MB/s",
            "read, MB/s",
            "CPU / stock lz4",
            "bytes allocated, write",
            "bytes allocated, read"));
    Plot plot = new Plot();
    DefaultCategoryDataset ratios = plot.bars("ratio");
    DefaultCategoryDataset speeds = plot.bars("MB/s");
    for (Row row : rows) {
      double ratio = (double) rawBytes / row.storedBytes;
      report.row(
          List.of(
              row.codec,
              number(ratio, 2),
              number((double) row.storedBytes / rows.get(1).storedBytes, 2),
              number(row.write.megabytesPerSecond, 0),
              number(row.read.megabytesPerSecond, 0),
              number(row.cpu() / rows.get(0).cpu(), 2),
              number(row.write.allocatedBytes, 0),
              number(row.read.allocatedBytes, 0)));
      // A plain copy would dwarf the other bars.
      if (!row.codec.equals("none")) {
        ratios.addValue(ratio, table.label(), row.codec);
        speeds.addValue(row.write.megabytesPerSecond, "write", row.codec);
        speeds.addValue(row.read.megabytesPerSecond, "read", row.codec);
      }
    }
    plot.write(report.image("Ratio and speed of each codec"));
    report.write();
  }
}
