package io.spillpack.flink;

import static java.util.function.Predicate.not;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.PrimitiveArrayTypeInfo;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.ChainingStrategy;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.transformations.PhysicalTransformation;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Damage to a shuffle file makes Flink run its producer again, and no other. The data is noise,
 * which no codec shrinks.
 */
class ShuffleDamageIT {
  private static final String OUR_ERROR = "Spillpack found damaged shuffle data";
  private static final int PRODUCERS = 4;
  private static final int RECORDS = 40;
  private static final int RECORD_LENGTH = 10_000;
  private static final int PAGE = 4096;

  /** How often a producer has run. */
  private static final AtomicInteger RUNS = new AtomicInteger();

  private static final AtomicInteger DAMAGED = new AtomicInteger();

  enum Damage {
    FLIPPED_BIT,
    ZEROED_FIRST_PAGE,
    CUT,
    LONGER_BUFFER,
    CUT_BETWEEN_BUFFERS,
    ZEROED_FILE,
    FLIPPED_COMPRESSED_FLAG,
    UNKNOWN_TYPE,
    FLIPPED_BIT_IN_THE_FIRST_BYTES,
    STOPPED_WITHOUT_DRAINING;

    void applyTo(Path file) throws IOException {
      int buffer = Frames.firstCompressedBuffer(file);
      long size = Files.size(file);
      switch (this) {
        case FLIPPED_BIT -> Frames.flipBit(file, buffer + 1000);
        case ZEROED_FIRST_PAGE -> Frames.zero(file, PAGE);
        case CUT -> Frames.cut(file, size / 2);
        case LONGER_BUFFER -> Frames.flipBit(file, buffer + Frames.BUFFER_LENGTH_OFFSET + 2);
        case CUT_BETWEEN_BUFFERS -> Frames.cut(file, buffer);
        case ZEROED_FILE -> Frames.zero(file, (int) size);
        case FLIPPED_COMPRESSED_FLAG ->
            Frames.flipBit(file, buffer + Frames.COMPRESSED_FLAG_OFFSET);
        case UNKNOWN_TYPE -> Frames.flipBit(file, buffer + 1);
        // Most files open with an event, and this is in the name of its class.
        case FLIPPED_BIT_IN_THE_FIRST_BYTES -> Frames.flipBit(file, 30);
        case STOPPED_WITHOUT_DRAINING ->
            Frames.flipBit(file, size - Frames.END_OF_PARTITION_LENGTH - 1);
      }
    }
  }

  static Stream<Damage> sortShuffle() {
    return Run.first(3, Damage.values());
  }

  @ParameterizedTest
  @MethodSource
  void sortShuffle(Damage damage) {
    assertRecovers(Cluster.shared(), damage);
  }

  static Stream<Damage> hybridShuffle() {
    return Run.FULL ? Stream.of(Damage.values()) : Stream.of(Damage.CUT, Damage.UNKNOWN_TYPE);
  }

  @ParameterizedTest
  @MethodSource
  void hybridShuffle(Damage damage) {
    assertRecovers(Cluster.sharedHybrid(), damage);
  }

  static Stream<Map<String, String>> otherTypes() {
    return Run.FLINK_1 || Run.FULL
        ? ShuffleTypesIT.otherTypes().stream().filter(not(ShuffleTypesIT.LEGACY_HYBRID::equals))
        : Stream.empty();
  }

  @ParameterizedTest(allowZeroInvocations = true)
  @MethodSource
  void otherTypes(Map<String, String> type) {
    // Under the selective shuffle a consumer that fails takes all its producers with it.
    boolean selective = type.containsValue("ALL_EXCHANGES_HYBRID_SELECTIVE");
    try (Cluster cluster = Cluster.withPlugin(2, type)) {
      for (Damage damage : damageForOtherTypes()) {
        if (selective) {
          assertThat(run(cluster, damage, 1).rows()).isEqualTo(expectedRows());
        } else {
          assertRecovers(cluster, damage);
        }
      }
    }
  }

  static List<Damage> legacyHybridShuffle() {
    return Run.FLINK_1 ? damageForOtherTypes() : List.of();
  }

  /**
   * Flink's own code has two races here. It may keep the file of a partition that is released while
   * it has a reader, so each job gets a new cluster. And it fails a producer whose consumer has
   * finished first, so there are spare restarts, and the producers' runs have no upper bound.
   */
  @ParameterizedTest(allowZeroInvocations = true)
  @MethodSource
  void legacyHybridShuffle(Damage damage) {
    try (Cluster cluster = Cluster.withPlugin(2, ShuffleTypesIT.LEGACY_HYBRID)) {
      Job job = run(cluster, damage, 10);

      assertThat(job.rows()).isEqualTo(expectedRows());
      assertThat(RUNS).hasValueGreaterThanOrEqualTo(PRODUCERS + DAMAGED.get());
      assertThat(job.log.linesWith(OUR_ERROR)).isNotEmpty();
    }
  }

