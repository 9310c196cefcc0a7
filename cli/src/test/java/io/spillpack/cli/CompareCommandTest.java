package io.spillpack.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import io.spillpack.cli.race.Contender;
import io.spillpack.frame.Compression;
import io.spillpack.internal.settings.Settings;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class CompareCommandTest extends CommandTest {
  private static final byte[][] PARTITIONS = {rows(3), rows(9000), new byte[0], rows(200)};
  private static final int RAW_BYTES = 36 * 9203;

  static Stream<Named<Contender>> formats() {
    return Stream.of(Contender.STOCK_LZ4, Contender.STOCK_ZSTD, Contender.of(Compression.auto()))
        .map(contender -> Named.of(contender.name(), contender));
  }

  @ParameterizedTest
  @MethodSource("formats")
  void eachStreamOfAShuffleFileIsMeasuredOnItsOwn(Contender format) throws IOException {
    file("0c/shuffle_0_0_0.data", compress(format, PARTITIONS));
    file("30/shuffle_0_0_0.index", new byte[16]);
    file("1f/shuffle_0_0_0.checksum.ADLER32", new byte[] {(byte) 0xC5});
    file("notes.txt", new byte[] {'h', 'i'});
    Files.createSymbolicLink(directory.resolve("0c/loop"), directory);

    JsonObject report = sizes(directory, directory.resolve("0c")).succeeded().json();

    assertThat(report.get("rawBytes").getAsInt()).isEqualTo(RAW_BYTES);
    assertThat(report.get("streams").getAsInt()).isEqualTo(3);
    assertThat(report.get("files").getAsInt()).isEqualTo(1);
    assertThat(report.get("limited").getAsBoolean()).isFalse();
    Map<String, JsonObject> codecs = byCodec(report);
    assertThat(codecs.keySet()).startsWith("stock lz4", "stock zstd");
    for (String codec : Compression.codecNames()) {
      assertThat(codecs.get(codec).get("storedBytes").getAsInt())
          .isEqualTo(compress(Contender.of(Compression.of(codec)), PARTITIONS).length);
    }
  }

  @Test
  void readsAndPredictsBlocksThatReferToEarlierOnes() throws IOException {
    byte[] raw = distantRepeats();
    byte[] linked = linked(raw);
    assertThat(linked).hasSizeLessThan(raw.length / 2);
    for (byte[] given : new byte[][] {linked, compress(Contender.STOCK_LZ4, raw)}) {
      JsonObject report = sizes(file("shuffle_0_0_0.data", given)).succeeded().json();
      assertThat(report.get("rawBytes").getAsInt()).isEqualTo(raw.length);
      assertThat(byCodec(report).get("auto").get("storedBytes").getAsInt())
          .isEqualTo(linked.length);
    }
  }

  @Test
  void aSampleSeesRepeatsThatLieFurtherApartThanItsPieces() throws IOException {
    Random random = new Random(1);
    byte[] repeated = new byte[100_000];
    byte[] fresh = new byte[50_000];
    random.nextBytes(repeated);
    ByteArrayOutputStream stream = new ByteArrayOutputStream();
    for (int copy = 0; copy < 100; copy++) {
      random.nextBytes(fresh);
      stream.writeBytes(repeated);
      stream.writeBytes(fresh);
    }
    byte[] raw = stream.toByteArray();
    int truth = linked(raw).length;
    assertThat(truth).isLessThan(raw.length / 2);

    Path shuffle = file("shuffle_0_0_0.data", compress(Contender.STOCK_LZ4, raw));
    JsonObject report = sizes("--limit", "3m", shuffle).succeeded().json();

    assertThat(report.get("limited").getAsBoolean()).isTrue();
    assertThat(byCodec(report).get("auto").get("totalStoredBytes").getAsInt())
        .isCloseTo(truth, withinPercentage(10));
  }

  @Test
  void readsWhatSampleDirKept() throws IOException {
    Compression sampling =
        Settings.parse(
                "spillpack.", List.of(), Map.of("spillpack.sample.dir", directory.toString()))
            .spillCompression()
            .orElseThrow();
    compress(Contender.of(sampling), PARTITIONS);
    assertThat(sizes(directory).succeeded().json().get("rawBytes").getAsInt()).isEqualTo(RAW_BYTES);
  }

  @Test
  void eachFigureStandsBesideStockLz4AndZstd() throws IOException {
    Path file = file("spill", compress(Contender.STOCK_LZ4, rows(500)));
    Map<String, JsonObject> codecs =
        byCodec(run("compare", "--json", "--rounds", 1, file).succeeded().json());

    JsonObject pglz = codecs.get("pglz");
    Map.of(
            "storedBytes",
            "storedBytes",
            "writeSpeed",
            "writeMBPerSecond",
            "readSpeed",
            "readMBPerSecond")
        .forEach(
            (ratio, figure) -> {
              double value = pglz.get(figure).getAsDouble();
              assertThat(pglz.getAsJsonObject("overStockLz4").get(ratio).getAsDouble())
                  .isCloseTo(
                      value / codecs.get("stock lz4").get(figure).getAsDouble(),
                      withinPercentage(1));
              assertThat(pglz.getAsJsonObject("overStockZstd").get(ratio).getAsDouble())
                  .isCloseTo(
                      value / codecs.get("stock zstd").get(figure).getAsDouble(),
                      withinPercentage(1));
            });
    assertThat(run("compare", "--rounds", 1, file).succeeded().text())
        .startsWith("18,000 bytes in 1 stream from 1 file (1 stock lz4).\n")
        .containsPattern("stock lz4 +[\\d.]+( +[\\d,]+ +1.00 +[\\d.]+){3}\n");
  }

  @ParameterizedTest
  @MethodSource("formats")
  void theLimitIsKeptAndOwnedUpTo(Contender format) throws IOException {
    Path file = file("spill", compress(format, PARTITIONS));
    JsonObject report = sizes("--limit", "100k", file).succeeded().json();
    assertThat(report.get("rawBytes").getAsInt()).isBetween(102_400 * 7 / 8, 102_400);
    assertThat(report.get("limited").getAsBoolean()).isTrue();
    assertThat(sizes("--limit", RAW_BYTES, file).json().get("limited").getAsBoolean()).isFalse();
  }

  @ParameterizedTest
  @MethodSource("formats")
  void aDamagedFileStopsItUnlessSkipped(Contender format) throws IOException {
    byte[] whole = compress(format, PARTITIONS);
    file("sound", whole);
    Path cut = file("cut", Arrays.copyOf(whole, whole.length - 30));
    int lastStream = whole.length - compress(format, PARTITIONS[3]).length;
    sizes(directory).failed(3, cut + " at offset " + lastStream, "--skip-damaged");

    Outcome skipping = sizes("--skip-damaged", directory);
    assertThat(skipping.status).isZero();
    assertThat(skipping.errors).contains("leaving out", cut.toString());
    assertThat(skipping.json().get("rawBytes").getAsInt()).isEqualTo(RAW_BYTES);
    assertThat(skipping.json().get("damagedFiles").getAsInt()).isEqualTo(1);
  }

  @Test
  void withNothingToMeasureItFails() throws IOException {
    sizes(directory).failed(3, "found no Spillpack data");
    sizes(directory.resolve("missing")).failed(3, "missing: No such file");
    sizes(file("plain", rows(1))).failed(3, "plain is neither");
  }

  /** The shuffle that dominates on disk gains nothing, and most of the raw bytes gain much. */
  @ParameterizedTest
  @MethodSource("formats")
  void aSmallSampleOfAMixedDirectoryPredictsEachShuffle(Contender format) throws IOException {
    Random random = new Random(1);
    for (int map = 0; map < 12; map++) {
      byte[] noise = new byte[200_000];
      random.nextBytes(noise);
      file("shuffle_0_" + map + "_0.data", compress(format, noise));
      file(
          "shuffle_2_" + map + "_0.data", compress(format, rows(9000 + map), rows(4000), rows(40)));
      // Its start says nothing of its end.
      file("shuffle_10_" + map + "_0.data", compress(format, new byte[900_000], rows(3000)));
    }

    JsonObject truth = sizes(directory).succeeded().json();
    JsonObject estimate = sizes("--limit", "2m", directory).succeeded().json();

    assertThat(truth.get("limited").getAsBoolean()).isFalse();
    assertThat(estimate.get("limited").getAsBoolean()).isTrue();
    assertThat(autoOverLz4(estimate).keySet())
        .containsExactly("shuffle 0", "shuffle 2", "shuffle 10", "all");
    autoOverLz4(truth)
        .forEach(
            (name, ratio) ->
                assertThat(autoOverLz4(estimate).get(name))
                    .as(name)
                    .isCloseTo(ratio, withinPercentage(10)));
  }

  @Test
  void aLittleNoiseIsNotLostAmongRowsThatShrinkToNothing() throws IOException {
    byte[] noise = new byte[60_000];
    new Random(1).nextBytes(noise);
    for (int map = 0; map < 20; map++) {
      byte[] partition = map == 7 ? noise : new byte[600_000];
      file("shuffle_0_" + map + "_0.data", compress(Contender.STOCK_LZ4, partition));
    }
    assertThat(autoOverLz4(sizes("--limit", "1m", directory).succeeded().json()).get("all"))
        .isCloseTo(autoOverLz4(sizes(directory).json()).get("all"), withinPercentage(10));
  }

  @Test
  void flinksRawSpillsTakeTheirOwnSizeUnderStockWhateverTheSample() throws IOException {
    file("rows.channel", rows(30_000));
    file("zeros.channel", new byte[2_000_000]);
    JsonObject report = sizes("--limit", "512k", directory).succeeded().json();
    assertThat(byCodec(report).get("stock lz4").get("totalStoredBytes").getAsInt())
        .isEqualTo(3_080_000);
  }

  /** Permissions would not stop root, and a path that is too long stops everyone. */
  @Test
  void anUnreadableFolderOrFileNameIsCountedAndSkipped() throws Exception {
    file("sound", compress(Contender.STOCK_LZ4, PARTITIONS));
    try {
      shell(
          "cp sound \"$(printf 'latin-\\351')\"; name=$(printf %0200d 0); mkdir deep;"
              + " for _ in $(seq 25); do mkdir up; mv deep up/$name; mv up deep; done");
      Outcome outcome = sizes(directory);
      assertThat(outcome.status).as(outcome.errors).isZero();
      assertThat(outcome.json().get("unreadablePaths").getAsInt()).isEqualTo(2);
      assertThat(outcome.json().get("rawBytes").getAsInt()).isEqualTo(RAW_BYTES);
    } finally {
      shell("rm -r deep latin-*");
    }
  }

  @Test
  void longWorkShowsProgress() throws IOException {
    AtomicLong nanos = new AtomicLong();
    clock = () -> nanos.addAndGet(5_000_000_000L);
    Outcome outcome =
        pipe(compress(Contender.STOCK_ZSTD, rows(10)), "compare", "--json", "--rounds", 0, "-");
    assertThat(outcome.errors).contains("reading: 360 bytes", "compressing with pglz");
    assertThat(outcome.json().get("rawBytes").getAsInt()).isEqualTo(360);
  }

  private Outcome sizes(Object... arguments) {
    return run(
        Stream.concat(Stream.of("compare", "--json", "--rounds", 0), Stream.of(arguments))
            .toArray());
  }

  private void shell(String script) throws Exception {
    assertThat(
            new ProcessBuilder("sh", "-ec", script).directory(directory.toFile()).start().waitFor())
        .isZero();
  }

  private static Map<String, Double> autoOverLz4(JsonObject report) {
    Map<String, Double> ratios = new LinkedHashMap<>();
    for (JsonElement line : report.getAsJsonArray("shuffles")) {
      JsonObject bytes = line.getAsJsonObject().getAsJsonObject("storedBytes");
      ratios.put(
          line.getAsJsonObject().get("name").getAsString(),
          bytes.get("auto").getAsDouble() / bytes.get("stock lz4").getAsDouble());
    }
    JsonObject overall = byCodec(report).get("auto").getAsJsonObject("overStockLz4");
    ratios.put("all", overall.get("storedBytes").getAsDouble());
    return ratios;
  }

  private static Map<String, JsonObject> byCodec(JsonObject report) {
    Map<String, JsonObject> codecs = new LinkedHashMap<>();
    for (JsonElement codec : report.getAsJsonArray("codecs")) {
      codecs.put(codec.getAsJsonObject().get("codec").getAsString(), codec.getAsJsonObject());
    }
    return codecs;
  }
}
