package io.spillpack.fuzz;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillpack.CorruptDataException;
import io.spillpack.file.BufFile;
import io.spillpack.file.BufFileReader;
import io.spillpack.file.TempFileOwner;
import io.spillpack.frame.Compression;
import io.spillpack.testing.Streams;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

final class FileProperties {
  private FileProperties() {}

  /** The data also steers: a byte gives the length of the next write, and where to read. */
  static void roundTrip(byte[] bytes) throws IOException {
    Input input = new Input(bytes);
    Compression compression = input.nextCompression();
    int segmentSize = 256 + input.nextShort();
    byte[] data = input.rest();
    try (TempFileOwner owner = TempFileOwner.builder().segmentSize(segmentSize).build()) {
      BufFile file = owner.create(compression);
      BufFileReader reader = file.newReader();
      for (int size = 0; size < data.length; ) {
        int steering = data[size] & 0xFF;
        int length = Math.min(50 + 8 * steering, data.length - size);
        file.write(data, size, length);
        size += length;
        if (steering % 3 == 0) {
          int offset = size * steering / 255;
          reader.seek(offset);
          assertThat(reader.readAllBytes()).isEqualTo(Arrays.copyOfRange(data, offset, size));
        }
      }
      reader.seek(0);
      assertThat(reader.readAllBytes()).isEqualTo(data);
    }
  }

  /** A file is refused where the stream is, and otherwise reads as it does, from any offset. */
  static void decode(byte[] bytes) throws IOException {
    Path path = Files.write(Files.createTempFile("spillpack-fuzz", ""), bytes);
    try (TempFileOwner owner = TempFileOwner.builder().build()) {
      BufFileReader reader;
      try {
        reader = owner.openReader(path);
      } catch (CorruptDataException damage) {
        assertThat(damage.offset()).isBetween(0L, (long) bytes.length);
        assertThatThrownBy(() -> Streams.decompress(bytes)).hasMessageEndingWith(damage.check());
        return;
      }
      byte[] data = Streams.decompress(bytes);
      reader.seek(data.length / 2);
      assertThat(reader.readAllBytes())
          .isEqualTo(Arrays.copyOfRange(data, data.length / 2, data.length));
    } finally {
      Files.delete(path);
    }
  }
}
