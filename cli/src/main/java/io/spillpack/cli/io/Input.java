package io.spillpack.cli.io;

import io.spillpack.CorruptDataException;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** A file, a pipe or standard input, which knows its position and puts its name in its errors. */
public final class Input extends InputStream {
  /** The most that is read into memory whole. PostgreSQL's values end there too. */
  public static final int MAX_WHOLE_LENGTH = 1 << 30;

  private static final int BUFFER_SIZE = 64 * 1024;

  private final String name;
  private final long size;
  private final BufferedInputStream source;
  private long position;
  private boolean exhausted;

  private Input(String name, long size, InputStream source) {
    this.name = name;
    this.size = size;
    this.source = new BufferedInputStream(source, BUFFER_SIZE);
  }

  public static Input open(String argument, StandardStreams streams) throws IOException {
    if (argument.equals(StandardStreams.NAME)) {
      return new Input("standard input", 0, streams.input);
    }
    try {
      // Not Files.newInputStream, which tries to seek in a pipe.
      File file = new File(argument);
      return new Input(argument, file.length(), new FileInputStream(file));
    } catch (IOException failure) {
      throw new FileFailure("read", argument, failure);
    }
  }

  /** Opens a path, which may lie in an archive. */
  public static Input open(Path file, StandardStreams streams) throws IOException {
    if (file.getFileSystem().equals(FileSystems.getDefault())) {
      return open(file.toString(), streams);
    }
    try {
      return new Input(file.toString(), Files.size(file), Files.newInputStream(file));
    } catch (IOException failure) {
      throw new FileFailure("read", file.toString(), failure);
    }
  }

  public static Input of(String name, InputStream source) {
    return new Input(name, 0, source);
  }

  public static Input of(byte[] bytes) {
    return new Input("memory", bytes.length, new ByteArrayInputStream(bytes));
  }

  public String name() {
    return name;
  }

  /** Returns the length of the file, or zero for a pipe. */
  public long size() {
    return size;
  }

  public long position() {
    return position;
  }

  /** Returns whether the last read found the end. */
  public boolean isExhausted() {
    return exhausted;
  }

  /** Returns the next bytes without consuming them; fewer only at the end. */
  public byte[] peek(int length) throws IOException {
    source.mark(length);
    byte[] bytes = new byte[length];
    int count = readNBytes(bytes, 0, length);
    source.reset();
    position -= count;
    return Arrays.copyOf(bytes, count);
  }

  /** Returns the next bytes. Fewer are damage, whose offset the caller must set. */
  public byte[] readExactly(int length) throws IOException {
    byte[] bytes = readNBytes(length);
    if (bytes.length < length) {
      throw new CorruptDataException(
          0, "truncated: found " + bytes.length + " of " + length + " bytes");
    }
    return bytes;
  }

  public byte[] readWhole() throws IOException {
    if (size <= MAX_WHOLE_LENGTH) {
      byte[] bytes = readNBytes(MAX_WHOLE_LENGTH + 1);
      if (bytes.length <= MAX_WHOLE_LENGTH) {
        return bytes;
      }
    }
    throw new IOException(name + " is larger than 1 GiB, the limit for pglz and TOAST");
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
  }

  @Override
  public int read(byte[] target, int offset, int length) throws IOException {
    try {
      int count = source.read(target, offset, length);
      position += Math.max(count, 0);
      exhausted = count < 0;
      return count;
    } catch (IOException failure) {
      throw new FileFailure("read", name, failure);
    }
  }

  @Override
  public void close() throws IOException {
    source.close();
  }
}
