package io.spillpack.cli.io;

import java.io.IOException;
import java.nio.file.FileSystemLoopException;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Searches directories that a running job may be changing, and that are not all ours to read. */
public final class FileFinder {
  private FileFinder() {}

  /** Returns a PATH of the command line, which must be there. */
  public static Path existing(String argument) throws IOException {
    if (argument.matches("(?s)[a-z][a-z0-9]+://.*")) {
      throw new IOException(
          argument + " is a URL, and only local paths are read: copy or mount the files first");
    }
    Path path = Path.of(argument);
    if (!argument.equals(StandardStreams.NAME) && Files.notExists(path)) {
      throw new FileFailure("read", argument, new NoSuchFileException(argument));
    }
    return path;
  }

  /** Finds the regular files at any depth, and follows links. */
  public static void search(
      Path directory, Consumer<Path> found, BiConsumer<Path, FileFailure> unreadable)
      throws IOException {
    Files.walkFileTree(
        directory,
        Set.of(FileVisitOption.FOLLOW_LINKS),
        Integer.MAX_VALUE,
        new SimpleFileVisitor<>() {
          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
            if (attributes.isRegularFile()) {
              found.accept(file);
            }
            return FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult visitFileFailed(Path file, IOException failure) {
            if (!(failure instanceof NoSuchFileException
                || failure instanceof FileSystemLoopException)) {
              unreadable.accept(file, new FileFailure("read", file.toString(), failure));
            }
            return FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult postVisitDirectory(Path listed, IOException failure) {
            return failure == null ? FileVisitResult.CONTINUE : visitFileFailed(listed, failure);
          }
        });
  }
}
