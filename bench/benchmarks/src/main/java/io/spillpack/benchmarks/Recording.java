package io.spillpack.benchmarks;

import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A file of uncompressed streams, each after its length as a big-endian int. */
final class Recording {
  private Recording() {}

  static Path write(Path file, List<byte[]> streams) throws IOException {
    try (DataOutputStream output =
        new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(file)))) {
      for (byte[] stream : streams) {
        output.writeInt(stream.length);
        output.write(stream);
      }
    }
    return file;
  }

  static List<byte[]> read(Path file) throws IOException {
    List<byte[]> streams = new ArrayList<>();
    for (ByteBuffer rest = ByteBuffer.wrap(Files.readAllBytes(file)); rest.hasRemaining(); ) {
      int length = rest.remaining() < Integer.BYTES ? -1 : rest.getInt();
      if (length < 0 || length > rest.remaining()) {
        throw new IOException(
            file + " is no recording: it has no stream at byte " + rest.position());
      }
      byte[] stream = new byte[length];
      rest.get(stream);
      streams.add(stream);
    }
    return streams;
  }
}