  @Test
  @FullRunOnly
  void largeBuffers() {
    try (Cluster cluster = Cluster.withPlugin(2, ShuffleIT.HUGE_BUFFERS)) {
      assertRecovers(cluster, Damage.FLIPPED_BIT);
    }
  }

  @Test
  void withoutRestartsTheJobFailsWithTheCause() {
    assertThat(run(Cluster.shared(), Damage.FLIPPED_BIT_IN_THE_FIRST_BYTES, 0).failure())
        .contains(OUR_ERROR, "an event does not decode")
        .doesNotContain("Could not load event class");
  }

  @Test
  void whereFlinkWouldHangTheJobFailsWithTheCause() {
    Map<String, String> settings = new HashMap<>(ShuffleIT.HYBRID);
    settings.put(
        "jobmanager.partition.hybrid.partition-data-consume-constraint", "ALL_PRODUCERS_FINISHED");
    try (Cluster cluster = Cluster.withPlugin(2, settings)) {
      for (Damage damage : List.of(Damage.FLIPPED_BIT, Damage.CUT)) {
        assertThat(run(cluster, damage, 10).failure())
            .contains(OUR_ERROR, "under jobmanager.partition.hybrid", "ALL_PRODUCERS_FINISHED");
        assertThat(RUNS).hasValue(PRODUCERS);
      }
    }
  }

  private static List<Damage> damageForOtherTypes() {
    return Run.FULL ? List.of(Damage.values()) : List.of(Damage.CUT);
  }

  /** One file on each TaskManager is damaged, so that reads in place and over the network fail. */
  private static void assertRecovers(Cluster cluster, Damage damage) {
    Job job = run(cluster, damage, 2);

    assertThat(job.rows()).as("the rows after %s", damage).isEqualTo(expectedRows());
    assertThat(RUNS).as("the producers' runs after %s", damage).hasValue(PRODUCERS + DAMAGED.get());
    assertThat(job.log.linesWith(OUR_ERROR)).isNotEmpty();
  }

  private static Job run(Cluster cluster, Damage damage, int restarts) {
    Await.until("earlier jobs' shuffle files to go", () -> files(cluster).isEmpty());
    RUNS.set(0);
    DAMAGED.set(0);
    return cluster
        .job()
        .withRestarts(restarts)
        .beforeReading(
            () -> {
              Await.until(
                  "the producers' files",
                  () -> files(cluster).stream().filter(Frames::isComplete).count() == PRODUCERS);
              for (Path file : oneOfEachTaskManager(files(cluster))) {
                damage.applyTo(file);
                DAMAGED.incrementAndGet();
              }
            })
        .stream(ShuffleDamageIT::program);
  }

  private static DataStream<String> program(StreamExecutionEnvironment environment) {
    DataStream<byte[]> records =
        environment
            .fromSequence(1, PRODUCERS)
            .setParallelism(PRODUCERS)
            .transform(
                "producer", PrimitiveArrayTypeInfo.BYTE_PRIMITIVE_ARRAY_TYPE_INFO, new Producer())
            .setParallelism(PRODUCERS);
    // Flink 1.20 would put a second shuffle before it.
    ((PhysicalTransformation<?>) records.getTransformation())
        .setChainingStrategy(ChainingStrategy.ALWAYS);
    return records.global().map(ShuffleDamageIT::digest, Types.STRING).setParallelism(1);
  }

  private static List<Path> files(Cluster cluster) {
    List<Path> files = new ArrayList<>(cluster.shuffleFiles());
    files.addAll(cluster.files("flink-netty-shuffle-", ".channel"));
    return files;
  }

  private static Collection<Path> oneOfEachTaskManager(List<Path> files) {
    return files.stream()
        .collect(toMap(Path::getParent, file -> file, (first, second) -> first))
        .values();
  }

  private static byte[] record(long row) {
    return new Tables.Noise().eval(row, RECORD_LENGTH);
  }

  private static String digest(byte[] record) {
    return Integer.toString(Arrays.hashCode(record));
  }

  private static List<String> expectedRows() {
    return LongStream.range(0, RECORDS).mapToObj(row -> digest(record(row))).sorted().toList();
  }

  /** Ignores its input, of which a source gives a fast subtask more than its share. */
  private static final class Producer extends AbstractStreamOperator<byte[]>
      implements OneInputStreamOperator<Long, byte[]> {
    private static final long serialVersionUID = 1L;

    @Override
    public void processElement(StreamRecord<Long> unused) {}

    @Override
    public void finish() {
      RUNS.incrementAndGet();
      int first = getRuntimeContext().getTaskInfo().getIndexOfThisSubtask();
      for (long row = first; row < RECORDS; row += PRODUCERS) {
        output.collect(new StreamRecord<>(record(row)));
      }
    }
  }
}
