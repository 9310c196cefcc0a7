package io.spillpack.benchmarks;

import static io.spillpack.benchmarks.Report.number;

import io.spillpack.cli.race.Contender;
import io.spillpack.cli.race.Race;
import io.spillpack.cli.race.Race.Result;
import io.spillpack.frame.Compression;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jfree.data.category.DefaultCategoryDataset;

/** Bytes over stock zstd's and CPU over stock lz4's, for several tables along one axis. */
final class Sweep {
  static final List<ShuffleData> TABLES =
      List.of(ShuffleData.LINEITEM, ShuffleData.EVENTS, ShuffleData.SUMS, ShuffleData.TEXT);

  static final String METHOD =
      "CPU is one thread's, to write and read back in memory, 8 KiB a call: the best of 4 rounds"
          + " in which the codecs take turns.";

  private static final int ROUNDS = 4;
  private static final double SECONDS = 0.025;

  private final String axis;
  private final Plot plot = new Plot();
  private final DefaultCategoryDataset bytes;
  private final DefaultCategoryDataset cpu;

  Sweep(String axis) {
    this.axis = axis;
    this.bytes = plot.ratioLines("bytes / stock zstd", axis);
    this.cpu = plot.ratioLines("CPU / stock lz4", axis);
  }

  /** Lets the JIT compile the row codec for every kind of data, which takes it some seconds. */
  static void warmUp() throws IOException {
    List<byte[]> streams = new ArrayList<>();
    for (ShuffleData table : TABLES) {
      streams.addAll(table.streams(500_000, 1));
      streams.addAll(table.streams(2_000, 100));
    }
    new Race(streams, unused -> {}).run(List.of(Contender.of(Compression.auto())), 1, 3);
  }

  /** Returns the results of stock lz4, of stock zstd, and then of the given codecs. */
  static List<Result> race(String what, List<byte[]> streams, List<Contender> ours)
      throws IOException {
    System.err.println("measuring " + what);
    List<Contender> contenders =
        new ArrayList<>(List.of(Contender.STOCK_LZ4, Contender.STOCK_ZSTD));
    contenders.addAll(ours);
    return new Race(streams, unused -> {}).run(contenders, ROUNDS, SECONDS);
  }

  /** Records the result at {@code index} among our codecs in what {@link #race} returned. */
  void add(ShuffleData table, String point, List<Result> results, int index) {
    Result ours = results.get(2 + index);
    bytes.addValue(
        (double) ours.storedBytes() / results.get(1).storedBytes(), table.label(), point);
    cpu.addValue(ours.cpu() / results.get(0).cpu(), table.label(), point);
  }

  void addTo(Report report) throws IOException {
    List<String> headings = new ArrayList<>(List.of(axis));
    TABLES.forEach(table -> headings.add(table.label() + ", bytes"));
    TABLES.forEach(table -> headings.add(table.label() + ", CPU"));
    report.table(1, headings);
    for (int point = 0; point < bytes.getColumnCount(); point++) {
      List<String> cells = new ArrayList<>(List.of(bytes.getColumnKey(point).toString()));
      for (DefaultCategoryDataset figure : List.of(bytes, cpu)) {
        for (int table = 0; table < TABLES.size(); table++) {
          cells.add(number(figure.getValue(table, point).doubleValue(), 2));
        }
      }
      report.row(cells);
    }
    plot.write(report.image("Bytes and CPU by " + axis));
  }
}
