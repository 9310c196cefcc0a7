package io.spillpack.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillpack.testing.Resources;
import io.spillpack.testing.Streams;
import io.spillpack.testing.TestData;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** An owner touches only the files that it created, whatever comes to stand at their paths. */
class ReplacedFileTest extends FileFixture {
  private static final byte[] OURS = TestData.noise(BLOCK, 1);

  /** As long as ours, so that neither a size nor a checksum tells the two streams apart. */
  private static final byte[] THEIRS = TestData.noise(BLOCK, 2);

  @TempDir Path elsewhere;

  enum Way {
    MOVED_AWAY,
    /** The new file then tends to get the old one's inode. */
    DELETED,
    RENAMED_OVER
  }

  @ParameterizedTest
  @EnumSource
  void neitherClosingNorDeletingRemovesTheNewFile(Way way) throws IOException {
    TempFileOwner owner = owner();
    Path deleted = written(owner, "deleted", NONE, OURS);
    List<Path> paths =
        List.of(deleted, written(owner, "left", NONE, OURS), owner.create(NONE).path());
    for (Path path : paths) {
      replace(path, way);
    }

    owner.delete(deleted);
    owner.close();

    for (Path path : paths) {
      assertUntouched(path);
    }
  }

  @ParameterizedTest
  @EnumSource
  void theNewFileIsReadAsAStrangersAndNeverWritten(Way way) throws IOException {
    TempFileOwner owner = owner();
    BufFile file = owner.create(directory.resolve("named"), NONE);
    file.write(OURS);
    file.close();
    BufFileReader early = file.newReader();
    BufFileReader strangers = owner().openReader(file.path());
    replace(file.path(), way);

    assertThatThrownBy(early::read).hasMessageContaining("another file has taken its place");
    assertThatThrownBy(file::newReader).hasMessageContaining("another file has taken its place");
    assertThatThrownBy(() -> owner.reopen(file.path())).hasMessageContaining("no such file");
    assertThat(owner.openReader(file.path()).readAllBytes()).isEqualTo(THEIRS);
    if (way != Way.DELETED) {
      assertThatThrownBy(strangers::read).hasMessageContaining("another file has taken its place");
    }
    assertUntouched(file.path());
  }

  @Test
  void aParkedFileDoesNotAppendToOneOfTheSameSize() throws IOException {
    BufFile file = owner().create(directory.resolve("named"), NONE);
    Files.delete(file.path());
    Files.createFile(file.path());
    file.write(OURS);

    assertThatThrownBy(file::park).hasMessageContaining("another file has taken its place");
    assertThat(file.path()).isEmptyFile();
    Files.delete(file.path());
  }

  @Test
  void aPathMayPassToAnotherOwner() throws IOException {
    TempFileOwner first = owner();
    Files.delete(written(first, "shared", NONE, OURS));
    TempFileOwner second = owner();
    Path path = written(second, "shared", NONE, THEIRS);

    first.close();

    assertThat(second.openReader(path).readAllBytes()).isEqualTo(THEIRS);
  }

  @Test
  void aLinkOrADirectoryAtThePathStays() throws IOException {
    TempFileOwner owner = owner();
    Path link = written(owner, "link", NONE, OURS);
    Files.createSymbolicLink(link, Files.move(link, elsewhere.resolve("moved")));
    Path folder = written(owner, "folder", NONE, OURS);
    Files.delete(folder);
    Files.createDirectory(folder);

    owner.close();

    assertThat(link).isSymbolicLink().exists();
    assertThat(folder).isDirectory();
    Files.delete(link);
  }

  @Test
  void aReplacedFileNoLongerCountsAgainstTheLimit() throws IOException {
    TempFileOwner owner = owner(builder -> builder.tempFileLimit(FRAME + 2));
    Path path = written(owner, "first", NONE, OURS);
    replace(path, Way.MOVED_AWAY);

    assertThat(written(owner, "second", NONE, OURS)).hasSize(FRAME + 2);
    assertUntouched(path);
  }

  @Test
  void nothingKeepsADeletedFileOnceTheOwnerHasLooked() throws IOException {
    TempFileOwner owner = owner();
    Files.delete(written(owner, "first", NONE, OURS));
    owner.create(directory.resolve("second"), NONE).delete();

    assertThat(Resources.filesIn(directory)).isEmpty();
    assertThat(Resources.descriptorsIn(directory)).isEmpty();
  }

  @Test
  void aFileSurvivesThatComesAfterItsDirectoryWasEmptied() throws IOException {
    TempFileOwner owner = owner();
    Path path = written(owner, "named", NONE, OURS);
    for (Path file : Resources.filesIn(directory)) {
      Files.delete(file);
    }
    Files.write(path, Streams.compress(THEIRS, NONE));

    owner.close();

    assertUntouched(path);
  }

  @Test
  void aFileWhoseSealCannotBeReadIsNotTakenForOurs() throws IOException {
    Seal unreadable =
        path -> {
          throw new IOException("Too many open files");
        };
    TempFileOwner owner = owner(builder -> builder.sealer(path -> unreadable));
    owner.create(NONE);
    Path path = owner.create(directory.resolve("named"), NONE).path();
    // In place, so that the inode is sure to be the same.
    Files.write(path, Streams.compress(THEIRS, NONE));

    assertThatThrownBy(owner::close).hasMessageStartingWith("cannot delete " + path);

    assertUntouched(path);
  }

  @Test
  void aFileThatCouldNotBeToldForOursGoesWithItsOwnerOnceItCan() throws IOException {
    AtomicBoolean hasDescriptors = new AtomicBoolean();
    Seal seal =
        path -> {
          if (!hasDescriptors.get()) {
            throw new IOException("Too many open files");
          }
          return true;
        };
    TempFileOwner owner = owner(builder -> builder.sealer(path -> seal));
    BufFile file = owner.create(directory.resolve("named"), NONE);
    assertThatThrownBy(file::delete).hasMessageContaining("Too many open files");

    hasDescriptors.set(true);
    owner.close();

    assertThat(file.path()).doesNotExist();
  }

  @Test
  void onlyThisUserMayReadAFileOfEitherKind() throws IOException {
    TempFileOwner owner = owner();
    for (Path path : List.of(written(owner, "named", NONE, OURS), owner.create(NONE).path())) {
      assertThat(Files.getPosixFilePermissions(path, LinkOption.NOFOLLOW_LINKS))
          .isEqualTo(PosixFilePermissions.fromString("rw-------"));
    }
  }

  private void replace(Path path, Way way) throws IOException {
    byte[] stream = Streams.compress(THEIRS, NONE);
    Path other = elsewhere.resolve(path.getFileName());
    switch (way) {
      case MOVED_AWAY -> Files.move(path, other);
      case DELETED -> Files.delete(path);
      case RENAMED_OVER ->
          Files.move(Files.createFile(other), path, StandardCopyOption.ATOMIC_MOVE);
    }
    Files.write(path, stream);
  }

  /** Also deletes the file, which the fixture would otherwise take for a leak. */
  private static void assertUntouched(Path path) throws IOException {
    assertThat(path).hasBinaryContent(Streams.compress(THEIRS, NONE));
    Files.delete(path);
  }
}
