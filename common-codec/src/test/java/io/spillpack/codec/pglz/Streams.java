package io.spillpack.codec.pglz;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillpack.CorruptDataException;
import java.util.Arrays;

/**
 * Calls pglz on whole arrays, with null for a refusal or a rejection. Each call runs in the middle
 * of larger arrays, and checks that nothing around its range has changed.
 */
final class Streams {
  private static final int MARGIN = 21;
  private static final byte GUARD = 0x5A;

  private Streams() {}

  static byte[] compress(byte[] input, PglzStrategy strategy) {
    byte[] target = guarded(Pglz.maxCompressedLength(input.length));
    int length = Pglz.compress(embed(input), MARGIN, input.length, target, MARGIN, strategy);
    checkGuards(target);
    return length == Pglz.REFUSED ? null : Arrays.copyOfRange(target, MARGIN, MARGIN + length);
  }

  static byte[] decompress(byte[] stream, int capacity, boolean checkComplete) {
    byte[] source = embed(stream);
    byte[] target = guarded(capacity);
    try {
      int length = capacity;
      if (checkComplete) {
        Pglz.decompress(source, MARGIN, stream.length, target, MARGIN, capacity);
      } else {
        length = Pglz.decompressPrefix(source, MARGIN, stream.length, target, MARGIN, capacity);
      }
      return Arrays.copyOfRange(target, MARGIN, MARGIN + length);
    } catch (CorruptDataException rejected) {
      return null;
    } finally {
      checkGuards(target);
    }
  }

  private static byte[] embed(byte[] bytes) {
    byte[] array = guarded(bytes.length);
    System.arraycopy(bytes, 0, array, MARGIN, bytes.length);
    return array;
  }

  private static byte[] guarded(int length) {
    byte[] array = new byte[MARGIN + length + MARGIN];
    Arrays.fill(array, GUARD);
    return array;
  }

  private static void checkGuards(byte[] array) {
    byte[] margins = Arrays.copyOf(array, 2 * MARGIN);
    System.arraycopy(array, array.length - MARGIN, margins, MARGIN, MARGIN);
    assertThat(margins).isEqualTo(guarded(0));
  }
}
