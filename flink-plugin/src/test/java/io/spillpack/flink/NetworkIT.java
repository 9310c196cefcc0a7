package io.spillpack.flink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.spillpack.flink.internal.FlinkSettings;
import io.spillpack.flink.internal.network.NetworkHook;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Streaming jobs between the TaskManagers of a MiniCluster. */
class NetworkIT {
  private static final String CODEC = "spillpack.network.codec";
  private static final String DEBLOAT = "taskmanager.network.memory.buffer-debloat.enabled";
  private static final long ROWS = 150_000;

  @TempDir Path directory;

  @Test
  void anUnalignedCheckpointIsRestoredOnStockAtAnotherParallelism() throws Exception {
    try (Cluster cluster = Cluster.withPlugin(2, Map.of(CODEC, "auto"));
        StreamingJob job = new StreamingJob(ROWS, directory).set(CODEC, "lz4")) {
      Log log = new Log();
      Path checkpoint = checkpointOf(job, cluster, true);

      assertRestored(checkpoint, Cluster.sharedStock(), 1);
      Map<String, Long> totals = cluster.totals();
      assertThat(totals.get("network.sentBytes")).isLessThan(totals.get("network.rawBytes") / 2);
      assertThat(totals).containsEntry("network.checkedConnections", 4L);
      assertThat(totals).containsEntry("network.fallbacks", 0L);
      for (String name : List.of("blocks.rows", "blocks.stream", "encodeCpuMs", "nativeBytes")) {
        assertThat(totals.get("network." + name)).as(name).isPositive();
      }
      assertThat(log.linesWith("Ignoring " + CODEC + ", which only the cluster")).isNotEmpty();
    }
  }

  @FullRunOnly
  @ParameterizedTest
  @CsvSource({"zstd, stock, false", "lz4, stock, true", "stock, auto, true"})
  void checkpointsGoBothWaysWithDebloating(String before, String after, boolean isUnaligned)
      throws Exception {
    try (Cluster first = Cluster.withPlugin(2, Map.of(CODEC, before, DEBLOAT, "true"));
        Cluster second = Cluster.withPlugin(3, Map.of(CODEC, after, DEBLOAT, "true"));
        StreamingJob job = new StreamingJob(ROWS, directory)) {
      assertRestored(checkpointOf(job, first, isUnaligned), second, 3);
    }
  }

  private static Path checkpointOf(StreamingJob job, Cluster cluster, boolean isUnaligned)
      throws Exception {
    job.set("execution.checkpointing.unaligned.enabled", Boolean.toString(isUnaligned));
    job.submitTo(cluster.restAddress()).awaitCheckpoint();
    Path checkpoint = job.cancel();
    assertThat(new Rest(cluster.restAddress()).inFlightBytes(job.id()) > 0).isEqualTo(isUnaligned);
    return checkpoint;
  }

  private void assertRestored(Path checkpoint, Cluster cluster, int parallelism) throws Exception {
    try (StreamingJob job = new StreamingJob(ROWS, directory).restoring(checkpoint, parallelism)) {
      job.hurry().submitTo(cluster.restAddress()).assertRightAnswer();
      assertThat(
              new Rest(cluster.restAddress())
                  .get("/jobs/" + job.id() + "/checkpoints")
                  .at("/counts/restored")
                  .asInt())
          .isOne();
    }
  }

  @FullRunOnly
  @Test
  void aDryRunSendsWhatStockSendsAndEstimatesTheRest() throws Exception {
    Map<String, Long> real = totalsOfAJobUnder(Map.of(CODEC, "auto"));
    Map<String, Long> dry = totalsOfAJobUnder(Map.of("spillpack.dry-run", "true"));

    assertThat(dry).containsEntry("network.sentBytes", dry.get("network.rawBytes"));
    assertThat(dry).containsEntry("network.checkedConnections", 0L);
    assertThat(dry.get("network.dryRunCpuMs")).isPositive();
    assertThat(dry.get("network.dryRunBytes"))
        .isCloseTo(real.get("network.sentBytes"), withinPercentage(25));
  }

  @FullRunOnly
  @Test
  void theNetworkIsStockByDefaultAndWhenSpillpackIsNotEnabled() throws Exception {
    assertThat(totalsOfAJobUnder(Map.of())).doesNotContainKey("network.rawBytes");
    assertThat(totalsOfAJobUnder(Map.of(CODEC, "auto", "spillpack.enabled", "false")))
        .doesNotContainKey("network.rawBytes");
  }

  private Map<String, Long> totalsOfAJobUnder(Map<String, String> settings) throws Exception {
    try (Cluster cluster = Cluster.withPlugin(2, settings);
        StreamingJob job = new StreamingJob(ROWS, directory)) {
      job.hurry().submitTo(cluster.restAddress()).assertRightAnswer();
      return cluster.totals();
    }
  }

  /** The hash shuffle sends regions of files, and the sort shuffle buffers in several pieces. */
  @FullRunOnly
  @ParameterizedTest
  @CsvSource({
    "taskmanager.network.sort-shuffle.min-parallelism, 1",
    "taskmanager.network.sort-shuffle.min-parallelism, 1000",
    "execution.batch-shuffle-mode, ALL_EXCHANGES_HYBRID_FULL",
    "taskmanager.memory.segment-size, 128kb"
  })
  void batchJobsShareTheConnections(String key, String value) throws Exception {
    Map<String, String> settings =
        Map.of(CODEC, "auto", key, value, "taskmanager.memory.managed.size", "16m");
    try (Cluster cluster = Cluster.withPlugin(2, settings);
        StreamingJob job = new StreamingJob(ROWS, directory).set(key, value)) {
      job.set("execution.runtime-mode", "batch").set("execution.buffer-timeout.enabled", "false");
      job.submitTo(cluster.restAddress());
      Await.until("a connection", () -> cluster.totals().get("network.checkedConnections") > 0);
      job.hurry().assertRightAnswer();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "spillpack.network.codec, ' ZSTD', compresses the network between TaskManagers with zstd",
    "spillpack.codec, zstd, 'stays as it is. To compress streaming jobs, set'",
    "spillpack.dry-run, true, estimates the network between TaskManagers under auto"
  })
  void theCheckSaysWhatTheSettingsDo(String key, String value, String finding) {
    assertThat(NetworkHook.check(FlinkSettings.parse(Map.of(key, value)))).contains(finding);
  }

  @Test
  void aCodecThatTheNetworkDoesNotHaveIsRefused() {
    assertThatThrownBy(() -> FlinkSettings.parse(Map.of(CODEC, "snappy")))
        .hasMessageContainingAll(CODEC, "snappy", "stock", "auto", "zstd", "lz4");
  }
}
