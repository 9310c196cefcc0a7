package io.spillpack.codec;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.spillpack.frame.Compression;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/** The blocks that every codec must handle. */
final class ContractInputs {
  private ContractInputs() {}

  /** Returns each kind of data at every length up to 255, and around the larger edges. */
  static List<byte[]> all() {
    List<byte[]> blocks = new ArrayList<>();
    int longest = 65_537;
    for (byte[] kind : List.of(new byte[longest], text(longest), rows(longest), noise(longest))) {
      for (int length = 1; length <= 256; length++) {
        blocks.add(Arrays.copyOf(kind, length));
      }
      for (int length : new int[] {4095, 8192, 65_535, 65_536, longest}) {
        blocks.add(Arrays.copyOf(kind, length));
      }
    }
    blocks.add(rows(Compression.MAX_BLOCK_SIZE));
    blocks.add(noise(Compression.MAX_BLOCK_SIZE));
    return blocks;
  }

  /** Returns records as Spark shuffles them, of a number and a string. */
  static byte[] rows(int length) {
    Random random = new Random(1);
    ByteBuffer rows = ByteBuffer.allocate(length + 64);
    for (long id = 0; rows.position() < length; id += random.nextInt(9)) {
      byte[] name = ("item " + random.nextInt(3000)).getBytes(UTF_8);
      int padded = (name.length + 7) & -8;
      rows.order(ByteOrder.BIG_ENDIAN).putInt(24 + padded);
      rows.order(ByteOrder.LITTLE_ENDIAN).putLong(0).putLong(id).putInt(name.length).putInt(24);
      rows.put(Arrays.copyOf(name, padded));
    }
    return Arrays.copyOf(rows.array(), length);
  }

  static byte[] noise(int length) {
    byte[] noise = new byte[length];
    new Random(length).nextBytes(noise);
    return noise;
  }

  private static byte[] text(int length) {
    Random random = new Random(1);
    List<String> words = List.of("spill ", "shuffle ", "row ", "größe ", "block ", "\n");
    StringBuilder text = new StringBuilder();
    while (text.length() < length) {
      text.append(words.get(random.nextInt(words.size()))).append(random.nextInt(10));
    }
    return Arrays.copyOf(text.toString().getBytes(UTF_8), length);
  }
}
