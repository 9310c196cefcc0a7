package io.spillpack.benchmarks;

import static io.spillpack.benchmarks.Report.number;

import io.spillpack.benchmarks.ForkedRace.Figures;
import io.spillpack.benchmarks.ForkedRace.Fork;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.jfree.data.category.DefaultCategoryDataset;

/** The codec {@code auto} on the {@link Recording}s that the arguments name. */
public final class RecordedTables {
  private RecordedTables() {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
    if (arguments.length == 0) {
      System.err.println("Name one or more files of streams, each after its big-endian length.");
      System.exit(2);
    }
    List<Path> recordings = Arrays.stream(arguments).map(Path::of).toList();
    List<Fork> forks = ForkedRace.run(recordings);

    Report report = new Report("tables", "Real tables");
    report.paragraph(ForkedRace.METHOD);
    report.table(
        1,
        List.of(
            "recording",
            "ratio",
            "bytes / stock lz4",
            "bytes / stock zstd",
            "CPU / stock lz4",
            "CPU / stock zstd"));
    Plot plot = new Plot();
    DefaultCategoryDataset sizes = plot.bars("bytes / stock lz4");
    DefaultCategoryDataset times = plot.bars("CPU / stock lz4");
    for (int index = 0; index < recordings.size(); index++) {
      String name = recordings.get(index).getFileName().toString().replaceFirst("\\.\\w+$", "");
      addRow(report, name, forks, index, index + 1);
      Figures figures = forks.get(0).figures().get(index);
      sizes.addValue(figures.zstdBytes() / figures.lz4Bytes(), "stock zstd", name);
      sizes.addValue(figures.bytes() / figures.lz4Bytes(), "Spillpack", name);
      times.addValue(
          median(forks, index, each -> each.zstdCpu() / each.lz4Cpu()), "stock zstd", name);
      times.addValue(median(forks, index, each -> each.cpu() / each.lz4Cpu()), "Spillpack", name);
    }
    addRow(report, "**geometric mean**", forks, 0, recordings.size());
    plot.write(report.image("Bytes and CPU on each recording, over stock lz4's"));
    report.paragraph(
        "With the JIT's threads counted, a new JVM's first 1,000 MB took %s times stock lz4's CPU, and its third 1,000 MB took %s."
            .formatted(Medians.withRange(forks, Fork::cold), Medians.withRange(forks, Fork::warm)));
    report.write();
  }

  /** Adds the geometric means over a range of the recordings. */
  private static void addRow(Report report, String name, List<Fork> forks, int from, int to) {
    List<Figures> first = forks.get(0).figures().subList(from, to);
    report.row(
        List.of(
            name,
            number(mean(first, each -> each.rawBytes() / each.bytes()), 1),
            number(mean(first, each -> each.bytes() / each.lz4Bytes()), 2),
            number(mean(first, each -> each.bytes() / each.zstdBytes()), 2),
            Medians.withRange(
                forks,
                fork -> mean(fork.figures().subList(from, to), each -> each.cpu() / each.lz4Cpu())),
            Medians.withRange(
                forks,
                fork ->
                    mean(fork.figures().subList(from, to), each -> each.cpu() / each.zstdCpu()))));
  }

  private static double mean(List<Figures> figures, ToDoubleFunction<Figures> ratio) {
    return Math.exp(figures.stream().mapToDouble(ratio).map(Math::log).average().orElseThrow());
  }

  private static double median(List<Fork> forks, int index, ToDoubleFunction<Figures> ratio) {
    return Medians.of(forks, fork -> ratio.applyAsDouble(fork.figures().get(index)));
  }
}
