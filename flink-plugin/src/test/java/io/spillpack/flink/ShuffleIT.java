package io.spillpack.flink;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillpack.frame.internal.FrameHeader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The blocking and the hybrid shuffle. */
class ShuffleIT {
  static final String MODE = "execution.batch-shuffle-mode";
  static final Map<String, String> HYBRID = Map.of(MODE, "ALL_EXCHANGES_HYBRID_FULL");

  static final Map<String, String> HUGE_BUFFERS =
      Map.of(
          "taskmanager.memory.segment-size", "2m",
          "taskmanager.memory.managed.size", "8m",
          "taskmanager.memory.framework.off-heap.batch-shuffle.size", "32m",
          "taskmanager.network.sort-shuffle.min-buffers", "8");

  static final Map<String, String> ADAPTIVE =
      Map.of(
          "execution.batch.adaptive.auto-parallelism.enabled", "true",
          "execution.batch.adaptive.auto-parallelism.max-parallelism", "16",
          "execution.batch.adaptive.auto-parallelism.avg-data-volume-per-task", "4m",
          "table.optimizer.adaptive-broadcast-join.strategy", "auto",
          "parallelism.default", "-1");

  @Test
  void blockingShuffle() {
    Job job = Cluster.shared().job().stream(Programs::gather);

    assertThat(job.rows()).isEqualTo(Programs.texts());
    assertFramed(job);
  }

  /** There a consumer reads a range of subpartitions, and meets the opening event in each. */
  @Test
  void underTheAdaptiveScheduler() {
    List<String> expected = Tables.stockRows(Tables.SPILLING_JOIN);

    Job job = Cluster.shared().job().set(ADAPTIVE).sql(Tables.SPILLING_JOIN);

    assertThat(job.rows()).isEqualTo(expected);
    assertFramed(job);
  }

  @Test
  void hybridShuffle() {
    assertHybridShuffle(Cluster.sharedHybrid());
  }

  @Test
  @FullRunOnly
  void selectiveHybridShuffle() {
    try (Cluster cluster = Cluster.withPlugin(2, Map.of(MODE, "ALL_EXCHANGES_HYBRID_SELECTIVE"))) {
      assertHybridShuffle(cluster);
    }
  }

  @Test
  void broadcastOfBuffersThatShrinkAndBuffersThatDoNot() {
    assertBroadcastsMixedData(Cluster.shared());
  }

  @Test
  void aFullBufferOfNoiseHasItsChecksum() {
    Job job =
        Cluster.shared().job().stream(
            environment ->
                environment
                    .fromSequence(1, 4)
                    .map(row -> new Tables.Noise().eval(row, 10 * Pages.SIZE))
                    .rebalance()
                    .map(bytes -> bytes.length, Types.INT));

    assertThat(job.rows()).hasSize(4).containsOnly(Integer.toString(10 * Pages.SIZE));
    assertThat(job.added("shuffle.blocks.none")).isEqualTo(41);
    assertThat(job.added("shuffle.storedBytes") - job.added("shuffle.rawBytes"))
        .isBetween(41L, 41L * FrameHeader.MAX_LENGTH);
  }

  static Stream<String> flinksCodecs() {
    return Run.first(1, "LZ4", "LZO", "ZSTD");
  }

  /** Under the codec stock the consumer is still ours, as it is beside a stock TaskManager. */
  @ParameterizedTest
  @MethodSource("flinksCodecs")
  void flinksOwnBlocksAreReadToo(String flinksCodec) {
    try (Cluster cluster =
        Cluster.withPlugin(1, Map.of("taskmanager.network.compression.codec", flinksCodec))) {
      Job job = cluster.job().set("spillpack.shuffle.codec", "stock").stream(Programs::gather);

      assertThat(job.rows()).isEqualTo(Programs.texts());
      assertThat(job.shuffleMethods).containsExactly(Frames.FOREIGN);
      assertThat(job.added("shuffle.rawBytes")).isZero();
    }
  }

  @Test
  void aBufferLargerThanAFrameHoldsSeveral() {
    try (Cluster cluster = Cluster.withPlugin(1, HUGE_BUFFERS)) {
      Job job = cluster.job().stream(Programs::gather);
      assertThat(job.rows()).isEqualTo(Programs.texts());
      assertFramed(job);

      Job noise =
          cluster.job().stream(
              environment ->
                  environment
                      .fromSequence(1, 1)
                      .map(row -> new Tables.Noise().eval(row, 4_500_000))
                      .rebalance()
                      .map(ShuffleIT::digest, Types.STRING));
      assertThat(noise.rows()).containsExactly(digest(new Tables.Noise().eval(1L, 4_500_000)));
      assertThat(noise.added("shuffle.blocks.none")).isEqualTo(5);
    }
  }

  @Test
  void warnsOnceWhenFlinksShuffleCompressionIsOff() {
    try (Cluster cluster =
        Cluster.withPlugin(1, Map.of("taskmanager.network.compression.codec", "NONE"))) {
      Job job = cluster.job().stream(Programs::gather);

      assertThat(job.rows()).isEqualTo(Programs.texts());
      assertThat(job.log.linesWith("Flink's own shuffle compression is off"))
          .singleElement()
          .asString()
          .contains("WARNING", "taskmanager.network.compression.codec");
    }
  }

  private static void assertHybridShuffle(Cluster cluster) {
    List<String> expected = Tables.stockRows(Tables.SPILLING_JOIN);
    Job onDisk = cluster.job().stream(Programs::gather);
    assertThat(onDisk.rows()).isEqualTo(Programs.texts());
    assertFramed(onDisk);

    assertThat(cluster.job().set(ADAPTIVE).sql(Tables.SPILLING_JOIN).rows()).isEqualTo(expected);
    assertBroadcastsMixedData(cluster);
  }

  private static void assertBroadcastsMixedData(Cluster cluster) {
    Function<StreamExecutionEnvironment, DataStream<String>> program =
        environment ->
            environment
                .fromSequence(0, 39)
                .map(ShuffleIT::mixedRecord)
                .broadcast()
                .map(ShuffleIT::digest, Types.STRING)
                .setParallelism(2);
    List<String> expected = new ArrayList<>();
    for (long row = 0; row < 80; row++) {
      expected.add(digest(mixedRecord(row % 40)));
    }

    Job job = cluster.job().stream(program);

    assertThat(job.rowsInOrder()).isEqualTo(expected);
    assertThat(job.added("shuffle.blocks.none")).isPositive();
  }

  private static byte[] mixedRecord(long row) {
    return row % 2 == 0 ? new Tables.Noise().eval(row, 70_000) : new byte[50_000 + (int) row];
  }

  private static String digest(byte[] record) {
    return record.length + ":" + Arrays.hashCode(record);
  }

  private static void assertFramed(Job job) {
    if (Codec.current().equals("none")) {
      // Every buffer gains a header.
      assertThat(job.added("shuffle.storedBytes")).isGreaterThan(job.added("shuffle.rawBytes"));
    } else {
      assertThat(job.shuffleMethods).containsAnyElementsOf(Codec.methodsOf(Codec.current()));
      assertThat(job.added("shuffle.storedBytes")).isLessThan(job.added("shuffle.rawBytes") / 2);
    }
  }
}
