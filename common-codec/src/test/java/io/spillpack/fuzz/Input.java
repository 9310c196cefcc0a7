package io.spillpack.fuzz;

import io.spillpack.frame.Compression;
import java.util.Arrays;
import java.util.List;

/** Takes options off the front of a fuzzer's input. Past its end they are zero. */
final class Input {
  /** Fixed here, so that a new codec does not change what a kept input means. */
  static final List<String> CODECS =
      List.of("auto", "rows", "zstd", "lz4", "snappy", "pglz", "none");

  private final byte[] bytes;
  private int position;

  Input(byte[] bytes) {
    this.bytes = bytes;
  }

  int nextByte() {
    return position < bytes.length ? bytes[position++] & 0xFF : 0;
  }

  int nextShort() {
    return (nextByte() << Byte.SIZE) | nextByte();
  }

  Compression nextCompression() {
    return Compression.of(CODECS.get(nextByte() % CODECS.size()))
        .withBlockSize(Compression.MIN_BLOCK_SIZE + 16 * nextByte());
  }

  byte[] rest() {
    return Arrays.copyOfRange(bytes, position, bytes.length);
  }

  /** Returns the input from which {@link #nextShort} and {@link #rest} give these. */
  static byte[] of(int number, byte[] rest, int length) {
    byte[] input = new byte[2 + length];
    input[0] = (byte) (number >>> Byte.SIZE);
    input[1] = (byte) number;
    System.arraycopy(rest, 0, input, 2, length);
    return input;
  }
}
