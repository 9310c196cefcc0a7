package io.spillpack;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.spillpack.file.BufFile;
import io.spillpack.file.BufFileReader;
import io.spillpack.file.TempFileOwner;
import io.spillpack.frame.Compression;
import io.spillpack.frame.internal.FrameHeader;
import io.spillpack.testing.EveryCodec;
import io.spillpack.testing.Resources;
import io.spillpack.testing.Streams;
import io.spillpack.testing.TestData;
import io.spillpack.testing.rows.Specimen;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Damaged data gives the original bytes or our exception, and nothing else. */
@Tag("small-heap")
@Timeout(value = 600, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class DamageTest {
  /** A flipped length may ask for the largest block, and for scratch space to match. */
  private static final long MOST_ALLOCATED = 8L * Compression.MAX_BLOCK_SIZE;

  /** Three blocks, so that there is a first, a middle and a short last one. */
  private static final int LENGTH = 2 * Compression.MIN_BLOCK_SIZE + 200;

  @TempDir Path directory;

  private interface Source {
    InputStream open() throws IOException;
  }

  private interface Check {
    void accept(byte[] damaged, String damage, boolean mayBeHarmless) throws IOException;
  }

  static Stream<Arguments> codecsAndData() {
    return Compression.codecNames().stream()
        .flatMap(
            codec ->
                Stream.of(
                    arguments(codec, "rows", TestData.rows(LENGTH, 1)),
                    arguments(codec, "text", TestData.text(LENGTH, 1))));
  }

  @ParameterizedTest(name = "{0} on {1}")
  @MethodSource("codecsAndData")
  void everyFlipAndCutOfAStream(String codec, String kind, byte[] data) throws IOException {
    byte[] stream = Streams.compress(data, Streams.smallBlocks(codec));
    if (kind.equals("rows") && !codec.equals("auto")) {
      assertThat(firstMethod(stream)).as("the method that meets the damage").isEqualTo(codec);
    }
    forEachFlipAndCut(
        stream,
        (damaged, damage, mayBeHarmless) ->
            expect(data, 0, () -> Streams.open(damaged), damage, mayBeHarmless));
  }

  /** Each layout, and each engine's nested values. {@code -DeverySpecimen} adds every encoding. */
  static Stream<Specimen> specimens() {
    return Specimen.all().stream()
        .filter(
            specimen ->
                Boolean.getBoolean("everySpecimen")
                    || specimen
                        .name()
                        .matches("(spark|flink|map|timestamp)-.*|array-[01]|text-letters"));
  }

  @ParameterizedTest
  @MethodSource("specimens")
  void everyFlipAndCutOfOtherLayoutsAndNestedValues(Specimen specimen) throws IOException {
    byte[] data = specimen.block(1);
    byte[] stream = Streams.compress(data, Compression.of("rows"));
    assertThat(firstMethod(stream)).isEqualTo("rows");
    forEachFlipAndCut(
        stream,
        (damaged, damage, mayBeHarmless) ->
            expect(data, 0, () -> Streams.open(damaged), damage, mayBeHarmless));
  }

  @EveryCodec
  void everyFlipAndCutOfAFileAtAPath(String codec) throws IOException {
    byte[] data = TestData.rows(600, 2);
    Path path = directory.resolve("file");
    try (TempFileOwner owner = TempFileOwner.builder().build();
        TempFileOwner stranger = TempFileOwner.builder().build()) {
      try (BufFile file = owner.create(path, Streams.smallBlocks(codec))) {
        writeInThreeBlocks(file, data);
      }
      forEachFlipAndCut(
          Files.readAllBytes(path),
          (damaged, damage, mayBeHarmless) -> {
            overwrite(path, damaged);
            expect(data, 0, () -> owner.openReader(path), damage, mayBeHarmless);
            // Damage before a seek's target must not shift what is found there.
            int last = data.length - 50;
            expect(data, last, () -> at(stranger.openReader(path), last), damage, mayBeHarmless);
          });
      overwrite(path, new byte[0]);
      expect(data, 0, () -> owner.openReader(path), "cut to nothing", false);
    }
  }

  @EveryCodec
  void everyFlipAndCutOfASegment(String codec) throws IOException {
    byte[] data = TestData.rows(600, 3);
    try (TempFileOwner owner =
        TempFileOwner.builder().directories(List.of(directory)).segmentSize(100).build()) {
      BufFile file = owner.create(Streams.smallBlocks(codec));
      writeInThreeBlocks(file, data);
      assertThat(Resources.filesIn(directory)).hasSizeGreaterThan(1);
      for (Path segment : Resources.filesIn(directory)) {
        byte[] intact = Files.readAllBytes(segment);
        Check check =
            (damaged, damage, mayBeHarmless) -> {
              overwrite(segment, damaged);
              expect(data, 0, file::newReader, damage, mayBeHarmless);
            };
        forEachFlipAndCut(intact, check);
        check.accept(new byte[0], "cut to nothing", false);
        overwrite(segment, intact);
      }
    }
  }

  /** The blocks are all alike, so only their places tell them apart. */
  @EveryCodec
  void droppedRepeatedAndSwappedBlocks(String codec) throws IOException {
    byte[] data = new byte[5 * Compression.MIN_BLOCK_SIZE];
    Path path = directory.resolve("file");
    try (TempFileOwner owner = TempFileOwner.builder().build();
        TempFileOwner stranger = TempFileOwner.builder().build()) {
      try (BufFile file = owner.create(path, Streams.smallBlocks(codec))) {
        file.write(data);
      }
      List<byte[]> parts = Streams.split(Files.readAllBytes(path));
      assertThat(parts).hasSize(6);
      for (List<byte[]> rearranged : rearrangements(parts)) {
        byte[] damaged = TestData.join(rearranged.toArray(byte[][]::new));
        String damage = "order " + rearranged.stream().map(parts::indexOf).toList();
        overwrite(path, damaged);
        expect(data, 0, () -> Streams.open(damaged), damage, false);
        expect(data, 0, () -> owner.openReader(path), damage, false);
        expect(data, 0, () -> stranger.openReader(path), damage, false);
      }
    }
  }

  private static List<List<byte[]>> rearrangements(List<byte[]> parts) {
    List<List<byte[]>> results = new ArrayList<>();
    for (int first = 0; first < parts.size(); first++) {
      for (int second = first + 1; second <= parts.size(); second++) {
        List<byte[]> dropped = new ArrayList<>(parts);
        dropped.subList(first, second).clear();
        List<byte[]> repeated = new ArrayList<>(parts);
        repeated.add(second, parts.get(first));
        if (!dropped.isEmpty()) {
          results.add(dropped);
        }
        // A first block that is repeated after the end mark is the start of a joined stream.
        if (second < parts.size() || first > 0) {
          results.add(repeated);
        }
        if (second < parts.size()) {
          List<byte[]> swapped = new ArrayList<>(parts);
          Collections.swap(swapped, first, second);
          results.add(swapped);
        }
      }
    }
    return results;
  }

  /** A flip may hit a bit that a codec ignores. A cut must always be seen. */
  private static void forEachFlipAndCut(byte[] intact, Check check) throws IOException {
    for (int bit = 0; bit < Byte.SIZE * intact.length; bit++) {
      byte[] flipped = intact.clone();
      flipped[bit / Byte.SIZE] ^= (byte) (1 << (bit % Byte.SIZE));
      check.accept(flipped, "flip of bit " + bit, true);
    }
    for (int length = 1; length < intact.length; length++) {
      check.accept(Arrays.copyOf(intact, length), "cut at " + length, false);
    }
  }

  private static void expect(
      byte[] original, int start, Source source, String damage, boolean mayBeHarmless)
      throws IOException {
    long before = Resources.allocated();
    try (InputStream input = source.open()) {
      readAndCompare(original, start, input, damage);
      assertThat(mayBeHarmless).as("%s is seen", damage).isTrue();
    } catch (CorruptDataException seen) {
      assertThat(seen.offset()).as(damage).isNotNegative();
    } catch (IOException | RuntimeException other) {
      throw new AssertionError(damage, other);
    }
    assertThat(Resources.allocated() - before).as(damage).isLessThan(MOST_ALLOCATED);
  }

  private static void readAndCompare(byte[] original, int start, InputStream input, String damage)
      throws IOException {
    byte[] buffer = new byte[256];
    int position = start;
    try {
      for (int count = input.read(buffer); count >= 0; count = input.read(buffer)) {
        int end = Math.min(position + count, original.length);
        if (!Arrays.equals(buffer, 0, count, original, position, end)) {
          throw new AssertionError(damage + " gave wrong bytes at " + position);
        }
        position = end;
      }
    } catch (CorruptDataException seen) {
      assertThatThrownBy(input::read).as("still failed after %s", damage).isSameAs(seen);
      throw seen;
    }
    assertThat(position).as(damage).isEqualTo(original.length);
  }

  private static String firstMethod(byte[] stream) throws IOException {
    FrameHeader first = new FrameHeader();
    first.read(ByteBuffer.wrap(stream));
    return first.methodName();
  }

  private static void writeInThreeBlocks(BufFile file, byte[] data) throws IOException {
    for (int block = 0; block < 3; block++) {
      file.write(data, block * data.length / 3, data.length / 3);
      file.park();
    }
  }

  private static InputStream at(BufFileReader reader, int offset) throws IOException {
    reader.seek(offset);
    return reader;
  }

  /** Truncating first would make ext4 write the file out at each close. */
  private static void overwrite(Path path, byte[] contents) throws IOException {
    try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
      file.write(contents);
      file.setLength(contents.length);
    }
  }
}
