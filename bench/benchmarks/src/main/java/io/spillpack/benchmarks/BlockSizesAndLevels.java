package io.spillpack.benchmarks;

import io.spillpack.cli.race.Contender;
import io.spillpack.cli.race.Race.Result;
import io.spillpack.frame.Compression;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The codec {@code auto} under each value of {@code block-size} and {@code zstd.level}. */
public final class BlockSizesAndLevels {
  private static final List<Integer> BLOCK_KIBIBYTES = List.of(8, 16, 32, 64, 128, 256, 512, 1024);
  private static final List<Integer> LEVELS = List.of(-5, -1, 1, 2, 3, 6, 9);

  private BlockSizesAndLevels() {}

  public static void main(String[] arguments) throws IOException {
    List<Contender> contenders = new ArrayList<>();
    Compression auto = Compression.auto();
    BLOCK_KIBIBYTES.forEach(size -> contenders.add(Contender.of(auto.withBlockSize(size * 1024))));
    LEVELS.forEach(level -> contenders.add(Contender.of(auto.withZstdLevel(level))));

    Sweep.warmUp();
    Sweep bySize = new Sweep("block size, KiB");
    Sweep byLevel = new Sweep("zstd level");
    for (ShuffleData table : Sweep.TABLES) {
      List<Result> results = Sweep.race(table.label(), table.streams(4_000_000, 1), contenders);
      int index = 0;
      for (int size : BLOCK_KIBIBYTES) {
        bySize.add(table, Integer.toString(size), results, index++);
      }
      for (int level : LEVELS) {
        byLevel.add(table, Integer.toString(level), results, index++);
      }
    }

    Report report = new Report("tuning", "Block size and zstd level");
    report.paragraph(
        "The codec `auto` on one stream of 4 MB, with one setting changed at a time from blocks of "
            + auto.blockSize() / 1024
            + " KiB and level "
            + auto.zstdLevel()
            + ". Bytes are over stock zstd's, and CPU over stock lz4's. "
            + Sweep.METHOD);
    bySize.addTo(report);
    byLevel.addTo(report);
    report.write();
  }
}
