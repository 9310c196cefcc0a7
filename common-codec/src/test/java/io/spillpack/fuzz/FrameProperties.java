package io.spillpack.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillpack.CorruptDataException;
import io.spillpack.Statistics;
import io.spillpack.frame.Compression;
import io.spillpack.frame.FrameDecoder;
import io.spillpack.testing.Streams;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;

final class FrameProperties {
  private FrameProperties() {}

  static void roundTrip(byte[] bytes) throws IOException {
    Input input = new Input(bytes);
    Compression compression = input.nextCompression();
    byte[] data = input.rest();

    byte[] stream = Streams.compress(data, compression);

    assertThat(Streams.decompress(stream)).isEqualTo(data);
    assertThat(Streams.compress(data, compression)).isEqualTo(stream);
  }

  static void decode(byte[] bytes) throws IOException {
    try (InputStream input = Streams.open(bytes)) {
      input.transferTo(OutputStream.nullOutputStream());
    } catch (CorruptDataException damage) {
      assertThat(damage.offset()).isBetween(0L, (long) bytes.length);
    }
    ByteBuffer frame = ByteBuffer.wrap(bytes);
    try {
      new FrameDecoder(Statistics.disabled()).decode(frame, 0, ByteBuffer.allocate(4096));
    } catch (CorruptDataException damage) {
      assertThat(frame.position()).isZero();
    }
  }
}
