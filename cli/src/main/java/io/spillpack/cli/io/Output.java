package io.spillpack.cli.io;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Where a command writes. A file changes only on {@link #commit}. Standard output, a pipe or a
 * device cannot be replaced, and is written as the work goes.
 */
public final class Output extends OutputStream {
  private static final int MAX_LINKS = 40;

  private final String name;
  private final OutputStream sink;
  private final @Nullable Replacement replacement;

  private Output(String name, OutputStream sink, @Nullable Replacement replacement) {
    this.name = name;
    this.sink = sink;
    this.replacement = replacement;
  }

  public static Output standard(StandardStreams streams) {
    return new Output("standard output", streams.output, null);
  }

  /** Opens OUT. A new file is no easier to read than {@code origin}, if there is one. */
  static Output open(String argument, @Nullable Path origin, StandardStreams streams)
      throws IOException {
    if (argument.equals(StandardStreams.NAME) || argument.equals("/dev/stdout")) {
      return standard(streams);
    }
    try {
      Path target = followLinks(Path.of(argument).toAbsolutePath());
      if (argument.endsWith("/") || Files.isDirectory(target)) {
        throw new FileSystemException(argument, null, "Is a directory");
      }
      if (isDescriptor(target) || (Files.exists(target) && !Files.isRegularFile(target))) {
        return new Output(argument, new FileOutputStream(target.toFile(), true), null);
      }
      Replacement replacement = Replacement.start(target, origin);
      return new Output(argument, replacement.stream(), replacement);
    } catch (IOException failure) {
      throw new FileFailure("write", argument, failure);
    }
  }

  @Override
  public void write(int value) throws IOException {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public void write(byte[] source, int offset, int length) throws IOException {
    try {
      sink.write(source, offset, length);
    } catch (IOException failure) {
      throw new FileFailure("write", name, failure);
    }
  }

  /** Says that the output is complete. */
  void commit() throws IOException {
    try {
      if (replacement != null) {
        replacement.commit();
      }
    } catch (IOException failure) {
      throw new FileFailure("write", name, failure);
    }
  }

  /** Drops what was written for a file, unless it was committed. */
  @Override
  public void close() throws IOException {
    try (replacement) {
      sink.close();
    }
  }

  /** Returns the file that a link stands for, even if it does not exist, so that the link stays. */
  private static Path followLinks(Path start) throws IOException {
    Path path = start;
    for (int links = 0; Files.isSymbolicLink(path) && !isDescriptor(path); links++) {
      if (links == MAX_LINKS) {
        throw new FileSystemException(start.toString(), null, "Too many levels of symbolic links");
      }
      path = path.resolveSibling(Files.readSymbolicLink(path));
    }
    return path;
  }

  /** Returns whether the path names something that the shell has open, as /dev/fd/3 does. */
  private static boolean isDescriptor(Path path) throws IOException {
    Path directory = path.getParent();
    return directory != null && directory.toRealPath().toString().matches("/dev/fd|/proc/.*/fd");
  }
}
