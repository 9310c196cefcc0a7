package io.spillpack.codec.pglz;

import static io.spillpack.codec.pglz.PglzStrategy.ALWAYS;
import static io.spillpack.codec.pglz.PglzStrategy.DEFAULT;
import static io.spillpack.codec.pglz.Streams.compress;
import static io.spillpack.codec.pglz.Streams.decompress;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import io.spillpack.CorruptDataException;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class PglzTest {
  private static final HexFormat HEX = HexFormat.of();

  @ParameterizedTest
  @MethodSource("io.spillpack.codec.pglz.Vector#all")
  void encodesAndRefusesAsPostgresDid(Vector vector) {
    byte[] raw = vector.file("raw");
    assertThat(compress(raw, DEFAULT)).isEqualTo(vector.pglzAccepts() ? vector.file("pglz") : null);
    assertThat(compress(raw, ALWAYS))
        .isEqualTo(vector.alwaysAccepts() ? vector.file("always") : null);
  }

  @ParameterizedTest
  @MethodSource("io.spillpack.codec.pglz.Vector#all")
  void decodesWhatPostgresWrote(Vector vector) {
    byte[] raw = vector.file("raw");
    if (vector.pglzAccepts()) {
      assertThat(decompress(vector.file("pglz"), raw.length, true)).isEqualTo(raw);
    }
    if (vector.alwaysAccepts()) {
      assertThat(decompress(vector.file("always"), raw.length, true)).isEqualTo(raw);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "'', , ",
    "aaaa, , ",
    "aaaaa, , 02610101",
    "abcXabcYaaaaaaaaaaaa, , 00616263586162635902610801",
    "abcabcabcabcabcabcabcabcabcabcabcabc, 086162630f030f, 086162630f030f"
  })
  void encodesShortInputs(String input, String byDefault, String always) {
    assertThat(hex(compress(input.getBytes(US_ASCII), DEFAULT))).isEqualTo(byDefault);
    assertThat(hex(compress(input.getBytes(US_ASCII), ALWAYS))).isEqualTo(always);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "a run,                   02410001,             4, 41414141, 41414141",
    "a match that overshoots, 02410f01ff,           4, 41414141, 41414141",
    "spare flag bits,         fe41,                 1, 41,       41",
    "a spare flag byte,       00010203040506070800, 8, ,         0102030405060708",
    "distance zero,           02410000,             4, ,         ",
    "before the start,        02410002,             4, ,         ",
    "a cut short match,       024100,               4, ,         ",
    "a cut long match,        02410f01,            19, ,         ",
    "too little,              0041,                 2, ,         41",
    "too much,                004142,               1, ,         41",
    "damage after the prefix, 02410000,             1, ,         41",
    "nothing from nothing,    '',                   0, '',       ''",
    "nothing from something,  0041,                 0, ,         ''"
  })
  void acceptsAndRejectsAsPostgresDoes(
      String name, String stream, int capacity, String whole, String prefix) {
    assertThat(hex(decompress(HEX.parseHex(stream), capacity, true))).isEqualTo(whole);
    assertThat(hex(decompress(HEX.parseHex(stream), capacity, false))).isEqualTo(prefix);
  }

  @Test
  void rejectionSaysWhereAndWhy() {
    assertThatThrownBy(() -> Pglz.decompress(HEX.parseHex("ff02410002"), 1, 4, new byte[4], 0, 4))
        .isInstanceOf(CorruptDataException.class)
        .hasMessageEndingWith("offset 2: pglz match has distance 2 after 1 decoded bytes");
  }

  @Test
  void decodesTheDistanceThatTheEncoderNeverWrites() {
    // 4,096 literals in groups of eight, then a match of three bytes from 4,095 back.
    byte[] stream = new byte[512 * 9 + 3];
    System.arraycopy(HEX.parseHex("000a0b0c0d"), 0, stream, 0, 5);
    System.arraycopy(HEX.parseHex("01f0ff"), 0, stream, 512 * 9, 3);
    assertThat(decompress(stream, 4099, true)).endsWith(0x0b, 0x0c, 0x0d);
  }

  @Test
  void everyPrefixDecodesFromTheStartOfTheStream() {
    Vector vector = Vector.named("firstmatch-909");
    byte[] raw = vector.file("raw");
    byte[] stream = vector.file("pglz");
    for (int length = 0; length <= raw.length; length++) {
      // Nine bits for each literal, and the rest of a match that starts on the last byte.
      byte[] start = Arrays.copyOf(stream, Math.min(stream.length, (9 * length + 7) / 8 + 2));
      assertThat(decompress(start, length, false)).isEqualTo(Arrays.copyOf(raw, length));
    }
  }

  @Test
  void noStreamExpandsPastTheBound() {
    byte[] stream = compress(new byte[1 << 20], ALWAYS);
    assertThat(Pglz.maxDecompressedLength(stream.length)).isBetween(1L << 20, 1_100_000L);
  }

  @Test
  void theLimitOfALongInputRoundsDownToHundreds() {
    assertThat(DEFAULT.lengthLimit(21_474_836)).isEqualTo(16_106_127);
    assertThat(DEFAULT.lengthLimit(21_474_837)).isEqualTo(16_106_100);
  }

  @Test
  void needsItsWholeRoomBeforeItStarts() {
    assertThatThrownBy(() -> Pglz.compress(new byte[100], 0, 100, new byte[103], 0, DEFAULT))
        .isInstanceOf(IndexOutOfBoundsException.class);
  }

  @Test
  void randomValuesSurviveAndDamageStaysInBounds() {
    for (int seed = 0; seed < 500; seed++) {
      SplittableRandom random = new SplittableRandom(seed);
      byte[] value = RandomValues.value(random);
      byte[] stream = compress(value, ALWAYS);
      if (stream != null) {
        assertThat(decompress(stream, value.length, true)).as("seed %d", seed).isEqualTo(value);
        byte[] damaged = RandomValues.damage(stream, random);
        int capacity = RandomValues.capacity(value.length, random);
        assertThat(decompress(damaged, capacity, true))
            .as("seed %d", seed)
            .isIn(null, decompress(damaged, capacity, false));
      }
    }
  }

  @Test
  void threadsDoNotDisturbOneAnother() throws Exception {
    List<Callable<Boolean>> tasks = new ArrayList<>();
    for (Vector vector : Vector.all()) {
      byte[] raw = vector.file("raw");
      byte[] expected = vector.pglzAccepts() ? vector.file("pglz") : null;
      for (int copy = 0; copy < 10; copy++) {
        tasks.add(() -> Arrays.equals(compress(raw, DEFAULT), expected));
      }
    }
    ExecutorService threads = Executors.newFixedThreadPool(16);
    try {
      for (Future<Boolean> same : threads.invokeAll(tasks)) {
        assertThat(same.get()).isTrue();
      }
    } finally {
      threads.shutdown();
    }
  }

  @Test
  void allocatesNothingOnceWarm() throws CorruptDataException {
    byte[] raw = Vector.named("small-1023").file("raw");
    byte[] stream = new byte[Pglz.maxCompressedLength(raw.length)];
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    int calls = 200;
    // The best of several rounds, as the JVM allocates on this thread while it links and compiles.
    long least = Long.MAX_VALUE;
    for (int round = 0; round < 10; round++) {
      long before = threads.getCurrentThreadAllocatedBytes();
      for (int call = 0; call < calls; call++) {
        int length = Pglz.compress(raw, 0, raw.length, stream, 0, DEFAULT);
        Pglz.decompress(stream, 0, length, raw, 0, raw.length);
      }
      least = Math.min(least, threads.getCurrentThreadAllocatedBytes() - before);
    }
    assertThat(least).isLessThan(calls);
  }

  private static String hex(byte[] bytes) {
    return bytes == null ? null : HEX.formatHex(bytes);
  }
}
