package io.spillpack.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/** Bytes of the kinds that take different paths through the codecs. A seed fixes them. */
public final class TestData {
  private static final List<String> WORDS =
      List.of("spill", "shuffle", "row", "größe", "block", "partition", "a");

  private TestData() {}

  /** Returns records as Spark shuffles them: a key, a price that may be NULL, and a name. */
  public static byte[] rows(int length, long seed) {
    Random random = new Random(seed);
    ByteBuffer rows = ByteBuffer.allocate(length + 64);
    for (long key = seed; rows.position() < length; key += random.nextInt(9)) {
      byte[] name = (word(random) + random.nextInt(300)).getBytes(UTF_8);
      int padded = (name.length + 7) & -8;
      boolean priced = random.nextInt(10) > 0;
      rows.order(ByteOrder.BIG_ENDIAN).putInt(32 + padded).order(ByteOrder.LITTLE_ENDIAN);
      rows.putLong(priced ? 0 : 2).putLong(key).putDouble(priced ? random.nextInt(9999) / 1e2 : 0);
      rows.putInt(name.length).putInt(32).put(Arrays.copyOf(name, padded));
    }
    return Arrays.copyOf(rows.array(), length);
  }

  public static byte[] text(int length, long seed) {
    Random random = new Random(seed);
    StringBuilder text = new StringBuilder();
    while (text.length() < length) {
      text.append(word(random)).append(random.nextInt(10)).append(' ');
    }
    return Arrays.copyOf(text.toString().getBytes(UTF_8), length);
  }

  public static byte[] noise(int length, long seed) {
    byte[] noise = new byte[length];
    new Random(seed).nextBytes(noise);
    return noise;
  }

  /** Returns a quarter each of rows, text, noise and zeros. */
  public static byte[] mixed(int length, long seed) {
    int quarter = length / 4;
    return join(
        rows(quarter, seed),
        text(quarter, seed),
        noise(quarter, seed),
        new byte[length - 3 * quarter]);
  }

  public static byte[] join(byte[]... parts) {
    ByteArrayOutputStream joined = new ByteArrayOutputStream();
    Arrays.stream(parts).forEach(joined::writeBytes);
    return joined.toByteArray();
  }

  private static String word(Random random) {
    return WORDS.get(random.nextInt(WORDS.size()));
  }
}
