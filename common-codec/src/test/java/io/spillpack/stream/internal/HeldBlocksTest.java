package io.spillpack.stream.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillpack.CorruptDataException;
import io.spillpack.Statistics;
import io.spillpack.frame.Compression;
import io.spillpack.frame.internal.BlockEncoder;
import io.spillpack.frame.internal.SharedBudget;
import io.spillpack.frame.internal.StreamHistory;
import io.spillpack.stream.SpillpackInputStream;
import io.spillpack.testing.Streams;
import io.spillpack.testing.TestData;
import io.spillpack.testing.Threads;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

/** How the plugins write blocks that they hold, and read blocks where they lie. */
class HeldBlocksTest {
  private static final byte[] FIRST = TestData.rows(8000, 1);
  private static final byte[] SECOND = TestData.text(8000, 2);

  private final Statistics statistics = new Statistics();
  private final BlockEncoder encoder = new BlockEncoder(Compression.auto(), statistics);

  @Test
  void oneEncoderWritesManyStreamsInTurn() throws IOException {
    List<ByteArrayOutputStream> sinks =
        List.of(new ByteArrayOutputStream(), new ByteArrayOutputStream());
    for (int place = 0; place < 2; place++) {
      encoder.encode(FIRST, place * 3000, 3000, place, sinks.get(0));
      encoder.encode(SECOND, place * 3000, 3000, place, sinks.get(1));
    }
    for (ByteArrayOutputStream sink : sinks) {
      EndMark.write(2, sink, statistics);
    }

    assertThat(Streams.decompress(sinks.get(0).toByteArray()))
        .isEqualTo(Arrays.copyOf(FIRST, 6000));
    assertThat(Streams.decompress(sinks.get(1).toByteArray()))
        .isEqualTo(Arrays.copyOf(SECOND, 6000));
    assertThat(statistics.storedBytes()).isEqualTo(sinks.get(0).size() + sinks.get(1).size());
    assertThat(EndMark.write(0, sinks.get(0), statistics)).isZero();
  }

  @Test
  void aBlockTooLongToKeepEndsTheHistory() throws IOException {
    byte[] repeats = TestData.cycle(TestData.noise(20_000, 1), 128 * 1024);
    byte[] longest = TestData.cycle(FIRST, Compression.MAX_BLOCK_SIZE);
    List<byte[]> blocks = List.of(repeats, repeats, longest, repeats);
    ByteArrayOutputStream sink = new ByteArrayOutputStream();
    try (StreamHistory history = new StreamHistory(new SharedBudget(1 << 20), statistics)) {
      for (int place = 0; place < blocks.size(); place++) {
        byte[] block = blocks.get(place);
        encoder.encode(block, 0, block.length, place, history, true, sink);
      }
      assertThat(statistics.bufferBytes()).isZero();
    }
    EndMark.write(blocks.size(), sink, statistics);

    assertThat(statistics.blocksByMethod()).containsKey("linked");
    assertThat(Streams.decompress(sink.toByteArray()))
        .isEqualTo(TestData.join(repeats, repeats, longest, repeats));
  }

  @Test
  void lookingAheadLeavesTheBlockAlone() throws IOException {
    try (BlockReader reader = readerOf(twoStreams())) {
      for (byte[] expected : List.of(FIRST, SECOND)) {
        assertThat(reader.next()).isTrue();
        assertThat(reader.hasNext()).isEqualTo(reader.hasNext()).isEqualTo(expected == FIRST);
        Streams.decompress(twoStreams());
        assertThat(Arrays.copyOf(reader.array(), reader.length())).isEqualTo(expected);
      }
      assertThat(reader.next()).isFalse();
      assertThat(statistics.bufferBytes()).isZero();
    }
  }

  @Test
  void aStreamDecodesStraightIntoAnArrayWithRoom() throws IOException {
    byte[] target = new byte[20_000];
    try (InputStream input =
        new SpillpackInputStream(new ByteArrayInputStream(twoStreams()), statistics)) {
      for (byte[] expected : List.of(FIRST, SECOND)) {
        int length = input.read(target, 8, target.length - 8);
        assertThat(Arrays.copyOfRange(target, 8, 8 + length)).isEqualTo(expected);
      }
      assertThat(input.read(target)).isEqualTo(-1);
    }
    assertThat(statistics.peakBufferBytes()).isZero();
  }

  @Test
  void aCloseFromAnotherThreadGivesTheBlockToNobodyElse() throws Exception {
    BlockReader reader = readerOf(twoStreams());
    reader.next();
    byte[] block = reader.array();

    Threads.together(1, unused -> reader.close());

    assertThatThrownBy(reader::next).hasMessage("stream is closed");
    assertThat(statistics.bufferBytes()).isZero();
    Streams.decompress(twoStreams());
    assertThat(Arrays.copyOf(block, FIRST.length)).isEqualTo(FIRST);
  }

  @Test
  void damageShowsNoBlockAndFailsEveryLaterRead() throws IOException {
    byte[] damaged = twoStreams();
    damaged[20] ^= 1;
    BlockReader reader = readerOf(damaged);

    assertThatThrownBy(reader::next).isInstanceOf(CorruptDataException.class);
    assertThat(reader.length()).isZero();
    assertThat(statistics.bufferBytes()).isZero();
    assertThatThrownBy(reader::hasNext).isInstanceOf(CorruptDataException.class);
  }

  private static byte[] twoStreams() throws IOException {
    return TestData.join(
        Streams.compress(FIRST, Compression.auto()), Streams.compress(SECOND, Compression.auto()));
  }

  private BlockReader readerOf(byte[] streams) {
    return new BlockReader(new ByteArrayInputStream(streams), statistics);
  }
}
