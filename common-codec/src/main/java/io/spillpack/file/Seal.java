package io.spillpack.file;

import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.UserDefinedFileAttributeView;
import java.util.concurrent.ThreadLocalRandom;

/**
 * The proof that a file is one of ours, and not a later one with the same path and inode. ext4 and
 * XFS give a deleted file's inode to the very next file, so the inode alone proves nothing.
 *
 * <p>Either the file carries a mark that no later one has, or it is pinned, so that its inode is
 * not freed until the seal is closed. A mark is preferred, because a pin keeps the bytes of a file
 * that somebody else has deleted on disk until its owner notices.
 */
interface Seal extends Closeable {
  /** A way to seal a file that has just been created. */
  interface Maker {
    Seal putOn(Path path) throws IOException;
  }

  /** Proves nothing, which will do for a file that is only read. */
  Seal NONE = path -> true;

  /** Returns whether the file at the path, which has the sealed file's inode, is that file. */
  boolean isOn(Path path) throws IOException;

  @Override
  default void close() throws IOException {}

  /** Seals a file in the first way that its file system allows. */
  static Seal best(Path path) throws IOException {
    try {
      return attribute(path);
    } catch (IOException noAttributes) {
      try {
        return link(path);
      } catch (IOException | UnsupportedOperationException noLinks) {
        return descriptor(path);
      }
    }
  }

  /** Marks the file with an extended attribute of a random name. */
  static Seal attribute(Path path) throws IOException {
    String mark = randomName();
    attributesOf(path).write(mark, ByteBuffer.wrap(new byte[1]));
    return found -> {
      try {
        return attributesOf(found).list().contains(mark);
      } catch (AccessDeniedException anotherUsers) {
        return false;
      }
    };
  }

  /** Pins the file with a hidden hard link beside it. */
  static Seal link(Path path) throws IOException {
    Path link = Files.createLink(path.resolveSibling("." + randomName()), path);
    if (!Files.isSameFile(link, path)) {
      Files.delete(link);
      throw new IOException("the file system gives each link an inode of its own");
    }
    return new Seal() {
      @Override
      public boolean isOn(Path found) throws IOException {
        try {
          return Files.isSameFile(link, found);
        } catch (NoSuchFileException unpinned) {
          return false;
        }
      }

      @Override
      public void close() throws IOException {
        Files.deleteIfExists(link);
      }
    };
  }

  /** Pins the file by keeping it open. */
  static Seal descriptor(Path path) throws IOException {
    RandomAccessFile open = new RandomAccessFile(path.toFile(), "r");
    return new Seal() {
      @Override
      public boolean isOn(Path found) throws IOException {
        return open.getFD().valid();
      }

      @Override
      public void close() throws IOException {
        open.close();
      }
    };
  }

  private static String randomName() {
    return "spillpack." + Long.toHexString(ThreadLocalRandom.current().nextLong());
  }

  private static UserDefinedFileAttributeView attributesOf(Path path) throws IOException {
    UserDefinedFileAttributeView view =
        Files.getFileAttributeView(
            path, UserDefinedFileAttributeView.class, LinkOption.NOFOLLOW_LINKS);
    if (view == null) {
      throw new IOException("the file system has no extended attributes");
    }
    return view;
  }
}
