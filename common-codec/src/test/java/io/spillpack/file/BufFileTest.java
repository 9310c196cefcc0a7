package io.spillpack.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillpack.CorruptDataException;
import io.spillpack.frame.Compression;
import io.spillpack.testing.EveryCodec;
import io.spillpack.testing.Resources;
import io.spillpack.testing.Streams;
import io.spillpack.testing.TestData;
import io.spillpack.testing.Threads;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BufFileTest extends FileFixture {
  private static final byte[] DATA = TestData.mixed(20 * BLOCK, 1);

  @ParameterizedTest
  @ValueSource(ints = {0, 1, BLOCK - 1, BLOCK, BLOCK + 1, 7 * BLOCK})
  void isRescannedAndThenAppendedTo(int length) throws IOException {
    BufFile file = owner().create(AUTO);
    file.write(DATA, 0, length);
    BufFileReader reader = file.newReader();
    for (int scan = 0; scan < 3; scan++) {
      reader.seek(0);
      assertThat(reader.readAllBytes()).isEqualTo(Arrays.copyOf(DATA, length));
    }

    file.write(DATA, length, DATA.length - length);

    assertThat(reader.readAllBytes()).isEqualTo(Arrays.copyOfRange(DATA, length, DATA.length));
    reader.seek(0);
    assertThat(reader.readAllBytes()).isEqualTo(DATA);
  }

  @Test
  void theThreeReadsDifferOnlyAtTheEnd() throws IOException {
    BufFile file = owner().create(AUTO);
    file.write(DATA, 0, 10);
    BufFileReader reader = file.newReader();
    byte[] target = new byte[8];

    assertThat(reader.readExactOrEnd(target, 0, 8)).isTrue();
    assertThatThrownBy(() -> reader.readExactOrEnd(target, 0, 8))
        .isInstanceOf(EOFException.class)
        .hasMessageContainingAll("8 bytes", "2 are left", file.path().toString());
    assertThat(reader.read(target)).isEqualTo(2);

    assertThat(reader.read(target)).isEqualTo(-1);
    assertThat(reader.readExactOrEnd(target, 0, 8)).isFalse();
    assertThatThrownBy(() -> reader.readExact(target, 0, 8)).isInstanceOf(EOFException.class);
    reader.readExact(target, 0, 0);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 7, FRAME - 1, FRAME, FRAME + 1})
  void framesCrossSegmentsAnywhere(int segmentSize) throws IOException {
    int length = segmentSize == 1 ? 40 : 3 * BLOCK;
    BufFile file = owner(builder -> builder.segmentSize(segmentSize)).create(NONE);
    file.write(DATA, 0, length);
    BufFileReader reader = file.newReader();

    assertThat(Resources.filesIn(directory))
        .hasSize((int) (file.storedSize() + segmentSize - 1) / segmentSize)
        .allMatch(segment -> segment.toFile().length() <= segmentSize);
    for (int offset = length - 1; offset >= 0; offset -= 13) {
      reader.seek(offset);
      assertThat(reader.readAllBytes()).isEqualTo(Arrays.copyOfRange(DATA, offset, length));
    }
  }

  @Test
  void segmentsGoToTheDirectoriesInTurn() throws IOException {
    List<Path> disks = List.of(directory.resolve("a"), directory.resolve("b"));
    for (Path disk : disks) {
      Files.createDirectory(disk);
    }
    BufFile file = owner(builder -> builder.directories(disks).segmentSize(FRAME)).create(NONE);
    file.write(DATA);

    assertThat(file.newReader().readAllBytes()).isEqualTo(DATA);
    for (Path disk : disks) {
      assertThat(Resources.filesIn(disk)).hasSize(10);
    }
    file.close();
    assertThat(Resources.filesIn(directory)).isEmpty();
  }

  /** The proposal's pglz wrote past its scratch area on blocks that it nearly managed to shrink. */
  @EveryCodec
  void nearlyRandomBlocksSurviveAndGrowByAHeaderAtMost(String codec) throws IOException {
    byte[] data = TestData.noise(200 * BLOCK, 2);
    for (int block = 0; block < 200; block++) {
      Arrays.fill(data, block * BLOCK, block * BLOCK + block, (byte) 0);
    }
    BufFile file = owner().create(Streams.smallBlocks(codec));
    file.write(data);

    assertThat(file.newReader().readAllBytes()).isEqualTo(data);
    assertThat(file.storedSize()).isLessThanOrEqualTo(200 * FRAME);
  }

  @EveryCodec
  void aClosedFileIsAnOrdinaryStream(String codec) throws IOException {
    Compression compression = Streams.smallBlocks(codec);
    Path path = written(owner(), "named", compression, DATA);

    assertThat(path).hasBinaryContent(Streams.compress(DATA, compression));
    assertThat(statistics.storedBytes()).isEqualTo(Files.size(path));
    assertThat(statistics.rawBytes()).isEqualTo(DATA.length);
    assertThat(statistics.files()).isEqualTo(1);
  }

  @Test
  void anotherOwnerSeeksInAClosedFileAndLeavesItAlone() throws IOException {
    Path path = written(owner(), "named", AUTO, DATA);
    TempFileOwner other = owner();
    BufFileReader reader = other.openReader(path);

    reader.seek(5000);
    assertThat(reader.size()).isEqualTo(DATA.length);
    assertThat(reader.readNBytes(3000)).isEqualTo(Arrays.copyOfRange(DATA, 5000, 8000));
    assertThatThrownBy(() -> other.reopen(path)).hasMessageContaining("no such file");
    other.delete(path);
    other.close();
    assertThat(path).exists();
    assertThatThrownBy(reader::read).hasMessageContaining("closed");
  }

  @Test
  void joinedStreamsOpenAsOneFile() throws IOException {
    byte[] tiny = {1, 2, 3};
    byte[] data = TestData.join(DATA, tiny, tiny, DATA);
    byte[] one = Streams.compress(tiny, AUTO);
    byte[] joined =
        TestData.join(Streams.compress(DATA, AUTO), one, one, Streams.compress(DATA, NONE));
    Path path = Files.write(directory.resolve("joined"), joined);
    BufFileReader reader = owner().openReader(path);

    assertThat(reader.size()).isEqualTo(data.length);
    for (int offset :
        new int[] {data.length - 1, DATA.length + 4, DATA.length, DATA.length - 1, 0}) {
      reader.seek(offset);
      assertThat(reader.readAllBytes()).isEqualTo(Arrays.copyOfRange(data, offset, data.length));
    }
    Files.delete(path);
  }

  @Test
  void aLaterStreamOfAFileIsCheckedLikeTheFirst() throws IOException {
    byte[] stream = Streams.compress(DATA, AUTO);
    byte[] cut = Arrays.copyOf(stream, stream.length - 2);
    Path path = directory.resolve("joined");

    Files.write(path, TestData.join(stream, cut));
    assertThatThrownBy(() -> owner().openReader(path))
        .isInstanceOf(CorruptDataException.class)
        .hasMessageContaining(path + " at offset " + (stream.length + cut.length) + ": truncated");
    Files.write(path, TestData.join(stream, new byte[] {'x'}));
    assertThatThrownBy(() -> owner().openReader(path))
        .hasMessageContaining("offset " + stream.length + ": expected a Spillpack frame");
    Files.delete(path);
  }

  @Test
  void aClosedFileRefusesWritesUntilItIsReopened() throws IOException {
    TempFileOwner owner = owner();
    BufFile file = owner.create(directory.resolve("named"), AUTO);
    assertThatThrownBy(() -> owner.reopen(file.path())).hasMessageContaining("still open");
    file.close();
    file.close();

    assertThat(file.path()).isEmptyFile();
    assertThatThrownBy(() -> file.write(1)).hasMessageContaining("closed");
    owner.reopen(directory.resolve("./named")).write(7);
    assertThat(owner.openReader(file.path()).readAllBytes()).containsExactly(7);
  }

  @Test
  void deletingClosesTheReaders() throws IOException {
    BufFile file = owner().create(AUTO);
    file.write(DATA);
    BufFileReader reader = file.newReader();
    reader.readExact(new byte[1], 0, 1);

    file.close();

    assertThat(statistics.bufferBytes()).isZero();
    assertThatThrownBy(reader::read).hasMessageContaining("closed");
    assertThatThrownBy(file::newReader).hasMessageContaining("deleted");
    assertThatThrownBy(() -> file.write(1)).hasMessageContaining("deleted");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void holdsOneBufferAndOneDescriptorAndNeitherWhileParked() throws IOException {
    int blockSize = Compression.auto().blockSize();
    BufFile file = owner().create(Compression.auto());
    assertHeld(0, 0);
    file.write(TestData.rows(3 * blockSize, 1));
    assertHeld(blockSize, 1);
    file.park();
    assertHeld(0, 0);
    BufFileReader reader = file.newReader();
    assertHeld(0, 0);
    reader.readExact(new byte[1], 0, 1);
    assertHeld(blockSize, 1);
    reader.readExact(new byte[3 * blockSize], 1, 3 * blockSize - 1);
    assertHeld(0, 0);

    assertThat(statistics.peakBufferBytes()).isEqualTo(blockSize);
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file.path())))
        .isEqualTo("rw-------");
  }

  @Test
  void readersOnOtherThreadsFollowAWriter() throws Exception {
    byte[] data = TestData.mixed(300 * BLOCK, 3);
    BufFile file = owner(builder -> builder.segmentSize(5000)).create(AUTO);

    Threads.together(
        4,
        number -> {
          if (number == 0) {
            for (int offset = 0; offset < data.length; offset += 512) {
              file.write(data, offset, 512);
            }
            return;
          }
          byte[] found = new byte[data.length];
          try (BufFileReader reader = file.newReader()) {
            for (int done = 0; done < found.length; Thread.onSpinWait()) {
              done += Math.max(0, reader.read(found, done, found.length - done));
            }
          }
          assertThat(found).isEqualTo(data);
        });
  }

  @Test
  void anInterruptedThreadUsesItAndStaysInterrupted() throws Exception {
    TempFileOwner owner = owner(builder -> builder.segmentSize(3000));

    Threads.together(
        1,
        unused -> {
          Thread.currentThread().interrupt();
          BufFile file = owner.create(AUTO);
          file.write(DATA);
          assertThat(file.newReader().readAllBytes()).isEqualTo(DATA);
          assertThat(owner.openReader(written(owner, "named", AUTO, DATA)).readAllBytes())
              .isEqualTo(DATA);
          owner.close();
          assertThat(Thread.interrupted()).isTrue();
        });
  }

  private void assertHeld(int bufferBytes, int descriptors) throws IOException {
    assertThat(statistics.bufferBytes()).isEqualTo(bufferBytes);
    assertThat(Resources.descriptorsIn(directory)).hasSize(descriptors);
  }
}
