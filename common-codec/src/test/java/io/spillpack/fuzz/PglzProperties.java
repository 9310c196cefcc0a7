package io.spillpack.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillpack.CorruptDataException;
import io.spillpack.codec.pglz.Pglz;
import io.spillpack.codec.pglz.PglzStrategy;
import io.spillpack.codec.pglz.ToastValue;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

final class PglzProperties {
  private PglzProperties() {}

  static void roundTrip(byte[] bytes) throws IOException {
    Input input = new Input(bytes);
    PglzStrategy strategy = input.nextByte() % 2 == 0 ? PglzStrategy.ALWAYS : PglzStrategy.DEFAULT;
    int wanted = input.nextByte();
    byte[] data = input.rest();
    byte[] stream = new byte[Pglz.maxCompressedLength(data.length)];
    int length = Pglz.compress(data, 0, data.length, stream, 0, strategy);
    if (length == Pglz.REFUSED) {
      return;
    }
    byte[] whole = new byte[data.length];
    Pglz.decompress(stream, 0, length, whole, 0, whole.length);
    assertThat(whole).isEqualTo(data);

    byte[] prefix = new byte[data.length * wanted / 255];
    Pglz.decompressPrefix(stream, 0, length, prefix, 0, prefix.length);
    assertThat(prefix).isEqualTo(Arrays.copyOf(data, prefix.length));
  }

  static void decode(byte[] bytes) {
    Input input = new Input(bytes);
    int length = input.nextShort();
    byte[] stream = input.rest();
    Decoding.checkIsolated(
        length,
        (target, offset) -> {
          Pglz.decompress(stream, 0, stream.length, target, offset, length);
          return length;
        });
    Decoding.checkIsolated(
        length,
        (target, offset) ->
            Pglz.decompressPrefix(stream, 0, stream.length, target, offset, length));
  }

  static List<byte[]> streams() {
    List<byte[]> seeds = new ArrayList<>();
    for (byte[] block : Seeds.blocks()) {
      byte[] stream = new byte[Pglz.maxCompressedLength(block.length)];
      int length = Pglz.compress(block, 0, block.length, stream, 0, PglzStrategy.ALWAYS);
      if (length != Pglz.REFUSED) {
        seeds.add(Input.of(block.length, stream, length));
      }
    }
    return seeds;
  }

  static void toastRoundTrip(byte[] value) throws IOException {
    for (ToastValue.Method method : ToastValue.Method.values()) {
      Optional<ToastValue> compressed = ToastValue.compress(value, method);
      if (compressed.isPresent()) {
        byte[] datum = compressed.get().toDatum();
        assertThat(ToastValue.fromDatum(datum).decompress()).isEqualTo(value);
        assertThat(ToastValue.fromChunks(Arrays.copyOfRange(datum, 4, datum.length)).toDatum())
            .isEqualTo(datum);
      }
    }
  }

  /** As chunks, a value has no length word for the fuzzer to get right first. */
  static void toastDecode(byte[] bytes) {
    for (boolean asChunks : new boolean[] {false, true}) {
      try {
        ToastValue value = asChunks ? ToastValue.fromChunks(bytes) : ToastValue.fromDatum(bytes);
        assertThat(value.decompress()).hasSizeLessThanOrEqualTo(256 * bytes.length);
      } catch (CorruptDataException damage) {
        assertThat(damage.offset()).isBetween(0L, bytes.length + 4L);
      }
    }
  }

  static List<byte[]> toastValues() {
    List<byte[]> seeds = new ArrayList<>();
    for (byte[] block : Seeds.blocks()) {
      for (ToastValue.Method method : ToastValue.Method.values()) {
        ToastValue.compress(block, method)
            .map(ToastValue::toDatum)
            .ifPresent(
                datum -> seeds.addAll(List.of(datum, Arrays.copyOfRange(datum, 4, datum.length))));
      }
    }
    return seeds;
  }
}
