package io.spillpack.codec.internal.rows;

import static io.spillpack.codec.internal.rows.RowBlocks.CODEC;
import static io.spillpack.codec.internal.rows.RowBlocks.ZSTD;
import static io.spillpack.codec.internal.rows.RowBlocks.check;
import static io.spillpack.codec.internal.rows.RowBlocks.checkTaken;
import static io.spillpack.codec.internal.rows.RowBlocks.column;
import static io.spillpack.codec.internal.rows.RowBlocks.compress;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillpack.codec.internal.rows.report.BlockReport;
import io.spillpack.codec.internal.rows.report.ColumnReport;
import io.spillpack.frame.Compression;
import io.spillpack.testing.Resources;
import io.spillpack.testing.Streams;
import io.spillpack.testing.TestData;
import io.spillpack.testing.rows.Field;
import io.spillpack.testing.rows.Framing;
import io.spillpack.testing.rows.Numbers;
import io.spillpack.testing.rows.Seeds;
import io.spillpack.testing.rows.Specimen;
import io.spillpack.testing.rows.SqlType;
import io.spillpack.testing.rows.Strings;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Generated rows through the row codec. Every block must come back. Layouts and encodings are
 * chosen from samples, so where the data is drawn at random the intended choice is demanded of most
 * seeds.
 */
class RowCodecTest {
  @Test
  void everyLayoutAndEveryVariantOfAnEncodingHasASpecimen() {
    assertThat(Specimen.all().stream().flatMap(specimen -> specimen.features().stream()))
        .hasSameElementsAs(RowBlocks.allFeatures());
  }

  @ParameterizedTest
  @MethodSource("io.spillpack.testing.rows.Specimen#all")
  void aSpecimenIsStoredAsIntended(Specimen specimen) {
    AtomicInteger intended = new AtomicInteger();
    int seeds =
        Seeds.check(
            10,
            random -> {
              BlockReport report = checkTaken(specimen.maker().apply(random));
              if (RowBlocks.featuresOf(report).containsAll(specimen.features())) {
                intended.incrementAndGet();
              }
            });
    assertThat(intended.get())
        .as("seeds that gave %s", specimen.features())
        .isGreaterThanOrEqualTo(seeds / 2);
  }

  @ParameterizedTest
  @EnumSource
  void everyTypeIsFoundInEveryLayout(Framing framing) {
    AtomicInteger found = new AtomicInteger();
    int seeds =
        Seeds.check(
            2,
            random -> {
              for (SqlType type : SqlType.values()) {
                List<Field> fields = new ArrayList<>(TestData.sales(random));
                fields.add(type.field(random, 1));
                fields.add(type.field(random, 1).orNull(0.3, random));
                check(framing.records(fields, 50))
                    .filter(report -> report.layout().equals(framing.layout()))
                    .filter(report -> report.records() == 50)
                    .ifPresent(unused -> found.incrementAndGet());
              }
            });
    assertThat(found.get()).isGreaterThanOrEqualTo(seeds * SqlType.values().length * 95 / 100);
  }

  @ParameterizedTest
  @EnumSource
  void anEverydayTableBeatsZstdByAThird(Framing framing) {
    Seeds.check(
        2,
        random -> {
          byte[] block = framing.bytes(TestData.sales(random), 64 * 1024);
          checkTaken(block);
          assertThat(compress(CODEC, block).length)
              .isLessThan(compress(ZSTD, block).length * 2 / 3);
        });
  }

