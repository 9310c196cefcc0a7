package io.spillpack.spark.internal.dryrun;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.github.luben.zstd.Zstd;
import io.spillpack.frame.Compression;
import io.spillpack.frame.internal.BlockObserver;
import io.spillpack.stream.SpillpackOutputStream;
import io.spillpack.stream.internal.SizeEstimator;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import net.jpountz.lz4.LZ4BlockOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The dry run under a budget that other tasks have all but used up. */
class TaskSampleTest {
  private static final int ROWS_PER_WRITE = 100;

  /** Room for two blocks, since a task's second block may fill three quarters of the budget. */
  private static final int TWO_BLOCKS = 3 * SampleBudget.FAIR_SAMPLE;

  private static final SizeEstimator.Codec ZSTD =
      (source, offset, length) ->
          Zstd.compress(Arrays.copyOfRange(source, offset, offset + length), 1).length;

  private final Random random = new Random(1);

  @ParameterizedTest
  @CsvSource({
    "short streams, 128, 4, 0, 0",
    "streams of several blocks, 128, 80, 0, 0",
    "a hot key, 128, 10, 30, 0",
    "a key that turns hot late, 128, 40, 60, 20",
    "large blocks, 1024, 80, 0, 0"
  })
  void twoBlocksSpeakForAllStreams(
      String name, int blockKibibytes, int rounds, int hotWritesPerRound, int hotFrom)
      throws IOException {
    Compression compression = Compression.auto().withBlockSize(blockKibibytes << 10);
    SampleBudget budget = new SampleBudget(TWO_BLOCKS);
    TaskSample sample = new TaskSample(compression, ZSTD, budget);
    List<Partition> partitions = partitions(20, sample, compression);

    for (int round = 0; round < rounds; round++) {
      for (Partition partition : partitions) {
        partition.write(rows(1 << 20));
      }
      for (int write = 0; round >= hotFrom && write < hotWritesPerRound; write++) {
        partitions.get(7).write(rows(2));
      }
      assertThat(budget.used()).isBetween(1L, 2L * SampleBudget.FAIR_SAMPLE);
    }
    for (Partition partition : partitions) {
      partition.close();
    }

    assertThat(budget.used()).isZero();
    assertThat(sample.stockBytes())
        .isEqualTo(partitions.stream().mapToLong(each -> each.stockFile.size()).sum());
    long truth = partitions.stream().mapToLong(each -> each.ourFile.size()).sum();
    assertThat(sample.estimate().spillpackBytes()).as(name).isCloseTo(truth, withinPercentage(5));
  }

  @Test
  void streamsThatAreFilledInTurnAreFollowedInTurn() throws IOException {
    TaskSample sample = new TaskSample(Compression.auto(), ZSTD, new SampleBudget(TWO_BLOCKS));
    List<Partition> partitions = partitions(20, sample, Compression.auto());
    for (int index = 0; index < partitions.size(); index++) {
      for (int write = 0; write < 30; write++) {
        partitions.get(index).write(rows(index < 10 ? 2 : 1 << 20));
      }
    }
    for (Partition partition : partitions) {
      partition.close();
    }
    long truth = partitions.stream().mapToLong(each -> each.ourFile.size()).sum();
    assertThat(sample.estimate().spillpackBytes()).isCloseTo(truth, withinPercentage(5));
  }

  @Test
  void streamsThatAreNeverClosedHoldNothingAfterTheirTask() throws IOException {
    SampleBudget budget = new SampleBudget(TWO_BLOCKS);
    TaskSample sample = new TaskSample(Compression.auto(), ZSTD, budget);
    Partition partition = new Partition(sample, Compression.auto());
    partition.write(rows(100));
    assertThat(budget.used()).isPositive();

    sample.end();
    partition.write(rows(100));
    assertThat(budget.used()).isZero();
  }

  @Test
  void withNoMemoryNoSavingIsClaimed() throws IOException {
    assertClaimsNoSaving(new TaskSample(Compression.auto(), ZSTD, new SampleBudget(0)));
  }

  @Test
  void anEncoderThatFailsFailsNoWrite() throws IOException {
    BlockObserver failing =
        (source, offset, length) -> {
          throw new OutOfMemoryError("on purpose");
        };
    SampleBudget budget = new SampleBudget(TWO_BLOCKS);
    assertClaimsNoSaving(new TaskSample(failing.watch(Compression.auto()), ZSTD, budget));
    assertThat(budget.used()).isZero();
  }

  private void assertClaimsNoSaving(TaskSample sample) throws IOException {
    Partition partition = new Partition(sample, Compression.auto());
    for (int write = 0; write < 100; write++) {
      partition.write(rows(100));
    }
    partition.close();
    assertThat(sample.estimate().zstdBytes()).isEqualTo(partition.stockFile.size());
    assertThat(sample.estimate().spillpackBytes()).isEqualTo(partition.stockFile.size());
  }

  private static List<Partition> partitions(int count, TaskSample sample, Compression compression) {
    List<Partition> partitions = new ArrayList<>();
    while (partitions.size() < count) {
      partitions.add(new Partition(sample, compression));
    }
    return partitions;
  }

  /** Returns rows of three numbers below a bound, as Spark's shuffle frames them. */
  private byte[] rows(int bound) {
    ByteBuffer rows = ByteBuffer.allocate(ROWS_PER_WRITE * 36).order(LITTLE_ENDIAN);
    while (rows.hasRemaining()) {
      rows.putInt(Integer.reverseBytes(32)).putLong(0);
      random.ints(3, 0, bound).forEach(rows::putLong);
    }
    return rows.array();
  }

  /** A stream of a dry run on lz4, and what Spillpack really makes of the same bytes. */
  private static final class Partition {
    final ByteArrayOutputStream stockFile = new ByteArrayOutputStream();
    final ByteArrayOutputStream ourFile = new ByteArrayOutputStream();
    private final OutputStream stock = new LZ4BlockOutputStream(stockFile, 32 << 10);
    private final OutputStream ours;
    private final TaskSample.Stream sampled;

    Partition(TaskSample sample, Compression compression) {
      ours = new SpillpackOutputStream(ourFile, compression);
      sampled = sample.open(stockFile::size);
    }

    void write(byte[] rows) throws IOException {
      stock.write(rows);
      ours.write(rows);
      sampled.write(rows, 0, rows.length);
    }

    void close() throws IOException {
      stock.close();
      ours.close();
      sampled.close();
    }
  }
}
