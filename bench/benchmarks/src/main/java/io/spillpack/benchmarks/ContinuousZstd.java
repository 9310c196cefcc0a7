package io.spillpack.benchmarks;

import static io.spillpack.benchmarks.Report.number;

import io.spillpack.cli.race.Contender;
import io.spillpack.cli.race.Race.Result;
import io.spillpack.frame.Compression;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jfree.data.category.DefaultCategoryDataset;

/** What independent blocks cost and save beside one zstd stream that remembers its past. */
public final class ContinuousZstd {
  /** The first is the measure of the others. */
  static final List<Variant> VARIANTS =
      List.of(
          new Variant("continuous, level 1", Contender.STOCK_ZSTD),
          blocks(32, 1),
          blocks(128, 1),
          blocks(1024, 1),
          new Variant("continuous, level 3", Contender.stockZstd("stock zstd 3", 3)),
          blocks(128, 3),
          new Variant("auto", Contender.of(Compression.auto())));

  record Variant(String label, Contender contender) {}

  private ContinuousZstd() {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
    Plot plot = new Plot();
    DefaultCategoryDataset bytes = plot.bars("bytes / continuous level 1");
    DefaultCategoryDataset cpu = plot.bars("CPU / continuous level 1");
    DefaultCategoryDataset memory = plot.bars("KiB for an open stream");

    Sweep.warmUp();
    List<Contender> contenders = VARIANTS.stream().map(Variant::contender).toList();
    for (ShuffleData table : Sweep.TABLES) {
      List<Result> all = Sweep.race(table.label(), table.streams(4_000_000, 1), contenders);
      List<Result> results = all.subList(all.size() - VARIANTS.size(), all.size());
      for (int index = 0; index < VARIANTS.size(); index++) {
        Result result = results.get(index);
        String label = VARIANTS.get(index).label();
        double size = (double) result.storedBytes() / results.get(0).storedBytes();
        bytes.addValue(size, table.label(), label);
        cpu.addValue(result.cpu() / results.get(0).cpu(), table.label(), label);
      }
    }
    for (int index = 0; index < VARIANTS.size(); index++) {
      String label = VARIANTS.get(index).label();
      System.err.println("measuring the memory of " + label);
      OpenStreams.Footprint footprint = OpenStreams.measureInNewJvm(index);
      memory.addValue(footprint.writer() / 1024, "writer", label);
      memory.addValue(footprint.reader() / 1024, "reader", label);
    }

    Report report = new Report("continuous", "Blocks against one continuous zstd stream");
    report.paragraph(
        "Stock zstd keeps one context and its history for each open stream. The codec `zstd`"
            + " compresses each block alone, with a borrowed context, and adds a checksum. Bytes"
            + " and CPU are over the first row's, on one stream of 4 MB. "
            + Sweep.METHOD
            + " Memory is the growth of the live heap and of the resident memory outside it, over "
            + OpenStreams.COUNT
            + " streams that are in the middle of lineitem.");
    List<String> headings = new ArrayList<>(List.of("stream"));
    Sweep.TABLES.forEach(table -> headings.add(table.label() + ", bytes"));
    Sweep.TABLES.forEach(table -> headings.add(table.label() + ", CPU"));
    headings.addAll(List.of("writer, KiB", "reader, KiB"));
    report.table(1, headings);
    for (int index = 0; index < VARIANTS.size(); index++) {
      List<String> cells = new ArrayList<>(List.of(VARIANTS.get(index).label()));
      cells.addAll(column(bytes, index, 2));
      cells.addAll(column(cpu, index, 2));
      cells.addAll(column(memory, index, 0));
      report.row(cells);
    }
    plot.write(report.image("Bytes, CPU and memory of blocks and of a continuous stream"));
    report.write();
  }

  private static List<String> column(DefaultCategoryDataset data, int column, int decimals) {
    List<String> cells = new ArrayList<>();
    for (int row = 0; row < data.getRowCount(); row++) {
      cells.add(number(data.getValue(row, column).doubleValue(), decimals));
    }
    return cells;
  }

  private static Variant blocks(int kibibytes, int level) {
    return new Variant(
        kibibytes + " KiB blocks, level " + level,
        Contender.of(Compression.of("zstd").withBlockSize(kibibytes * 1024).withZstdLevel(level)));
  }
}
