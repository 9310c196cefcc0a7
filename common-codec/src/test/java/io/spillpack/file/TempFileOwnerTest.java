package io.spillpack.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchIOException;

import io.spillpack.testing.CapturedLog;
import io.spillpack.testing.Resources;
import io.spillpack.testing.Threads;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class TempFileOwnerTest extends FileFixture {
  private static final byte[] ONE_BLOCK = new byte[BLOCK];

  /** The size of a closed file of {@link #ONE_BLOCK}, with its end mark. */
  private static final int ONE_BLOCK_FILE = FRAME + 2;

  @Test
  void closingDeletesFilesInEveryState() throws IOException {
    TempFileOwner owner = owner(builder -> builder.segmentSize(500));
    owner.create(NONE);
    owner.create(NONE).write(new byte[3 * BLOCK]);
    owner.create(directory.resolve("open"), NONE).write(new byte[3 * BLOCK]);
    owner.openReader(written(owner, "read", NONE, new byte[3 * BLOCK])).readNBytes(1);
    long onDisk = Resources.bytesIn(directory);

    owner.close();

    assertThat(Resources.filesIn(directory)).isEmpty();
    assertThat(statistics.files()).isEqualTo(4);
    assertThat(statistics.peakDiskBytes()).isEqualTo(onDisk);
    assertThatThrownBy(() -> owner.create(NONE)).hasMessageContaining("closed");
  }

  @Test
  void aFileThatCannotBeDeletedDoesNotSaveTheOthers() throws IOException {
    TempFileOwner owner = owner();
    for (int index = 0; index < 10; index++) {
      written(owner, "file-" + index, NONE, ONE_BLOCK);
    }
    // Permissions would not stop root, but a path that leads through a file stops everyone.
    Path parent = Files.createDirectory(directory.resolve("parent"));
    Path stubborn = written(owner, "parent/stubborn", NONE, ONE_BLOCK);
    Files.delete(stubborn);
    Files.delete(parent);
    Files.createFile(parent);

    assertThatThrownBy(owner::close).hasMessageStartingWith("cannot delete " + stubborn);
    Files.delete(parent);
    assertThat(Resources.filesIn(directory)).isEmpty();
  }

  @Test
  void theLimitMayBeReachedButNotPassed() throws IOException {
    TempFileOwner owner =
        owner(builder -> builder.tempFileLimit(2 * FRAME, "spillpack.temp-file-limit"));
    BufFile first = owner.create(NONE);
    BufFile second = owner.create(NONE);
    for (BufFile file : List.of(first, second)) {
      file.write(ONE_BLOCK);
      file.park();
    }
    second.write(ONE_BLOCK);

    assertThatThrownBy(second::park)
        .hasMessageContainingAll(
            "spillpack.temp-file-limit is " + 2 * FRAME + " bytes", "need " + 3 * FRAME + " bytes");
    assertThat(statistics.peakDiskBytes()).isEqualTo(2 * FRAME);
    assertThat(first.newReader().readAllBytes()).isEqualTo(ONE_BLOCK);
  }

  @Test
  void theLimitCountsCompressedBytesAndDeletingGivesThemBack() throws IOException {
    TempFileOwner owner = owner(builder -> builder.tempFileLimit(2 * BLOCK));
    for (int round = 0; round < 20; round++) {
      owner.delete(written(owner, "named", AUTO, new byte[20 * BLOCK]));
    }
    assertThat(statistics.storedBytes()).isGreaterThan(2 * BLOCK);
  }

  @Test
  void forgetsFilesThatAreGoneBeforeItRefuses() throws IOException {
    TempFileOwner owner = owner(builder -> builder.tempFileLimit(ONE_BLOCK_FILE));
    BufFile second = owner.create(NONE);
    Path first = written(owner, "first", NONE, ONE_BLOCK);
    Files.delete(first);

    second.write(ONE_BLOCK);
    second.park();

    assertThat(statistics.diskBytes()).isEqualTo(FRAME);
    Files.writeString(first, "somebody else's");
    owner.close();
    assertThat(first).hasContent("somebody else's");
    Files.delete(first);
  }

  @Test
  void filesThatAreGoneDoNotAddUpToAFalsePeak() throws IOException {
    TempFileOwner owner = owner();
    for (int index = 0; index < 50; index++) {
      Files.delete(written(owner, "file-" + index % 3, NONE, ONE_BLOCK));
    }
    assertThat(statistics.peakDiskBytes()).isEqualTo(ONE_BLOCK_FILE);
  }

  @Test
  void threadsShareTheLimit() throws Exception {
    TempFileOwner owner = owner(builder -> builder.tempFileLimit(50 * FRAME));

    Threads.together(
        8,
        unused -> {
          BufFile file = owner.create(NONE);
          assertThatThrownBy(() -> file.write(new byte[60 * BLOCK]))
              .hasMessageContaining("temp-file-limit");
        });

    assertThat(statistics.peakDiskBytes()).isEqualTo(50 * FRAME);
  }

  @Test
  void logsEachFileAtOrAboveASizeOnce() throws IOException {
    try (CapturedLog log = new CapturedLog()) {
      TempFileOwner owner = owner(builder -> builder.logTempFiles(ONE_BLOCK_FILE));
      written(owner, "smaller", NONE, new byte[BLOCK - 1]);
      Path vanished = written(owner, "vanished", NONE, ONE_BLOCK);
      Path kept = written(owner, "kept", NONE, ONE_BLOCK);
      written(owner(), "of an owner that logs nothing", NONE, ONE_BLOCK);
      Files.delete(vanished);
      owner.close();
      owner.close();

      assertThat(log.lines())
          .hasSize(2)
          .anyMatch(line -> line.endsWith(vanished + " had " + ONE_BLOCK_FILE + " bytes"))
          .anyMatch(line -> line.endsWith(kept + " had " + ONE_BLOCK_FILE + " bytes"));
    }
  }

  @Test
  void aFailedFileFreesEverythingAndStaysFailed() throws IOException {
    TempFileOwner owner = owner(builder -> builder.tempFileLimit(FRAME));
    BufFile file = owner.create(directory.resolve("named"), NONE);
    file.write(ONE_BLOCK);
    BufFileReader reader = file.newReader();
    reader.seek(BLOCK);
    file.write(ONE_BLOCK);

    IOException first = catchIOException(file::park);

    assertThat(file.path()).doesNotExist();
    assertThat(statistics.bufferBytes()).isZero();
    assertThat(Resources.descriptorsIn(directory)).isEmpty();
    assertThatThrownBy(() -> file.write(1)).cause().isSameAs(first);
    assertThatThrownBy(reader::read).as("no clean end").cause().isSameAs(first);
    assertThatThrownBy(file::close).cause().isSameAs(first);
    file.close();
  }

  @Test
  void aMissingDirectoryIsNamed() {
    Path missing = directory.resolve("missing");
    TempFileOwner owner = owner(builder -> builder.directories(List.of(missing)));

    assertThatThrownBy(() -> owner.create(NONE))
        .hasMessageStartingWith("cannot create a temporary file in " + missing);
    assertThatThrownBy(() -> owner.create(missing.resolve("named"), NONE))
        .hasMessageStartingWith("cannot create " + missing.resolve("named"));
    assertThatThrownBy(() -> owner.openReader(missing)).hasMessageContaining(missing.toString());
  }

  @Test
  void aMissingDirectoryForALaterSegmentLeavesNoEarlierOne() throws IOException {
    List<Path> disks = List.of(directory.resolve("a"), directory.resolve("b"));
    for (Path disk : disks) {
      Files.createDirectory(disk);
    }
    BufFile file = owner(builder -> builder.directories(disks).segmentSize(100)).create(NONE);
    Path other = disks.get(1 - disks.indexOf(file.path().getParent()));
    Files.delete(other);

    assertThatThrownBy(() -> file.write(new byte[2 * BLOCK])).hasMessageContaining(other + ":");
    assertThat(Resources.filesIn(directory)).isEmpty();
  }

  @Test
  void anExistingFileIsNotOverwritten() throws IOException {
    Path path = Files.writeString(directory.resolve("precious"), "data");
    TempFileOwner owner = owner();

    assertThatThrownBy(() -> owner.create(path, NONE)).hasMessageContaining("AlreadyExists");
    owner.close();
    assertThat(path).hasContent("data");
    Files.delete(path);
  }

  @Test
  void aParkedFileThatWasDeletedIsNotMadeAgain() throws IOException {
    BufFile file = owner().create(directory.resolve("named"), NONE);
    file.write(ONE_BLOCK);
    BufFileReader reader = file.newReader();
    Files.delete(file.path());

    assertThatThrownBy(reader::read).hasMessageStartingWith("cannot read " + file.path());
    file.write(ONE_BLOCK);
    assertThatThrownBy(file::park).hasMessageStartingWith("cannot write " + file.path());
    assertThat(file.path()).doesNotExist();
  }
}
