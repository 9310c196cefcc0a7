package io.spillpack.stream;

import static io.spillpack.testing.Streams.compress;
import static io.spillpack.testing.Streams.decompress;
import static io.spillpack.testing.Streams.smallBlocks;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillpack.CorruptDataException;
import io.spillpack.Statistics;
import io.spillpack.frame.Compression;
import io.spillpack.frame.internal.FrameHeader;
import io.spillpack.testing.EveryCodec;
import io.spillpack.testing.Streams;
import io.spillpack.testing.TestData;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class StreamTest {
  private static final byte[] DATA = TestData.mixed(100_000, 1);

  /** Commons IO skips bytes so. */
  @Test
  void threadsMayDrainTheirStreamsIntoOneSmallArray() throws Exception {
    byte[] data = TestData.mixed(4_000_000, 2);
    byte[] stream = compress(data, smallBlocks("lz4"));
    byte[] shared = new byte[8 * 1024];
    Callable<Integer> drain =
        () -> {
          InputStream input = Streams.open(stream);
          int total = 0;
          for (int count; (count = input.read(shared)) >= 0; ) {
            total += count;
          }
          return total;
        };
    ExecutorService threads = Executors.newFixedThreadPool(4);
    try {
      for (Future<Integer> total : threads.invokeAll(Collections.nCopies(16, drain))) {
        assertThat(total.get()).isEqualTo(data.length);
      }
    } finally {
      threads.shutdown();
    }
  }

  @EveryCodec
  void theBytesDependOnNeitherWriteSizesNorFlushesNorOtherStreams(String codec) throws IOException {
    Compression compression = Compression.of(codec).withBlockSize(20_000);
    byte[] expected = compress(DATA, compression);
    assertThat(decompress(expected)).isEqualTo(DATA);

    Random random = new Random(1);
    for (int longest : new int[] {1, 8, 4096, 50_000}) {
      ByteArrayOutputStream sink = new ByteArrayOutputStream();
      try (OutputStream output = new SpillpackOutputStream(sink, compression);
          OutputStream other = new SpillpackOutputStream(new ByteArrayOutputStream())) {
        for (int offset = 0; offset < DATA.length; ) {
          int length = Math.min(random.nextInt(longest + 1), DATA.length - offset);
          output.write(DATA, offset, length);
          output.flush();
          other.write(DATA, 0, 2 * length);
          offset += length;
        }
      }
      assertThat(sink.toByteArray()).as("writes of up to %d", longest).isEqualTo(expected);
    }
  }

  @Test
  void zeroBytesAreAnEmptyStream() throws IOException {
    assertThat(compress(new byte[0], Compression.auto())).isEmpty();
    assertThat(decompress(new byte[0])).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 255, 256, 65_536, Compression.MAX_BLOCK_SIZE})
  void oneBlockCostsAtMost16BytesOverItsPayload(int length) throws IOException {
    Compression compression = Compression.auto().withBlockSize(Compression.MAX_BLOCK_SIZE);
    for (byte[] data : List.of(TestData.rows(length, 1), TestData.noise(length, 1))) {
      byte[] stream = compress(data, compression);
      FrameHeader header = new FrameHeader();
      header.read(ByteBuffer.wrap(stream));

      assertThat(header.rawLength()).isEqualTo(length);
      assertThat(stream.length - header.payloadLength()).isLessThanOrEqualTo(16);
    }
  }

  @ParameterizedTest
  @CsvSource({"1, c401", "127, c47f", "128, c48001", "300, c4ac02"})
  void theEndMarkCountsTheBlocks(int blocks, String mark) throws IOException {
    byte[] data = new byte[blocks * Compression.MIN_BLOCK_SIZE];
    byte[] stream = compress(data, smallBlocks("lz4"));

    assertThat(Streams.split(stream).get(blocks)).asHexString().isEqualToIgnoringCase(mark);
    assertThat(decompress(stream)).isEqualTo(data);
  }

  @Test
  void joinedStreamsOfAnyCodecsReadAsOneFromASourceThatTrickles() throws IOException {
    ByteArrayOutputStream joined = new ByteArrayOutputStream();
    ByteArrayOutputStream expected = new ByteArrayOutputStream();
    for (String codec : Compression.codecNames()) {
      for (int length : new int[] {3000, 0, 1}) {
        byte[] data = TestData.rows(length, joined.size());
        joined.writeBytes(compress(data, smallBlocks(codec)));
        expected.writeBytes(data);
      }
    }
    InputStream trickle =
        new FilterInputStream(new ByteArrayInputStream(joined.toByteArray())) {
          @Override
          public int read(byte[] target, int offset, int length) throws IOException {
            return super.read(target, offset, Math.min(length, 1));
          }
        };

    ByteArrayOutputStream found = new ByteArrayOutputStream();
    InputStream input = new SpillpackInputStream(trickle);
    byte[] buffer = new byte[700];
    for (int count = input.read(buffer); count != -1; count = input.read(buffer)) {
      assertThat(count).isPositive();
      found.write(buffer, 0, count);
    }
    assertThat(found.toByteArray()).isEqualTo(expected.toByteArray());
    assertThat(input.read()).isEqualTo(-1);
    assertThat(input.read(buffer, 0, 0)).isZero();
  }

  @Test
  void damageIsPlacedFromTheStartOfTheInput() throws IOException {
    byte[] stream = compress(new byte[3000], smallBlocks("none"));
    byte[] joined = TestData.join(stream, stream);
    int secondFrame = stream.length + Streams.split(stream).get(0).length;
    joined[secondFrame + 100] ^= 1;

    assertThatThrownBy(() -> decompress(joined))
        .isInstanceOfSatisfying(
            CorruptDataException.class,
            damage -> {
              assertThat(damage.offset()).isEqualTo(secondFrame);
              assertThat(damage.check()).startsWith("checksum mismatch in none block 1");
            });
  }

  @Test
  void availableNeverDecodes() throws IOException {
    byte[] stream = compress(new byte[2048], smallBlocks("none"));
    InputStream input = Streams.open(Arrays.copyOf(stream, 1500));

    assertThat(input.available()).isZero();
    assertThat(input.read(new byte[0])).isZero();
    assertThat(input.skip(24)).isEqualTo(24);
    assertThat(input.available()).isEqualTo(1000);
    assertThat(input.skip(1000)).isEqualTo(1000);
    assertThat(input.available()).isZero();
    assertThatThrownBy(() -> input.skip(1)).isInstanceOf(CorruptDataException.class);
    assertThat(input.available()).isZero();
  }

  @Test
  void skipsAcrossBlocksAndStopsAtTheEnd() throws IOException {
    InputStream input = Streams.open(compress(DATA, smallBlocks("auto")));

    assertThat(input.skip(-1)).isZero();
    assertThat(input.skip(60_000)).isEqualTo(60_000);
    assertThat(input.read()).isEqualTo(DATA[60_000] & 0xFF);
    assertThat(input.skip(Long.MAX_VALUE)).isEqualTo(39_999);
  }

  @Test
  void closingClosesWhatIsBeneathOnce() throws IOException {
    int[] closes = new int[2];
    OutputStream output =
        new SpillpackOutputStream(
            new ByteArrayOutputStream() {
              @Override
              public void close() {
                closes[0]++;
              }
            });
    InputStream input =
        new SpillpackInputStream(
            new ByteArrayInputStream(new byte[0]) {
              @Override
              public void close() {
                closes[1]++;
              }
            });
    for (int round = 0; round < 2; round++) {
      output.close();
      input.close();
    }

    assertThat(closes).containsExactly(1, 1);
    output.flush();
    assertThatThrownBy(() -> output.write(1)).hasMessage("stream is closed");
    assertThatThrownBy(input::read).hasMessage("stream is closed");
  }

  @Test
  void aBadArgumentDoesNotFailTheStream() throws IOException {
    ByteArrayOutputStream sink = new ByteArrayOutputStream();
    try (OutputStream output = new SpillpackOutputStream(sink)) {
      assertThatThrownBy(() -> output.write(DATA, -1, 1))
          .isInstanceOf(IndexOutOfBoundsException.class);
      output.write(7);
    }
    InputStream input = Streams.open(sink.toByteArray());
    assertThatThrownBy(() -> input.read(new byte[1], 1, 1))
        .isInstanceOf(IndexOutOfBoundsException.class);
    assertThat(input.readAllBytes()).containsExactly(7);
  }

  @EveryCodec
  void statisticsMatchTheStream(String codec) throws IOException {
    Statistics statistics = new Statistics();
    ByteArrayOutputStream sink = new ByteArrayOutputStream();
    try (OutputStream output = new SpillpackOutputStream(sink, smallBlocks(codec), statistics)) {
      output.write(DATA);
    }
    byte[] stream = sink.toByteArray();
    try (InputStream input =
        new SpillpackInputStream(new ByteArrayInputStream(stream), statistics)) {
      input.skipNBytes(50_001);
    }

    assertThat(statistics.rawBytes()).isEqualTo(DATA.length);
    assertThat(statistics.storedBytes()).isEqualTo(stream.length);
    assertThat(statistics.blocksByMethod().values().stream().mapToLong(count -> count).sum())
        .isEqualTo(Streams.split(stream).size() - 1);
    assertThat(statistics.encodeNanos()).isPositive();
    assertThat(statistics.decodeNanos()).isPositive();
    assertThat(statistics.peakBufferBytes()).isPositive();
    assertThat(statistics.bufferBytes()).isZero();
  }
}
