package io.spillpack.file;

import io.spillpack.internal.Cleanup;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One physical file and the path that it was seen at, where another file may stand later. The file
 * system's key, which on Linux is the inode, tells it from all others that exist, and a {@link
 * Seal} tells a file of our own from those that come after it. Thread-safe.
 */
final class KnownFile {
  /** Who chose a file's path. */
  enum Origin {
    /** We created it under a random name, to which nobody else comes by chance. */
    RANDOM_NAME,
    /** We created it where the caller asked. */
    CALLERS_NAME,
    /** Somebody else's, which is only read, and may be reached through a symbolic link. */
    FOREIGN
  }

  private final Path path;
  private final Origin origin;
  private final @Nullable Object key;
  private final Seal seal;

  KnownFile(Path path, Origin origin, Seal.Maker sealer) throws IOException {
    this.path = path;
    this.origin = origin;
    this.key = attributes(path, origin).fileKey();
    this.seal = sealer.putOn(path);
  }

  /** Takes note of somebody else's file, without changing it. */
  static KnownFile foreign(Path path) throws IOException {
    try {
      return new KnownFile(path, Origin.FOREIGN, unused -> Seal.NONE);
    } catch (IOException cause) {
      throw Segments.failure("read", path, cause);
    }
  }

  Path path() {
    return path;
  }

  /** Returns whether the file is known to have left its path. */
  boolean isGone() {
    try {
      return !isAtPath();
    } catch (IOException cause) {
      return cause instanceof NoSuchFileException;
    }
  }

  /** Returns whether something else is known to stand at the path. */
  boolean isReplaced() {
    try {
      return !isAtPath();
    } catch (IOException nothingSeen) {
      return false;
    }
  }

  /** Fails unless opening the path now would give this file. */
  void checkAtPath() throws IOException {
    if (!isAtPath()) {
      throw new IOException("another file has taken its place");
    }
  }

  /** Opens the file for writing. It must have {@code length} bytes, and the position is there. */
  RandomAccessFile openAtEnd(long length) throws IOException {
    // Asked first, since opening would silently make a new file in place of a deleted one.
    checkAtPath();
    RandomAccessFile opened = new RandomAccessFile(path.toFile(), "rw");
    try {
      long found = opened.length();
      if (found == 0 && origin == Origin.RANDOM_NAME && isReplaced()) {
        // It was deleted in between, so this one has just been made, and no owner would remove it.
        Files.deleteIfExists(path);
      }
      checkAtPath();
      if (found != length) {
        throw new IOException("it has " + found + " bytes, where " + length + " were written");
      }
      opened.seek(length);
      return opened;
    } catch (Throwable cause) {
      Cleanup.after(cause, opened);
      throw cause;
    }
  }

  /** Deletes the file if it is still at its path, and leaves anything else that is there. */
  void delete() throws IOException {
    try {
      boolean isOurs;
      // Closed first, since Windows does not delete a file that is open.
      try (seal) {
        isOurs = isAtPath();
      }
      if (isOurs) {
        Files.delete(path);
      }
    } catch (NoSuchFileException ignored) {
      // Whoever knows the path may delete the file.
    } catch (IOException cause) {
      throw Segments.failure("delete", path, cause);
    }
  }

  /** Lets go of a file that has left its path, so that a deleted one's space is freed. */
  void unseal() throws IOException {
    seal.close();
  }

  private boolean isAtPath() throws IOException {
    BasicFileAttributes found = attributes(path, origin);
    if (!Objects.equals(found.fileKey(), key)) {
      return false;
    }
    try {
      return origin == Origin.FOREIGN || (found.isRegularFile() && seal.isOn(path));
    } catch (IOException unreadable) {
      // Reading a mark takes a descriptor, and a process that has run out must still clean up.
      if (origin == Origin.RANDOM_NAME && !(unreadable instanceof NoSuchFileException)) {
        return true;
      }
      throw unreadable;
    }
  }

  private static BasicFileAttributes attributes(Path path, Origin origin) throws IOException {
    return origin == Origin.FOREIGN
        ? Files.readAttributes(path, BasicFileAttributes.class)
        : Files.readAttributes(path, BasicFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
  }
}
