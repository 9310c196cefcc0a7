package io.spillpack.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillpack.Statistics;
import io.spillpack.frame.Compression;
import io.spillpack.testing.EveryCodec;
import io.spillpack.testing.Resources;
import io.spillpack.testing.Streams;
import io.spillpack.testing.TestData;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.io.TempDir;

/** Holds a BufFile to an array under random operations. {@code -Dseeds=N} runs more of them. */
class BufFileModelTest {
  private static final int SEEDS = Integer.getInteger("seeds", 8);
  private static final int STEPS = 400;

  @TempDir Path directory;

  @EveryCodec
  void behavesLikeAnArray(String codec) {
    for (int seed = 0; seed < SEEDS; seed++) {
      try {
        new Model(codec, seed).run();
      } catch (IOException | RuntimeException | AssertionError failure) {
        throw new AssertionError("seed " + seed, failure);
      }
    }
  }

  private static final class Cursor {
    final BufFileReader reader;
    int position;

    Cursor(BufFileReader reader) {
      this.reader = reader;
    }
  }

  private final class Model {
    private final Random random;
    private final Statistics statistics = new Statistics();
    private final TempFileOwner owner;
    private final boolean named;
    private final int blockSize;
    private final List<Cursor> cursors = new ArrayList<>();

    /** The file is always the first {@link #size} bytes of this. */
    private final byte[] contents;

    private BufFile file;
    private int size;

    Model(String codec, int seed) throws IOException {
      random = new Random(31L * seed + codec.hashCode());
      named = seed % 2 == 1;
      blockSize = 1024 + random.nextInt(seed % 4 < 2 ? 100 : 20_000);
      contents = TestData.mixed(60 * blockSize, seed);
      owner =
          TempFileOwner.builder()
              .directories(List.of(directory))
              .segmentSize(blockSize / 4 + random.nextInt(3 * blockSize))
              .statistics(statistics)
              .build();
      Compression compression = Compression.of(codec).withBlockSize(blockSize);
      file =
          named ? owner.create(directory.resolve("named"), compression) : owner.create(compression);
      cursors.add(new Cursor(file.newReader()));
    }

    void run() throws IOException {
      try (owner) {
        for (int step = 0; step < STEPS; step++) {
          step();
          assertThat(file.size()).isEqualTo(size);
        }
        assertThat(size).isGreaterThan(10 * blockSize);
        assertThat(file.newReader().readAllBytes()).isEqualTo(Arrays.copyOf(contents, size));
        assertThat(statistics.rawBytes()).isEqualTo(size);
        assertThat(Resources.bytesIn(directory))
            .isEqualTo(file.storedSize())
            .isEqualTo(statistics.storedBytes())
            .isEqualTo(statistics.diskBytes());
      }
      assertThat(Resources.filesIn(directory)).isEmpty();
      assertThat(Resources.descriptorsIn(directory)).isEmpty();
      assertThat(statistics.diskBytes()).isZero();
      assertThat(statistics.bufferBytes()).isZero();
      assertThat(statistics.fallbacks()).isZero();
    }

    private void step() throws IOException {
      Cursor cursor = cursors.get(random.nextInt(cursors.size()));
      switch (random.nextInt(16)) {
        case 0, 1, 2, 3, 4 -> write(Math.min(someLength(), contents.length - size));
        case 5, 6, 7 -> read(cursor, someLength());
        case 8, 9 -> readExactly(cursor, someLength());
        case 10, 11 -> seek(cursor, random.nextInt(size + size / 8 + 3) - 1);
        case 12 -> seek(cursor, random.nextBoolean() ? 0 : size);
        case 13 -> skip(cursor, someLength());
        case 14 -> replaceReader(cursor);
        default -> pause();
      }
      assertThat(cursor.reader.tell()).isEqualTo(cursor.position);
    }

    private int someLength() {
      return switch (random.nextInt(8)) {
        case 0 -> random.nextInt(2);
        case 1 -> blockSize - 1 + random.nextInt(3);
        case 2 -> random.nextInt(5 * blockSize);
        default -> random.nextInt(200);
      };
    }

    private void write(int length) throws IOException {
      if (length == 1) {
        file.write(contents[size]);
      } else if (random.nextBoolean()) {
        file.write(contents, size, length);
      } else {
        ByteBuffer source = ByteBuffer.wrap(contents, size, length).asReadOnlyBuffer();
        file.write(source);
        assertThat(source.remaining()).isZero();
      }
      size += length;
    }

    private void read(Cursor cursor, int length) throws IOException {
      int expected = Math.min(length, size - cursor.position);
      byte[] found = new byte[length];
      int count;
      if (length == 1) {
        int value = cursor.reader.read();
        found[0] = (byte) value;
        count = value < 0 ? -1 : 1;
      } else if (random.nextBoolean()) {
        count = cursor.reader.read(found);
      } else {
        ByteBuffer target = ByteBuffer.allocateDirect(length);
        count = cursor.reader.read(target);
        target.flip().get(found, 0, expected);
      }
      assertThat(count).isEqualTo(expected == 0 && length > 0 ? -1 : expected);
      expect(cursor, Arrays.copyOf(found, expected));
    }

    private void readExactly(Cursor cursor, int length) throws IOException {
      byte[] found = new byte[length];
      int left = size - cursor.position;
      if (length <= left) {
        cursor.reader.readExact(found, 0, length);
        expect(cursor, found);
      } else if (left == 0) {
        assertThat(cursor.reader.readExactOrEnd(found, 0, length)).isFalse();
      } else {
        assertThatThrownBy(() -> cursor.reader.readExactOrEnd(found, 0, length))
            .isInstanceOf(EOFException.class);
      }
    }

    private void expect(Cursor cursor, byte[] found) {
      int start = cursor.position;
      cursor.position += found.length;
      assertThat(found).isEqualTo(Arrays.copyOfRange(contents, start, cursor.position));
    }

    private void seek(Cursor cursor, int offset) throws IOException {
      if (offset < 0 || offset > size) {
        assertThatThrownBy(() -> cursor.reader.seek(offset)).isInstanceOf(EOFException.class);
      } else {
        cursor.reader.seek(offset);
        cursor.position = offset;
      }
    }

    private void skip(Cursor cursor, int length) throws IOException {
      int expected = Math.min(length, size - cursor.position);
      assertThat(cursor.reader.skip(length)).isEqualTo(expected);
      cursor.position += expected;
    }

    private void replaceReader(Cursor cursor) throws IOException {
      if (cursors.size() == 4) {
        cursor.reader.close();
        cursors.remove(cursor);
      }
      cursors.add(new Cursor(named ? owner.openReader(file.path()) : file.newReader()));
    }

    private void pause() throws IOException {
      if (named && random.nextBoolean()) {
        file.close();
        assertThat(Streams.decompress(Files.readAllBytes(file.path())))
            .isEqualTo(Arrays.copyOf(contents, size));
        file = owner.reopen(file.path());
      } else {
        file.park();
      }
    }
  }
}
