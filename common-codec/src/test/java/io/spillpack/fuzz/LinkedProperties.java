package io.spillpack.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillpack.Statistics;
import io.spillpack.codec.BlockCodec;
import io.spillpack.codec.internal.history.History;
import io.spillpack.codec.internal.history.LinkedCodec;
import io.spillpack.codec.internal.history.MatchFinder;
import io.spillpack.codec.internal.history.ReadHistory;
import io.spillpack.codec.internal.jni.ZstdCodec;
import io.spillpack.testing.TestData;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The method {@code linked} alone, where no chooser and no checksum can hide a fault. */
final class LinkedProperties {
  private static final byte[] PAST = TestData.text(3000, 1);

  /** Leaves the next blocks so near the end of the ring of 768 KiB that they wrap around. */
  private static final List<byte[]> FILLER =
      List.of(new byte[256 * 1024], new byte[256 * 1024], new byte[256 * 1024 - 4000], PAST);

  private LinkedProperties() {}

  /** The input is the length of the blocks, and their bytes. */
  static void roundTrip(byte[] bytes) throws IOException {
    Input input = new Input(bytes);
    int blockLength = Math.max(16, input.nextShort());
    byte[] data = input.rest();
    List<byte[]> blocks = new ArrayList<>(FILLER);
    for (int from = 0; from < data.length; from += blockLength) {
      blocks.add(Arrays.copyOfRange(data, from, Math.min(data.length, from + blockLength)));
    }
    List<byte[]> payloads = compress(blocks);
    ReadHistory source = new ReadHistory(Statistics.disabled());
    History history = source.get();
    for (int index = 0; index < blocks.size(); index++) {
      byte[] block = blocks.get(index);
      byte[] payload = payloads.get(index);
      if (payload.length > 0) {
        byte[] decoded = new byte[block.length];
        LinkedCodec.forReading(history)
            .decompress(payload, 0, payload.length, decoded, 0, decoded.length);
        assertThat(Arrays.mismatch(decoded, block)).as("block %d", index).isEqualTo(-1);
      }
      history.keep(block, 0, block.length);
    }
    source.end();
  }

  /** The ring is full of another stream's bytes each time, and none of those may show through. */
  static void decode(byte[] bytes) {
    Input input = new Input(bytes);
    int length = Math.max(1, input.nextShort());
    byte[] payload = input.rest();
    Decoding.checkIsolated(
        length,
        (target, offset) -> {
          ReadHistory source = new ReadHistory(Statistics.disabled());
          byte[] other = new byte[History.LONGEST_BLOCK];
          Arrays.fill(other, target[0]);
          for (int block = 0; block < 3; block++) {
            source.get().keep(other, 0, other.length);
          }
          source.end();
          try {
            source.get().keep(PAST, 0, PAST.length);
            LinkedCodec.forReading(source.get())
                .decompress(payload, 0, payload.length, target, offset, length);
            return length;
          } finally {
            source.end();
          }
        });
  }

  static List<byte[]> streams() {
    return blocks().stream().map(data -> Input.of(700, data, data.length)).toList();
  }

  static List<byte[]> payloads() throws IOException {
    List<byte[]> seeds = new ArrayList<>();
    for (byte[] block : blocks()) {
      byte[] payload = compress(List.of(PAST, block)).get(1);
      assertThat(payload).isNotEmpty();
      seeds.add(Input.of(block.length, payload, payload.length));
    }
    return seeds;
  }

  private static List<byte[]> blocks() {
    return List.of(
        PAST,
        TestData.cycle(TestData.noise(301, 1), 4000),
        TestData.cycle(TestData.rows(900, 1), 5000),
        TestData.join(TestData.text(700, 2), PAST, TestData.noise(99, 1), PAST));
  }

  /** Gives no bytes for a block that is declined. */
  private static List<byte[]> compress(List<byte[]> blocks) throws IOException {
    List<byte[]> payloads = new ArrayList<>();
    MatchFinder finder = new MatchFinder();
    BlockCodec linked = LinkedCodec.forWriting(finder, new ZstdCodec(1), Integer.MAX_VALUE);
    for (byte[] block : blocks) {
      byte[] payload = new byte[linked.maxCompressedLength(block.length)];
      int length = linked.compress(block, 0, block.length, payload, 0);
      payloads.add(Arrays.copyOf(payload, Math.max(0, length)));
      finder.keep(block.length);
    }
    return payloads;
  }
}
