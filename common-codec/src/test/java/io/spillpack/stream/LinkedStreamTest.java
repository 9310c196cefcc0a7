package io.spillpack.stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillpack.CorruptDataException;
import io.spillpack.Statistics;
import io.spillpack.file.BufFileReader;
import io.spillpack.file.TempFileOwner;
import io.spillpack.frame.Compression;
import io.spillpack.frame.FrameDecoder;
import io.spillpack.frame.internal.HistoryBudget;
import io.spillpack.frame.internal.SharedBudget;
import io.spillpack.frame.internal.StreamHistory;
import io.spillpack.stream.internal.FrameOutputStream;
import io.spillpack.stream.internal.FrameWriter;
import io.spillpack.testing.Streams;
import io.spillpack.testing.TestData;
import io.spillpack.testing.rows.Seeds;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Streams whose blocks may refer to earlier ones, as the Spark plugin writes them. */
class LinkedStreamTest {
  private static final int KIB = 1024;
  private static final Compression SMALL_BLOCKS = Compression.auto().withBlockSize(8 * KIB);

  /** No block of the default size holds a repeat. */
  private static final byte[] DISTANT_REPEATS =
      TestData.cycle(TestData.noise(150_004, 1), 2000 * KIB);

  /** The first period has gone by the time that the second shows it to be one. */
  private static final int TWO_PERIODS = 300_000;

  private final Statistics statistics = new Statistics();

  @Test
  void repeatsAcrossBlocksAreNotStoredAgainOnceTheyHaveShown() throws IOException {
    byte[] stream = Streams.compressLinked(DISTANT_REPEATS, Compression.auto());

    assertThat(stream.length).isLessThan(TWO_PERIODS);
    assertThat(Streams.decompress(stream)).isEqualTo(DISTANT_REPEATS);
  }

  @Test
  void theLibraryAloneWritesFramesThatDecodeAlone() throws IOException {
    List<byte[]> frames = Streams.split(Streams.compress(DISTANT_REPEATS, Compression.auto()));

    for (int place = frames.size() - 2; place >= 0; place--) {
      assertThat(decodeAlone(frames, place)).isPositive();
    }
  }

  @Test
  void aLinkedFrameAloneIsRefusedWithTheReason() throws IOException {
    List<byte[]> frames =
        Streams.split(Streams.compressLinked(DISTANT_REPEATS, Compression.auto()));

    assertThatThrownBy(() -> decodeAlone(frames, 9))
        .isInstanceOf(CorruptDataException.class)
        .hasMessageContaining("must be read from the start");
  }

  @Test
  void ordinaryStreamsAndOtherCodecsKeepNoHistory() throws IOException {
    byte[] rows = TestData.rows(1500 * KIB, 1);
    assertThat(Streams.compressLinked(rows, Compression.auto()))
        .isEqualTo(Streams.compress(rows, Compression.auto()));
    assertThat(Streams.compressLinked(DISTANT_REPEATS, Compression.of("zstd")))
        .isEqualTo(Streams.compress(DISTANT_REPEATS, Compression.of("zstd")));
  }

  @Test
  void anyMixOfRepeatsComesBackAndGivesTheSameBytesAgain() {
    List<String> methods = new ArrayList<>();
    Seeds.check(
        25,
        random -> {
          byte[] data = anyRepeats(random);
          Compression compression =
              Compression.auto()
                  .withBlockSize(random.nextInt(8 * KIB, (16 * KIB) << random.nextInt(6)))
                  .withVerify(random.nextBoolean());
          byte[] stream = Streams.compressLinked(data, compression);

          assertThat(Arrays.mismatch(Streams.decompress(stream), data)).isEqualTo(-1);
          assertThat(Arrays.mismatch(Streams.compressLinked(data, compression), stream))
              .isEqualTo(-1);
          methods.addAll(Streams.methods(stream));
        });
    assertThat(methods).filteredOn("linked"::equals).hasSizeGreaterThan(100);
  }

  @Test
  void everyChangedByteIsCaughtOrHarmless() throws IOException {
    byte[] data = TestData.cycle(TestData.noise(301, 1), 30 * KIB);
    byte[] stream = Streams.compressLinked(data, SMALL_BLOCKS);
    assertThat(Streams.methods(stream)).contains("linked");

    for (int index = 0; index < stream.length; index++) {
      for (int bit : new int[] {1, 64}) {
        byte[] damaged = stream.clone();
        damaged[index] ^= (byte) bit;
        try {
          assertThat(Arrays.mismatch(Streams.decompress(damaged), data)).isEqualTo(-1);
        } catch (CorruptDataException caught) {
          assertThat(caught.offset()).isLessThanOrEqualTo(stream.length);
        }
      }
    }
  }

