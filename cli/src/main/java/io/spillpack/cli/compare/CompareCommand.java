package io.spillpack.cli.compare;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import io.spillpack.cli.io.Output;
import io.spillpack.cli.io.Progress;
import io.spillpack.cli.io.StandardStreams;
import io.spillpack.cli.options.Converters;
import io.spillpack.cli.options.Tuning;
import io.spillpack.cli.race.Contender;
import io.spillpack.cli.race.Race;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Runs every codec over a user's own data. */
@Command(
    name = "compare",
    description = "Measures every codec on your data, beside the engine's own lz4 and zstd.")
public final class CompareCommand implements Callable<Integer> {
  /** Long enough for the CPU clock, even on a sample of a few bytes. */
  private static final double SECONDS_A_TURN = 0.05;

  /** Files are read whole up to this size together, or up to 16 times the limit. */
  private static final long LEAST_READING = 1L << 30;

  private static final long MOST_LIMIT = Long.MAX_VALUE / 16;

  private final StandardStreams streams;

  @Parameters(
      paramLabel = "PATH",
      arity = "1..*",
      description =
          "Files or directories: what sample.dir kept, or the shuffle and spill files of Spark"
              + " or Flink, written under lz4, zstd or Spillpack.")
  private List<String> paths = new ArrayList<>();

  @Option(names = "--json", description = "Print JSON.")
  private boolean json;

  @Option(
      names = "--limit",
      paramLabel = "SIZE",
      converter = Converters.Limit.class,
      defaultValue = "64m",
      description = "The most uncompressed data to measure. Default: ${DEFAULT-VALUE}.")
  private long limit;

  @Option(
      names = "--rounds",
      paramLabel = "N",
      converter = Converters.Count.class,
      defaultValue = "8",
      description =
          "Take the best speed of N rounds; 0 for sizes alone. Default: ${DEFAULT-VALUE}.")
  private int rounds;

  @Option(
      names = "--skip-damaged",
      description = "Leave out damaged files, such as those that a running job has not finished.")
  private boolean skipDamaged;

  @Mixin private Tuning tuning = new Tuning();

  public CompareCommand(StandardStreams streams) {
    this.streams = streams;
  }

  @Override
  public Integer call() throws IOException {
    Progress progress = new Progress(streams);
    Sample sample = new Sample(streams, skipDamaged, limit, tuning.blockSize());
    sample.read(paths, Math.max(LEAST_READING, Math.min(limit, MOST_LIMIT) * 16), progress);
    if (sample.pieces().isEmpty()) {
      throw new IOException(
          "found no Spillpack data, and no shuffle or spill file of Spark or Flink, in "
              + (paths.size() == 1 ? paths.get(0) : "these " + paths.size() + " paths")
              + "."
              + CompareReport.describeLeftOut(sample));
    }

    Map<String, Score> scores = new LinkedHashMap<>();
    for (Container container : Container.values()) {
      List<Piece> pieces =
          sample.pieces().stream().filter(piece -> piece.container == container).collect(toList());
      if (!pieces.isEmpty()) {
        Race race =
            new Race(
                pieces.stream().map(piece -> piece.bytes).collect(toList()),
                state -> progress.update(() -> state));
        List<Contender> contenders = container.contenders(tuning);
        List<Race.Result> results = race.run(contenders, rounds, SECONDS_A_TURN);
        for (int index = 0; index < results.size(); index++) {
          Race.Result result = results.get(index);
          scores
              .computeIfAbsent(result.name(), Score::new)
              .add(contenders.get(index), result, pieces);
        }
      }
    }

    // Stock Flink leaves these spills as they are, so their size needs no estimate.
    Double rawSpills = sample.rawBytesByPart.get(Part.FLINK_RAW_SPILLS);
    for (Contender stock : List.of(Contender.STOCK_LZ4, Contender.STOCK_ZSTD)) {
      requireNonNull(scores.get(stock.name()))
          .storedBytesByPart
          .computeIfPresent(Part.FLINK_RAW_SPILLS, (part, estimate) -> rawSpills);
    }

    CompareReport report = new CompareReport(sample, List.copyOf(scores.values()), rounds > 0);
    Output.standard(streams).write((json ? report.json() : report.text()).getBytes(UTF_8));
    return 0;
  }
}