  @ParameterizedTest
  @EnumSource
  void anySchemaCutAtBothEndsComesBackAndBeatsZstdOnTheWhole(Framing framing) {
    AtomicInteger found = new AtomicInteger();
    long[] bytes = new long[2];
    int seeds =
        Seeds.check(
            20,
            random -> {
              List<Field> fields = SqlType.schema(random, random.nextInt(2, 14), 3);
              byte[] records = framing.bytes(fields, random.nextInt(20_000, 40_000));
              byte[] block = Arrays.copyOfRange(records, random.nextInt(500), records.length);
              if (check(block).isPresent()) {
                found.incrementAndGet();
                bytes[0] += compress(CODEC, block).length;
                bytes[1] += compress(ZSTD, block).length;
              }
            });
    assertThat(found.get()).isGreaterThanOrEqualTo(seeds * 3 / 4);
    assertThat(bytes[0]).isLessThan(bytes[1] * 8 / 10);
  }

  @ParameterizedTest
  @EnumSource
  void aBlockMayStartAndEndAtAnyByte(Framing framing) throws IOException {
    byte[] records = framing.records(TestData.sales(Seeds.random(1)), 30);
    for (int cut = 0; cut < 80; cut++) {
      for (byte[] block :
          List.of(
              Arrays.copyOfRange(records, cut, records.length),
              Arrays.copyOf(records, records.length - cut))) {
        BlockReport report = checkTaken(block);
        assertThat(report.layout()).as("cut %d", cut).isEqualTo(framing.layout());
        assertThat(report.records()).as("cut %d", cut).isBetween(27, 30);
      }
      check(Arrays.copyOf(records, cut + 1));
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"FLINK_SPILL", "FLINK_SHUFFLE"})
  void pointersAndSmallNumbersSeldomPassForHeaders(Framing framing) throws IOException {
    Random random = Seeds.random(1);
    Field small = Field.longs(() -> 8L * random.nextInt(1, 8));
    Field word = Field.bytes(() -> TestData.noise(8, random.nextInt()));
    for (List<Field> fields : List.of(List.of(small, small, small), List.of(small, word, word))) {
      byte[] records = framing.records(fields, 600);
      int misread = 0;
      for (int cut = 0; cut < 200; cut++) {
        byte[] block = Arrays.copyOfRange(records, cut, records.length);
        misread += check(block).map(BlockReport::records).orElse(0) < 590 ? 1 : 0;
      }
      // A chain that starts with the block is believed, so a few cuts fall on a false one.
      assertThat(misread).isLessThan(25);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aFullBufferIsCutAfterItsLastWholeRecord(Framing framing) {
    for (int records : new int[] {30, 600}) {
      int whole = framing.records(TestData.sales(Seeds.random(1)), records).length;
      byte[] buffer = framing.bytes(TestData.sales(Seeds.random(1)), whole + 19);
      // Flink's keys and values are framed alike, so a cut between the two is as good.
      int leeway = framing == Framing.FLINK_AGGREGATE ? 48 : 0;
      assertThat(RowCodec.recordBoundary(buffer, 0, buffer.length))
          .isBetween(whole - leeway, whole);
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {55, 56, 57, 63, 64, 65, 120, 121, 128, 129, 1000})
  void aWideRowHasAColumnForEachField(int width) throws IOException {
    for (Framing framing : List.of(Framing.SPARK_SHUFFLE, Framing.FLINK_SPILL)) {
      Random random = Seeds.random(width);
      List<Field> fields = new ArrayList<>(List.of(Field.bytes(Strings.UUIDS.from(random))));
      while (fields.size() < width) {
        fields.add(Field.ints(() -> random.nextInt(1, 9)).orNull(0.2, random));
      }
      List<ColumnReport> slots = column(checkTaken(framing.records(fields, 40)), "rows").parts();
      assertThat(slots).filteredOn(slot -> slot.role().startsWith("field")).hasSize(width);
      assertThat(slots.get(slots.size() - 1).count()).as("values that are not NULL").isLessThan(40);
    }
  }

  @Test
  void wideRowsOfAnyTypesComeBack() {
    Seeds.check(
        10,
        random -> {
          List<Field> fields = SqlType.schema(random, random.nextInt(50, 400), 1);
          check(anyFraming(random).bytes(fields, 100_000));
        });
  }

  @Test
  void fieldsPastTheLimitOfSlotsAreKeptAsTails() throws IOException {
    Random random = Seeds.random(1);
    List<Field> fields =
        Stream.generate(() -> Field.ints(() -> random.nextInt(3))).limit(17_000).toList();
    BlockReport report = checkTaken(Framing.SPARK_SHUFFLE.records(fields, 3));
    assertThat(column(report, "rows").parts()).extracting(ColumnReport::role).contains("tails");
  }

  @Test
  void nestingPastTheLimitIsKeptAsText() {
    Seeds.check(
        6,
        random -> {
          Field field = Field.longs(Numbers.RISING.from(random));
          for (int level = 0; level < 40; level++) {
            field =
                random.nextBoolean()
                    ? Field.array(field, () -> 1)
                    : Field.struct(List.of(Field.longs(Numbers.SMALL.from(random)), field));
          }
          BlockReport report = checkTaken(Framing.SPARK_SHUFFLE.records(List.of(field), 20));
          assertThat(depthOf(report.columns())).isBetween(20, 24);
        });
  }

  @Test
  void aSortPrefixThatFollowsFromTheKeyCostsNothing() throws IOException {
    for (String name :
        List.of(
            "spark-sorter",
            "spark-aggregate",
            "sorted-by-int",
            "sorted-by-double",
            "sorted-by-string")) {
      Specimen specimen =
          Specimen.all().stream()
              .filter(each -> each.name().equals(name))
              .findFirst()
              .orElseThrow();
      assertThat(column(checkTaken(specimen.block(1)), "sort prefix").bytes()).as(name).isOne();
    }
  }

  @Test
  void aSortersCountBeforeItsRecordsIsAGap() throws IOException {
    byte[] records = Framing.SPARK_SORTER.records(TestData.sales(Seeds.random(1)), 64);
    BlockReport report =
        checkTaken(TestData.join(ByteBuffer.allocate(4).putInt(64).array(), records));
    assertThat(report.records()).isEqualTo(64);
    assertThat(column(report, "gaps").textBytes()).isEqualTo(4);
  }

  @ParameterizedTest
  @EnumSource
  void recordsAreFoundAgainAfterGapsOfStaleBytes(Framing framing) {
    AtomicInteger found = new AtomicInteger();
    int seeds =
        Seeds.check(
            10,
            random -> {
              List<Field> fields = TestData.sales(random);
              byte[] stale = framing.bytes(fields, 400);
              byte[] block = new byte[0];
              for (int page = 0; page < 5; page++) {
                int start = random.nextInt(200);
                byte[] gap = Arrays.copyOfRange(stale, start, start + random.nextInt(1, 200));
                block = TestData.join(block, framing.records(fields, 40), gap);
              }
              check(block).ifPresent(report -> found.addAndGet(Math.min(200, report.records())));
            });
    assertThat(found.get()).isGreaterThanOrEqualTo(seeds * 190);
  }

  @Test
  void nearRowsComeBack() {
    List<Specimen> specimens = Specimen.all();
    AtomicInteger taken = new AtomicInteger();
    int seeds =
        Seeds.check(
            600,
            random -> {
              byte[] block =
                  random.nextBoolean()
                      ? specimens.get(random.nextInt(specimens.size())).maker().apply(random)
                      : anyFraming(random)
                          .bytes(SqlType.schema(random, random.nextInt(2, 9), 2), 6000);
              check(Mutations.apply(block, random)).ifPresent(unused -> taken.incrementAndGet());
            });
    assertThat(taken.get()).as("blocks that still passed for rows").isGreaterThan(seeds * 3 / 4);
  }

  @Test
  void noiseBehindTrueHeadersComesBack() {
    Seeds.check(
        100,
        random -> {
          int mask = random.nextBoolean() ? 0xFF : 0x28 | 1 << random.nextInt(8);
          int zeros = random.nextInt(1, 12);
          ByteBuffer block = ByteBuffer.allocate(4000);
          while (block.remaining() > 100) {
            int length = 8 * random.nextInt(1, 12);
            block.putInt(length);
            for (int index = 0; index < length; index++) {
              block.put((byte) (random.nextInt(zeros) == 0 ? random.nextInt() & mask : 0));
            }
          }
          check(block.array());
        });
  }

  @Test
  void noiseTextAndZerosAreDeclined() {
    Seeds.check(
        20,
        random -> {
          int length = random.nextInt(1, 20_000);
          assertThat(check(TestData.noise(length, random.nextLong()))).isEmpty();
          assertThat(check(TestData.text(length, random.nextLong()))).isEmpty();
          assertThat(check(new byte[length])).isEmpty();
        });
  }

  /** {@link Streams#compress} fails if the encoder falls back. */
  @ParameterizedTest
  @EnumSource
  void aStreamWithRowsLargerThanABlockComesBack(Framing framing) {
    Seeds.check(
        3,
        random -> {
          int blockSize = 1024 << random.nextInt(5);
          List<Field> fields = new ArrayList<>(TestData.sales(random));
          fields.addAll(SqlType.schema(random, 3, 1));
          fields.add(
              Field.bytes(() -> TestData.text(3 * blockSize, random.nextLong()))
                  .orNull(0.99, random));
          Field huge = Field.bytes(() -> TestData.text(5 * blockSize, 1));
          byte[] data =
              TestData.join(
                  framing.records(fields, 200),
                  framing.records(List.of(fields.get(0), huge), 2),
                  framing.records(fields, 200));
          for (String codec : List.of("rows", "auto")) {
            byte[] stream = Streams.compress(data, Compression.of(codec).withBlockSize(blockSize));
            assertThat(Arrays.mismatch(Streams.decompress(stream), data)).isEqualTo(-1);
          }
        });
  }

  @Test
  void theLargestBlockOfTheShortestRowsComesBack() throws IOException {
    Random random = Seeds.random(1);
    List<Field> fields = List.of(Field.longs(Numbers.SKEWED.from(random)));
    byte[] block = Framing.SPARK_SHUFFLE.bytes(fields, Compression.MAX_BLOCK_SIZE);
    assertThat(checkTaken(block).records()).isEqualTo(block.length / 20);
    byte[] noFields = Framing.FLINK_SPILL.bytes(List.of(), Compression.MAX_BLOCK_SIZE);
    assertThat(checkTaken(noFields).records()).isEqualTo(block.length / 12);
  }

  @Test
  void aWarmCodecAllocatesNothing() throws IOException {
    byte[][] blocks = Specimen.all().stream().map(each -> each.block(1)).toArray(byte[][]::new);
    byte[] payload = new byte[CODEC.maxCompressedLength(64 * 1024)];
    byte[] decoded = new byte[64 * 1024];
    long least = Long.MAX_VALUE;
    // The JVM allocates now and then as it links and compiles, so the best round counts.
    for (int round = 0; round < 30 && least > 0; round++) {
      long before = Resources.allocated();
      for (byte[] block : blocks) {
        RowCodec.recordBoundary(block, 0, block.length);
        int length = CODEC.compress(block, 0, block.length, payload, 0);
        CODEC.decompress(payload, 0, length, decoded, 0, block.length);
      }
      least = Math.min(least, Resources.allocated() - before);
    }
    assertThat(least).as("bytes for all %d blocks", blocks.length).isZero();
  }

  private static Framing anyFraming(Random random) {
    List<Framing> all = List.of(Framing.values());
    return all.get(random.nextInt(all.size()));
  }

  private static int depthOf(List<ColumnReport> columns) {
    // The report has a level for a slot's encoding, which does not count toward the limit.
    return columns.stream()
        .mapToInt(column -> depthOf(column.parts()) + (column.encoding().equals("pointer") ? 0 : 1))
        .max()
        .orElse(0);
  }
}
