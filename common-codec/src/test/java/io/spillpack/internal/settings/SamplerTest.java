package io.spillpack.internal.settings;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillpack.frame.Compression;
import io.spillpack.testing.CapturedLog;
import io.spillpack.testing.Resources;
import io.spillpack.testing.Streams;
import io.spillpack.testing.TestData;
import io.spillpack.testing.Threads;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class SamplerTest {
  private static final byte[] ROWS = TestData.rows(5000, 1);

  @TempDir Path directory;

  @Test
  void eachFileIsOneUncompressedBlockAndTheOutputIsUnchanged() throws IOException {
    byte[] stream = Streams.compress(ROWS, spill(directory));

    assertThat(stream).isEqualTo(Streams.compress(ROWS, Streams.smallBlocks("auto")));
    List<byte[]> blocks = new ArrayList<>();
    for (Path file : Resources.filesIn(directory)) {
      byte[] block = Streams.decompress(Files.readAllBytes(file));
      assertThat(file).hasBinaryContent(Streams.compress(block, Compression.of("none")));
      blocks.add(block);
    }
    assertThat(blocks).hasSize(Streams.split(stream).size() - 1);
    assertThat(TestData.join(blocks.toArray(byte[][]::new))).isEqualTo(ROWS);
  }

  @Test
  void spillAndShuffleAreKeptApartAndNothingElseIsSampled() throws IOException {
    Settings settings = settings(directory);
    Streams.compress(new byte[1], settings.compression().orElseThrow());
    Streams.compress(new byte[1], settings.spillCompression().orElseThrow());
    Streams.compress(new byte[1], settings.shuffleCompression().orElseThrow());

    assertThat(Resources.filesIn(directory))
        .map(file -> file.getFileName().toString().replaceFirst("-\\p{XDigit}{8}-", "-ID-"))
        .containsExactly("shuffle-ID-000.spillpack", "spill-ID-000.spillpack");
  }

  @Test
  void theSampleIsBoundedAndSpreadOverAllTasks() throws Exception {
    int stages = 4;
    for (int stage = 0; stage < stages; stage++) {
      byte[] block = ByteBuffer.allocate(4).putInt(stage).array();
      Threads.together(
          4,
          unused -> {
            Compression ofThisTask = spill(directory);
            for (int count = 0; count < 500; count++) {
              Streams.compress(block, ofThisTask);
            }
          });
    }

    int[] samples = new int[stages];
    List<Path> files = Resources.filesIn(directory);
    for (Path file : files) {
      samples[ByteBuffer.wrap(Streams.decompress(Files.readAllBytes(file))).getInt()]++;
    }
    assertThat(files).hasSize(Sampler.BLOCKS);
    for (int count : samples) {
      // Seven standard deviations either side of 64.
      assertThat(count).isBetween(15, 113);
    }
  }

  @Test
  void aSampleThatWasTakenAwayStartsAfresh() throws IOException {
    Streams.compress(new byte[1000 * 1024], spill(directory));
    for (Path file : Resources.filesIn(directory)) {
      Files.delete(file);
    }

    Streams.compress(new byte[100 * 1024], spill(directory));

    assertThat(Resources.filesIn(directory)).hasSize(100);
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void onlyTheOwnerMayReadIt() throws IOException {
    Path created = directory.resolve("new");
    Streams.compress(ROWS, spill(created));

    assertThat(Files.getPosixFilePermissions(created))
        .isEqualTo(PosixFilePermissions.fromString("rwx------"));
    assertThat(Resources.filesIn(created))
        .isNotEmpty()
        .allSatisfy(
            file ->
                assertThat(Files.getPosixFilePermissions(file))
                    .isEqualTo(PosixFilePermissions.fromString("rw-------")));
  }

  @Test
  void aFailureIsLoggedOnceAndFailsNothing() throws IOException {
    Path impossible = Files.createFile(directory.resolve("file")).resolve("samples");
    try (CapturedLog log = new CapturedLog()) {
      for (int task = 0; task < 2; task++) {
        assertThat(Streams.decompress(Streams.compress(ROWS, spill(impossible)))).isEqualTo(ROWS);
      }
      assertThat(log.lines()).singleElement().asString().contains("WARN", impossible.toString());
    }
  }

  @Test
  void samplingUnderTheCodecStockGetsAWarning() {
    assertThat(settings(directory).overriddenBy(Map.of("spillpack.codec", "stock")).warnings())
        .singleElement()
        .asString()
        .contains("spillpack.sample.dir gets no samples");
  }

  private static Compression spill(Path samples) {
    return settings(samples).spillCompression().orElseThrow();
  }

  private static Settings settings(Path samples) {
    return Settings.parse(
        "spillpack.",
        List.of(),
        Map.of("spillpack.sample.dir", samples.toString(), "spillpack.block-size", "1k"));
  }
}
