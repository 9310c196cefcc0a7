package io.spillpack;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillpack.file.BufFile;
import io.spillpack.file.BufFileReader;
import io.spillpack.file.TempFileOwner;
import io.spillpack.frame.Compression;
import io.spillpack.stream.SpillpackInputStream;
import io.spillpack.stream.SpillpackOutputStream;
import io.spillpack.testing.Resources;
import io.spillpack.testing.TestData;
import io.spillpack.testing.Threads;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Sizes past 32 bits. Under the codec none, the stored offsets pass them as well as the raw. */
class LargeDataIT {
  /** No power of two, so that an offset that wrapped around finds other bytes. */
  private static final int CHUNK = 1_000_003;

  private static final int CHUNKS = 4400;
  private static final long SIZE = (long) CHUNK * CHUNKS;
  private static final Compression NONE = Compression.of("none");

  @TempDir Path directory;
  private final Statistics statistics = new Statistics();

  @Test
  void moreThan4GibPassThroughOneStream() throws Exception {
    Pipe pipe = Pipe.open();
    Threads.together(
        2,
        number -> {
          if (number == 0) {
            try (InputStream input =
                new SpillpackInputStream(Channels.newInputStream(pipe.source()))) {
              expectChunksFrom(0, input);
            }
          } else {
            try (OutputStream output =
                new SpillpackOutputStream(
                    Channels.newOutputStream(pipe.sink()), NONE, statistics)) {
              writeChunks(output);
            }
          }
        });

    assertThat(statistics.rawBytes()).isEqualTo(SIZE).isGreaterThan(1L << 32);
  }

  @Test
  void moreThan4GibPassThroughOneFileInSegmentsOf1Gib() throws IOException {
    try (TempFileOwner owner = owner()) {
      BufFile file = owner.create(NONE);
      writeChunks(file);
      BufFileReader reader = file.newReader();

      assertThat(Resources.filesIn(directory))
          .map(segment -> segment.toFile().length())
          .containsExactlyInAnyOrder(
              1L << 30, 1L << 30, 1L << 30, 1L << 30, statistics.storedBytes() - (1L << 32));
      expectChunksFrom(0, reader);
      reader.seek(SIZE - 2L * CHUNK);
      expectChunksFrom(CHUNKS - 2, reader);
      assertThat(reader.tell()).isEqualTo(SIZE);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"auto", "lz4"})
  void oneRecordOf100MbPassesAmongSmallOnes(String codec) throws IOException {
    int length = 100_000_000;
    byte[] small = TestData.join(record(24), record(32));
    byte[] data = TestData.join(small, record(length), small);
    try (TempFileOwner owner = owner()) {
      BufFile file = owner.create(directory.resolve("named"), Compression.of(codec));
      file.write(data);
      file.close();

      byte[] found = new byte[data.length];
      file.newReader().readExact(found, 0, found.length);
      assertThat(Arrays.mismatch(found, data)).isEqualTo(-1);
      Arrays.fill(found, (byte) 0);
      try (InputStream input = new SpillpackInputStream(Files.newInputStream(file.path()))) {
        input.readNBytes(found, 0, found.length);
      }
      assertThat(Arrays.mismatch(found, data)).isEqualTo(-1);
    }
    assertThat(statistics.peakBufferBytes()).isEqualTo(Compression.auto().blockSize());
    assertThat(statistics.fallbacks()).isZero();
  }

  /** Returns a record as Spark shuffles it, of one string. */
  private static byte[] record(int length) {
    ByteBuffer record = ByteBuffer.allocate(Integer.BYTES + length).putInt(length);
    record.order(ByteOrder.LITTLE_ENDIAN).putLong(0).putInt(length - 16).putInt(16);
    byte[] text = TestData.text(CHUNK, 1);
    while (record.hasRemaining()) {
      record.put(text, 0, Math.min(text.length, record.remaining()));
    }
    return record.array();
  }

  private TempFileOwner owner() {
    return TempFileOwner.builder().directories(List.of(directory)).statistics(statistics).build();
  }

  private static void writeChunks(OutputStream output) throws IOException {
    ByteBuffer chunk = ByteBuffer.wrap(TestData.noise(CHUNK, 1));
    for (int number = 0; number < CHUNKS; number++) {
      output.write(chunk.putInt(0, number).array());
    }
  }

  private static void expectChunksFrom(int first, InputStream input) throws IOException {
    ByteBuffer chunk = ByteBuffer.wrap(TestData.noise(CHUNK, 1));
    byte[] found = new byte[CHUNK];
    for (int number = first; number < CHUNKS; number++) {
      assertThat(input.readNBytes(found, 0, CHUNK)).isEqualTo(CHUNK);
      assertThat(Arrays.mismatch(found, chunk.putInt(0, number).array())).isEqualTo(-1);
    }
    assertThat(input.read()).isEqualTo(-1);
  }
}
