package io.spillpack.benchmarks;

import static io.spillpack.benchmarks.Report.number;

import io.spillpack.benchmarks.ForkedRace.Figures;
import io.spillpack.benchmarks.ForkedRace.Fork;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The codec {@code auto} on each {@link AwkwardData} in each {@link Placement}. */
public final class AwkwardTables {
  private static final Path DATA = Path.of("bench", "target", "awkward");

  private AwkwardTables() {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
    Files.createDirectories(DATA);
    List<Path> recordings = new ArrayList<>();
    for (AwkwardData table : AwkwardData.values()) {
      List<byte[]> streams = table.streams();
      for (Placement placement : Placement.values()) {
        recordings.add(
            Recording.write(
                DATA.resolve(table.label() + "." + placement.label()), placement.of(streams)));
      }
    }
    List<Fork> forks = ForkedRace.run(recordings);

    Report report = new Report("awkward", "Awkward data");
    report.paragraph(
        "Sizes are a percentage of the uncompressed size, with stock zstd's in brackets. A CPU column divides Spillpack's time by that of the dearer stock codec, lz4 or zstd. "
            + ForkedRace.METHOD);
    report.table(
        1,
        List.of(
            "data", "Spark shuffle, %", "CPU", "Spark spill, %", "CPU", "Flink shuffle, %", "CPU"));
    int next = 0;
    for (AwkwardData table : AwkwardData.values()) {
      List<String> cells = new ArrayList<>(List.of(table.description));
      for (int count = 0; count < Placement.values().length; count++) {
        int index = next++;
        Figures figures = forks.get(0).figures().get(index);
        cells.add(
            "%s (%s)"
                .formatted(
                    number(100 * figures.bytes() / figures.rawBytes(), 1),
                    number(100 * figures.zstdBytes() / figures.rawBytes(), 1)));
        cells.add(Medians.withRange(forks, fork -> overTheDearer(fork.figures().get(index))));
      }
      report.row(cells);
    }
    report.write();
  }

  private static double overTheDearer(Figures figures) {
    return figures.cpu() / Math.max(figures.lz4Cpu(), figures.zstdCpu());
  }
}
