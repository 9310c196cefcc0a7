package io.spillpack.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillpack.codec.BlockCodec;
import io.spillpack.codec.internal.Codecs;
import io.spillpack.testing.TestData;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The row codec alone, where neither a fall-back to zstd nor a checksum can hide a fault. */
final class RowProperties {
  private static final BlockCodec ROWS = Codecs.installed().byName("rows");
  private static final byte[] OTHER_BLOCK = TestData.rows(1500, 99);
  private static final int MARGIN = 19;

  private RowProperties() {}

  static void roundTrip(byte[] block) throws IOException {
    if (block.length == 0) {
      return;
    }
    byte[] payload = compress(block, (byte) 0);
    if (payload.length > 0) {
      byte[] decoded = new byte[block.length];
      ROWS.decompress(payload, 0, payload.length, decoded, 0, decoded.length);
      assertThat(decoded).isEqualTo(block);
    }
    // Neither the neighbouring bytes nor what an earlier block left in scratch space may matter.
    compress(OTHER_BLOCK, (byte) 0);
    assertThat(compress(block, (byte) -1)).isEqualTo(payload);
  }

  static void decode(byte[] bytes) {
    Input input = new Input(bytes);
    int length = Math.max(1, input.nextShort());
    byte[] payload = input.rest();
    Decoding.checkIsolated(
        length,
        (target, offset) -> {
          ROWS.decompress(payload, 0, payload.length, target, offset, length);
          return length;
        });
  }

  static List<byte[]> payloads() {
    List<byte[]> seeds = new ArrayList<>();
    for (byte[] block : Seeds.rowBlocks()) {
      byte[] payload = compress(block, (byte) 0);
      if (payload.length > 0) {
        seeds.add(Input.of(block.length, payload, payload.length));
      }
    }
    return seeds;
  }

  /** Returns no bytes for a block that is declined. */
  private static byte[] compress(byte[] block, byte neighbours) {
    byte[] source = new byte[MARGIN + block.length + MARGIN];
    Arrays.fill(source, neighbours);
    System.arraycopy(block, 0, source, MARGIN, block.length);
    byte[] payload = new byte[ROWS.maxCompressedLength(block.length)];
    Arrays.fill(payload, neighbours);
    return Arrays.copyOf(
        payload, Math.max(0, ROWS.compress(source, MARGIN, block.length, payload, 0)));
  }
}
