package io.spillpack.flink;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every type of shuffle gives every buffer a checksum, even one that the frame makes longer. */
class ShuffleTypesIT {
  private static final String NETWORK = "taskmanager.network.";
  private static final int RECORDS = 24;

  static final Map<String, String> LEGACY_HYBRID =
      Map.of(
          ShuffleIT.MODE,
          "ALL_EXCHANGES_HYBRID_FULL",
          NETWORK + "hybrid-shuffle.enable-new-mode",
          "false");

  @Test
  void sortShuffle() {
    assertEveryBufferIsFramed(Cluster.shared());
  }

  @Test
  void hybridShuffle() {
    assertEveryBufferIsFramed(Cluster.sharedHybrid());
  }

  /** Flink 2 has dropped the hash shuffle and the legacy hybrid shuffle. */
  static List<Map<String, String>> otherTypes() {
    List<Map<String, String>> types = new ArrayList<>();
    types.add(Map.of(ShuffleIT.MODE, "ALL_EXCHANGES_HYBRID_SELECTIVE"));
    if (Run.FLINK_1) {
      for (String type : List.of("file", "mmap")) {
        types.add(
            Map.of(
                NETWORK + "sort-shuffle.min-parallelism",
                "10000",
                NETWORK + "blocking-shuffle.type",
                type));
      }
      types.add(LEGACY_HYBRID);
    }
    return types;
  }

  @ParameterizedTest
  @MethodSource
  void otherTypes(Map<String, String> type) {
    try (Cluster cluster = Cluster.withPlugin(2, type)) {
      assertEveryBufferIsFramed(cluster);
    }
  }

  @Test
  void aBufferThatFailsVerificationGoesOutUnderZstd() {
    Job job =
        Cluster.shared()
            .job()
            .set("spillpack.shuffle.codec", FirstByteCodec.NAME)
            .set("spillpack.verify", "true")
            .stream(Programs::gather);

    assertThat(job.rows()).isEqualTo(Programs.texts());
    assertThat(job.shuffleMethods).containsExactly("zstd");
    assertThat(job.added("shuffle.uncheckedBuffers")).isZero();
    assertThat(job.log.linesWith("A codec failed on a shuffle buffer"))
        .hasSizeBetween(1, 2)
        .allSatisfy(line -> assertThat(line).contains("verification failed"));
  }

  /** With many subpartitions Flink sorts the records, where with few it gives each a buffer. */
  private static void assertEveryBufferIsFramed(Cluster cluster) {
    assertFramed(cluster.job(), DataStream::rebalance, 1);
    assertFramed(cluster.job(), DataStream::broadcast, 2);
    assertFramed(
        cluster
            .job()
            .set(ShuffleIT.ADAPTIVE)
            .set("execution.batch.adaptive.auto-parallelism.max-parallelism", "600"),
        DataStream::rebalance,
        -1);
  }

  /**
   * Some records fill several buffers, and under the codec none every frame is longer than its
   * buffer.
   */
  private static void assertFramed(
      Job job, UnaryOperator<DataStream<byte[]>> exchange, int consumers) {
    List<String> expected = new ArrayList<>();
    for (long row = 0; row < (long) RECORDS * Math.max(consumers, 1); row++) {
      expected.add(digest(record(row % RECORDS)));
    }

    job.set("spillpack.shuffle.codec", "none").stream(
        environment ->
            exchange
                .apply(
                    environment
                        .fromSequence(0, RECORDS - 1)
                        .setParallelism(2)
                        .map(ShuffleTypesIT::record)
                        .setParallelism(2))
                .map(ShuffleTypesIT::digest, Types.STRING)
                .setParallelism(consumers));

    assertThat(job.rows()).isEqualTo(expected.stream().sorted().toList());
    assertThat(job.added("shuffle.storedBytes")).isGreaterThan(job.added("shuffle.rawBytes"));
    assertThat(job.added("shuffle.uncheckedBuffers")).isZero();
  }

  private static String digest(byte[] record) {
    return record.length + ":" + Arrays.hashCode(record);
  }

  private static byte[] record(long row) {
    return new Tables.Noise().eval(row, row % 8 == 0 ? 70_000 : 100);
  }
}
