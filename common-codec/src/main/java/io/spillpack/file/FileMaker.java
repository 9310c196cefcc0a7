package io.spillpack.file;

import io.spillpack.file.KnownFile.Origin;
import io.spillpack.internal.Cleanup;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** Creates and seals one owner's empty files, which only this user may read. Thread-safe. */
final class FileMaker {
  private final List<Path> directories;
  private final Seal.Maker sealer;
  private int nextDirectory;

  FileMaker(List<Path> directories, Seal.Maker sealer) {
    this.directories = directories;
    this.sealer = sealer;
    // Many owners with one small file each must not all pick the first directory.
    this.nextDirectory = ThreadLocalRandom.current().nextInt(directories.size());
  }

  /** Creates a file under a new name, in the directory whose turn it is. */
  KnownFile createSegment() throws IOException {
    Path directory = nextDirectory();
    try {
      return seal(Files.createTempFile(directory, "spillpack-", ".tmp"), Origin.RANDOM_NAME);
    } catch (IOException cause) {
      throw Segments.failure("create a temporary file in", directory, cause);
    }
  }

  /** Creates a file at the caller's path, and fails if that is taken. */
  KnownFile createAt(Path path) throws IOException {
    try {
      if (path.getFileSystem().supportedFileAttributeViews().contains("posix")) {
        Files.createFile(
            path,
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
      } else {
        Files.createFile(path);
      }
      return seal(path, Origin.CALLERS_NAME);
    } catch (IOException cause) {
      throw Segments.failure("create", path, cause);
    }
  }

  private KnownFile seal(Path created, Origin origin) throws IOException {
    try {
      return new KnownFile(created, origin, sealer);
    } catch (NoSuchFileException alreadyGone) {
      throw alreadyGone;
    } catch (Throwable cause) {
      Cleanup.after(cause, () -> Files.deleteIfExists(created));
      throw cause;
    }
  }

  private synchronized Path nextDirectory() {
    nextDirectory = (nextDirectory + 1) % directories.size();
    return directories.get(nextDirectory);
  }
}
