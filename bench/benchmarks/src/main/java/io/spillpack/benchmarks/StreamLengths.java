package io.spillpack.benchmarks;

import io.spillpack.cli.race.Contender;
import io.spillpack.cli.race.Race.Result;
import io.spillpack.frame.Compression;
import io.spillpack.internal.Sizes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** The codec {@code auto} on streams as short as thousands of partitions make them. */
public final class StreamLengths {
  private static final int[] LENGTHS = {
    100, 300, 1_000, 3_000, 10_000, 30_000, 100_000, 300_000, 1_000_000
  };
  private static final int BYTES_A_POINT = 3_000_000;
  private static final int MOST_STREAMS = 1000;

  private StreamLengths() {}

  public static void main(String[] arguments) throws IOException {
    Sweep.warmUp();
    Sweep sweep = new Sweep("stream length");
    List<String> excesses = new ArrayList<>();
    for (ShuffleData table : Sweep.TABLES) {
      for (int length : LENGTHS) {
        List<byte[]> streams =
            table.streams(length, Math.min(MOST_STREAMS, BYTES_A_POINT / length));
        String point = table.label() + " at " + Sizes.format(length);
        List<Result> results =
            Sweep.race(point, streams, List.of(Contender.of(Compression.auto())));
        sweep.add(table, Sizes.format(length), results, 0);
        if (table != ShuffleData.TEXT
            && results.get(2).storedBytes() >= results.get(1).storedBytes()) {
          excesses.add(point);
        }
      }
    }

    Report report = new Report("streams", "Short streams");
    report.paragraph(
        "A map task writes one stream for each partition, so 16 MB of output is 80 KB a stream at"
            + " 200 partitions and 1 KB at 16,000. Each stream here holds whole records, of at"
            + " least the length shown. The codec is `auto`; bytes are over stock zstd's, and CPU"
            + " over stock lz4's. "
            + Sweep.METHOD);
    sweep.addTo(report);
    report.paragraph(
        excesses.isEmpty()
            ? "At every stream length, the three tables of rows came out smaller than under stock zstd."
            : "These came out no smaller than under stock zstd: "
                + String.join(", ", excesses)
                + ".");
    report.write();
  }
}
