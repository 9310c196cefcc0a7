package io.spillpack.golden;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;

import io.spillpack.codec.internal.Codecs;
import io.spillpack.codec.internal.rows.RowBlocks;
import io.spillpack.frame.Compression;
import io.spillpack.frame.internal.FrameHeader;
import io.spillpack.testing.Streams;
import io.spillpack.testing.TestData;
import io.spillpack.testing.rows.Framing;
import io.spillpack.testing.rows.Seeds;
import io.spillpack.testing.rows.Specimen;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Streams that earlier releases wrote, and the digests of what they hold. */
final class GoldenStreams {
  static final Path DIRECTORY = Path.of("src/test/resources/golden");
  static final String SUFFIX = ".spk";

  private static final Path DIGESTS = DIRECTORY.resolve("decoded.sha256");
  private static final int SEEDS_TRIED = 100;

  private GoldenStreams() {}

  static List<String> builtInMethods() {
    return new Codecs(List.of()).names();
  }

  /** Returns the digest of each stream's contents, by the name of its file. */
  static Map<String, String> digests() throws IOException {
    Map<String, String> digests = new TreeMap<>();
    for (String line : Files.readAllLines(DIGESTS)) {
      String[] fields = line.split(" +", 2);
      digests.put(fields[1], fields[0]);
    }
    return digests;
  }

  static String digest(byte[] bytes) {
    try {
      return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(bytes));
    } catch (NoSuchAlgorithmException impossible) {
      throw new AssertionError(impossible);
    }
  }

  /** Returns the methods, header widths, layouts and variants of encodings in a stream. */
  static Set<String> featuresOf(byte[] stream) throws IOException {
    Set<String> features = new TreeSet<>();
    FrameHeader header = new FrameHeader();
    for (ByteBuffer rest = ByteBuffer.wrap(stream); rest.hasRemaining(); ) {
      int marker = rest.get(rest.position()) & 0xFF;
      if (marker == FrameHeader.ESCAPE_MARKER) {
        rest.get();
        while (rest.get() < 0) {
          features.add("long end mark");
        }
        continue;
      }
      header.read(rest);
      rest.position(rest.position() + header.frameLength());
      features.add("method " + header.methodName());
      features.add("id " + stream[rest.position() - header.frameLength() + 1]);
      features.add("width " + (marker - FrameHeader.ESCAPE_MARKER));
      if (header.methodName().equals("rows")) {
        int length = header.payloadLength();
        features.addAll(
            RowBlocks.featuresOf(
                RowBlocks.CODEC.describe(
                    stream, rest.position() - length, length, header.rawLength())));
      }
    }
    return features;
  }

  /** Writes a stream for each method and each specimen that has none, and touches no other. */
  static void addMissing() throws IOException {
    for (String method : builtInMethods()) {
      byte[] data = TestData.rows(2200, 1);
      add("method-" + method, data, Streams.compress(data, Streams.smallBlocks(method)));
    }
    byte[] zeros = new byte[130 * 1024];
    byte[] manyBlocks = Streams.compress(zeros, Streams.smallBlocks("lz4"));
    byte[] longBlock = Streams.compress(zeros, Compression.of("zstd"));
    add("joined", TestData.join(zeros, zeros), TestData.join(manyBlocks, longBlock));
    addLinked("linked-noise", TestData.cycle(TestData.noise(3001, 1), 40_000));
    addLinked("linked-text", TestData.cycle(TestData.text(10_001, 1), 70_000));
    addLinked(
        "linked-rows",
        TestData.cycle(
            Framing.SPARK_SHUFFLE.records(TestData.sales(Seeds.random(1)), 300), 70_000));
    byte[] repeats = TestData.cycle(TestData.noise(3001, 1), 16 * 1024);
    addLinked("linked-then-alone", TestData.join(repeats, TestData.noise(8 * 1024, 2), repeats));
    addLinked("linked-long", TestData.cycle(TestData.noise(3001, 1), 1 << 20));
    for (Specimen specimen : Specimen.all()) {
      addSpecimen(specimen);
    }
  }

  private static void addLinked(String name, byte[] data) throws IOException {
    add(name, data, Streams.compressLinked(data, Compression.auto().withBlockSize(8 * 1024)));
  }

  private static void addSpecimen(Specimen specimen) throws IOException {
    for (int seed = 0; seed < SEEDS_TRIED; seed++) {
      byte[] data = specimen.block(seed);
      byte[] stream = Streams.compress(data, Compression.of("rows"));
      if (featuresOf(stream).containsAll(specimen.features())) {
        add(specimen.name(), data, stream);
        return;
      }
    }
    throw new AssertionError(specimen + " is never stored as " + specimen.features());
  }

  private static void add(String name, byte[] data, byte[] stream) throws IOException {
    Path file = DIRECTORY.resolve(name + SUFFIX);
    if (!Files.exists(file)) {
      Files.write(file, stream, CREATE_NEW);
      Files.writeString(DIGESTS, digest(data) + "  " + file.getFileName() + "\n", CREATE, APPEND);
    }
  }
}