  @Test
  void theBudgetBoundsAllWritersAndComesBackWhenTheyClose() throws IOException {
    HistoryBudget forTwo = new SharedBudget(2000 * KIB);
    for (int round = 0; round < 2; round++) {
      List<ByteArrayOutputStream> sinks = new ArrayList<>();
      List<OutputStream> writers = new ArrayList<>();
      for (int count = 0; count < 5; count++) {
        sinks.add(new ByteArrayOutputStream());
        writers.add(writer(sinks.get(count), forTwo));
      }
      for (OutputStream writer : writers) {
        writer.close();
      }

      assertThat(sinks).filteredOn(sink -> sink.size() < TWO_PERIODS).hasSize(2);
      for (ByteArrayOutputStream sink : sinks) {
        assertThat(Streams.decompress(sink.toByteArray())).isEqualTo(DISTANT_REPEATS);
      }
    }
    assertThat(statistics.peakBufferBytes()).isBetween(2000L * KIB, (2000L + 5 * 128) * KIB);
  }

  @Test
  void anAbandonedWriterGivesItsShareBack() throws IOException {
    HistoryBudget forOne = new SharedBudget(1000 * KIB);
    writer(OutputStream.nullOutputStream(), forOne);
    System.gc();

    ByteArrayOutputStream sink = new ByteArrayOutputStream();
    writer(sink, forOne).close();
    assertThat(sink.size()).isLessThan(TWO_PERIODS);
  }

  @Test
  void aReaderHoldsOneHistoryHoweverManyStreamsAreJoined() throws IOException {
    byte[] stream = Streams.compressLinked(DISTANT_REPEATS, Compression.auto());
    for (int skipped : new int[] {500 * KIB, 2 * DISTANT_REPEATS.length, 500 * KIB}) {
      try (InputStream input =
          new SpillpackInputStream(
              new ByteArrayInputStream(TestData.join(stream, stream)), statistics)) {
        input.skipNBytes(skipped);
      }
    }

    assertThat(statistics.peakBufferBytes()).isEqualTo((768 + 128) * KIB);
  }

  @Test
  void aFileOfLinkedStreamsCanBeOpenedAndSeeked(@TempDir Path directory) throws IOException {
    byte[] first = TestData.cycle(TestData.noise(12_004, 1), 200 * KIB);
    byte[] second =
        TestData.join(
            TestData.cycle(TestData.noise(3000, 2), 90 * KIB), TestData.text(90 * KIB, 1));
    byte[] data = TestData.join(first, second);
    Path file = directory.resolve("shuffle");
    Files.write(
        file,
        TestData.join(
            Streams.compressLinked(first, SMALL_BLOCKS),
            Streams.compressLinked(second, SMALL_BLOCKS)));
    assertThat(Files.size(file)).isLessThan(70 * KIB);

    try (TempFileOwner owner = TempFileOwner.builder().directories(List.of(directory)).build();
        BufFileReader reader = owner.openReader(file)) {
      assertThat(reader.readAllBytes()).isEqualTo(data);
      Random random = Seeds.random(1);
      for (int seek = 0; seek < 100; seek++) {
        int offset = random.nextInt(data.length);
        reader.seek(offset);
        assertThat(reader.readNBytes(9000))
            .isEqualTo(Arrays.copyOfRange(data, offset, Math.min(data.length, offset + 9000)));
      }
    }
  }

  private OutputStream writer(OutputStream sink, HistoryBudget budget) throws IOException {
    OutputStream writer =
        new FrameOutputStream(
            sink,
            Compression.auto(),
            statistics,
            new StreamHistory(budget, statistics),
            FrameWriter.Listener.NONE);
    writer.write(DISTANT_REPEATS);
    return writer;
  }

  private static int decodeAlone(List<byte[]> frames, int place) throws IOException {
    return new FrameDecoder(Statistics.disabled())
        .decode(ByteBuffer.wrap(frames.get(place)), place, ByteBuffer.allocate(128 * KIB));
  }

  /** Returns stretches of new bytes, and copies from near, from far and from beyond any reach. */
  private static byte[] anyRepeats(Random random) {
    byte[] data = new byte[random.nextInt(100 * KIB, 2000 * KIB)];
    int longest = 64 << random.nextInt(12);
    int farthest = KIB << random.nextInt(11);
    for (int position = 0; position < data.length; ) {
      int length = Math.min(data.length - position, random.nextInt(1, longest));
      int distance = (random.nextInt(1, farthest) + 3) & -4;
      if (distance > position || random.nextInt(8) == 0) {
        System.arraycopy(TestData.mixed(length, random.nextLong()), 0, data, position, length);
      } else {
        for (int index = position; index < position + length; index++) {
          data[index] = data[index - distance];
        }
      }
      position += length;
    }
    return data;
  }
}
