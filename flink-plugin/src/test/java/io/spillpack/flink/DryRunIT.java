package io.spillpack.flink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A dry run writes what stock Flink writes, and estimates what Spillpack would have. */
class DryRunIT {
  private static final Map<String, String> DRY_RUN = Map.of("spillpack.dry-run", "true");

  @Test
  void theSortShufflesFileIsStocksByteForByte() {
    assertThat(shuffleFiles(Cluster.shared()))
        .hasSize(1)
        .isEqualTo(shuffleFiles(Cluster.sharedStock()));
  }

  @Test
  void theHybridShufflesFileIsStocksByteForByte() {
    try (Cluster stock = Cluster.stock(2, ShuffleIT.HYBRID)) {
      assertThat(shuffleFiles(Cluster.sharedHybrid())).hasSize(1).isEqualTo(shuffleFiles(stock));
    }
  }

  @Test
  void itEstimatesWhatARealRunStores() {
    Job real = Cluster.shared().job().stream(Programs::sort);
    real.rows();

    Job dry = Cluster.shared().job().set(DRY_RUN).stream(Programs::sort);

    assertThat(dry.rows()).isEqualTo(Programs.texts());
    assertThat(dry.spillMethods).containsExactly(Frames.FOREIGN);
    long savable = 0;
    for (String kind : List.of("shuffle", "spill")) {
      long stock = dry.figure(kind + ".stockBytes");
      long estimate = dry.figure(kind + ".dryRunBytes");
      System.out.printf(
          "%s: estimated %d, and stored %d%n", kind, estimate, real.figure(kind + ".storedBytes"));
      assertThat(dry.figure(kind + ".storedBytes")).isEqualTo(stock);
      assertThat(estimate).isCloseTo(real.figure(kind + ".storedBytes"), withinPercentage(15));
      savable += stock - estimate;
    }
    assertThat(dry.figure("estimatedSavableBytes")).isEqualTo(savable);
    assertThat(dry.figures()).doesNotContainKey("spillpack.estimatedSavedBytes");
  }

  @Test
  void itEstimatesWhatFlinksZstdStores() {
    long truth;
    try (Cluster zstd = Cluster.stock(2, Map.of("taskmanager.network.compression.codec", "ZSTD"))) {
      truth = shuffleFiles(zstd).stream().mapToLong(ByteBuffer::remaining).sum();
    }

    Job dry = Cluster.shared().job().set(DRY_RUN).stream(Programs::sort);

    assertThat(dry.rows()).isEqualTo(Programs.texts());
    assertThat(dry.figure("shuffle.dryRunZstdBytes")).isCloseTo(truth, withinPercentage(15));
  }

  @Test
  void flinksOwnLz4TakesTheSpillsOfSqlAndNobodyComplains() {
    List<String> expected = Tables.stockRows(Tables.SPILLING_JOIN);

    Job job = Cluster.shared().job().set(DRY_RUN).sql(Tables.SPILLING_JOIN);

    assertThat(job.rows()).isEqualTo(expected);
    assertThat(job.spillMethods).containsExactly(Frames.FOREIGN);
    assertThat(job.figures())
        .containsKey("spillpack.shuffle.dryRunBytes")
        .doesNotContainKey("spillpack.spill.rawBytes");
    assertThat(job.log.linesWith("Spillpack, job")).isEmpty();
  }

  @Test
  void aCodecThatFailsDoesNotFailTheJob() {
    Job job =
        Cluster.shared()
            .job()
            .set(DRY_RUN)
            .set("spillpack.codec", FirstByteCodec.NAME)
            .set("spillpack.verify", "true")
            .stream(Programs::sort);

    assertThat(job.rows()).isEqualTo(Programs.texts());
    assertThat(job.figure("estimatedSavableBytes")).isZero();
    assertThat(job.log.linesWith("A codec failed on a sample")).isNotEmpty();
  }

  private static List<ByteBuffer> shuffleFiles(Cluster cluster) {
    Await.until("earlier jobs' files to go", () -> cluster.shuffleFiles().isEmpty());
    List<ByteBuffer> files = new ArrayList<>();
    Job job =
        cluster
            .job()
            .set(DRY_RUN)
            .beforeReading(
                () -> {
                  for (Path file : cluster.shuffleFiles()) {
                    files.add(ByteBuffer.wrap(Files.readAllBytes(file)));
                  }
                })
            .stream(Programs::sort);
    assertThat(job.rows()).isEqualTo(Programs.texts());
    return files;
  }
}
