package io.spillpack.flink;

import io.spillpack.CorruptDataException;
import io.spillpack.frame.internal.FrameHeader;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;

/** Reads, and damages, the files that a job has on disk. */
final class Frames {
  /** Stands for bytes that are not a frame. */
  static final String FOREIGN = "foreign";

  /** Lies in the checksum of a frame that holds 256 bytes or more. */
  static final int CHECKSUM_OFFSET = 8;

  /** Flink puts a type, a flag that says "compressed" and a length before each shuffle buffer. */
  static final int BUFFER_HEADER_LENGTH = 8;

  static final int COMPRESSED_FLAG_OFFSET = 2;
  static final int BUFFER_LENGTH_OFFSET = 4;

  /** The event that ends a subpartition is four zeros, and its header has a type of its own. */
  static final int END_OF_PARTITION_LENGTH = BUFFER_HEADER_LENGTH + 4;

  private static final short END_OF_PARTITION_TYPE = 4;

  private Frames() {}

  /** Returns the methods of the frames in a spill file, which may still be growing. */
  static Set<String> inSpillFile(Path file) {
    ByteBuffer bytes = read(file);
    Set<String> methods = new HashSet<>();
    FrameHeader header = new FrameHeader();
    while (bytes.remaining() > FrameHeader.MAX_LENGTH && !methods.contains(FOREIGN)) {
      methods.add(method(header, bytes));
      bytes.position(Math.min(bytes.limit(), bytes.position() + header.frameLength()));
    }
    return methods;
  }

  /** Returns the methods of the compressed buffers in a shuffle file. */
  static Set<String> inShuffleFile(Path file) {
    ByteBuffer bytes = read(file);
    Set<String> methods = new HashSet<>();
    while (findCompressedBuffer(bytes)) {
      int length = bytes.getInt(bytes.position() + BUFFER_LENGTH_OFFSET);
      bytes.position(bytes.position() + BUFFER_HEADER_LENGTH);
      methods.add(method(new FrameHeader(), bytes));
      bytes.position(Math.min(bytes.limit(), bytes.position() + length));
    }
    return methods;
  }

  /** Returns where the header of a shuffle file's first compressed buffer starts. */
  static int firstCompressedBuffer(Path file) {
    ByteBuffer bytes = read(file);
    if (!findCompressedBuffer(bytes)) {
      throw new AssertionError(file + " has no compressed buffer");
    }
    return bytes.position();
  }

  /** Returns whether the producer of a shuffle file of one subpartition has written all of it. */
  static boolean isComplete(Path file) {
    ByteBuffer bytes = read(file);
    int start = bytes.limit() - END_OF_PARTITION_LENGTH;
    return start >= 0
        && bytes.getInt(start) == END_OF_PARTITION_TYPE
        && bytes.getLong(start + BUFFER_LENGTH_OFFSET) == 4;
  }

  static void zero(Path file, int length) throws IOException {
    try (RandomAccessFile bytes = new RandomAccessFile(file.toFile(), "rw")) {
      bytes.write(new byte[length]);
    }
  }

  static void flipBit(Path file, long offset) throws IOException {
    try (RandomAccessFile bytes = new RandomAccessFile(file.toFile(), "rw")) {
      bytes.seek(offset);
      int original = bytes.readByte();
      bytes.seek(offset);
      bytes.write(original ^ 1);
    }
  }

  static void cut(Path file, long length) throws IOException {
    try (RandomAccessFile bytes = new RandomAccessFile(file.toFile(), "rw")) {
      bytes.setLength(length);
    }
  }

  private static boolean findCompressedBuffer(ByteBuffer bytes) {
    while (bytes.remaining() > BUFFER_HEADER_LENGTH + FrameHeader.MAX_LENGTH) {
      int start = bytes.position();
      if (bytes.getShort(start + COMPRESSED_FLAG_OFFSET) == 1) {
        return true;
      }
      int length = BUFFER_HEADER_LENGTH + bytes.getInt(start + BUFFER_LENGTH_OFFSET);
      bytes.position(Math.min(bytes.limit(), start + length));
    }
    return false;
  }

  private static String method(FrameHeader header, ByteBuffer bytes) {
    try {
      header.read(bytes);
      return header.methodName();
    } catch (CorruptDataException notAFrame) {
      return FOREIGN;
    }
  }

  private static ByteBuffer read(Path file) {
    try {
      return ByteBuffer.wrap(Files.readAllBytes(file)).order(ByteOrder.nativeOrder());
    } catch (NoSuchFileException deleted) {
      return ByteBuffer.allocate(0);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
