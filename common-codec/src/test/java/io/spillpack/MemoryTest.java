package io.spillpack;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillpack.file.BufFile;
import io.spillpack.file.TempFileOwner;
import io.spillpack.frame.Compression;
import io.spillpack.stream.SpillpackOutputStream;
import io.spillpack.testing.Resources;
import io.spillpack.testing.Streams;
import io.spillpack.testing.TestData;
import io.spillpack.testing.Threads;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The promised limits, measured as the heap that is reachable, with any scratch space that it
 * takes.
 */
@Tag("small-heap")
class MemoryTest {
  private static final int KIB = 1024;
  private static final int MIB = 1024 * KIB;
  private static final byte[] ROWS = TestData.rows(300 * KIB, 1);

  @TempDir Path directory;

  @Test
  void aStreamThatHasTaken1KbHoldsAtMost16Kib() throws Exception {
    assertThat(retainedBy(1000, () -> writer(KIB))).isBetween(1000L * KIB, 1000L * 16 * KIB);
  }

  @Test
  void twoHundredBusyWritersHoldAtMost32Mib() throws Exception {
    assertThat(retainedBy(200, () -> writer(ROWS.length))).isBetween(16L * MIB, 32L * MIB);
  }

  @Test
  void twoHundredReadersHoldAtMost32Mib() throws Exception {
    byte[] stream = Streams.compress(ROWS, Compression.auto());
    assertThat(retainedBy(200, () -> started(Streams.open(stream))))
        .isBetween(16L * MIB, 32L * MIB);
  }

  @Test
  void readersLeftInTheFirstBlockOfAHistoryHoldTwoBlocks() throws Exception {
    byte[] repeats = TestData.cycle(TestData.noise(20 * KIB, 1), 600 * KIB);
    byte[] stream = Streams.compressLinked(repeats, Compression.auto());
    assertThat(retainedBy(100, () -> started(Streams.open(stream))))
        .isBetween(100L * 200 * KIB, 100L * 300 * KIB);
  }

  @Test
  void twoHundredFilesHoldAtMost32MibWhetherWrittenOrRead() throws Exception {
    try (TempFileOwner owner = owner()) {
      List<BufFile> files = new ArrayList<>();
      assertThat(retainedBy(200, () -> files.add(file(owner, ROWS.length))))
          .isBetween(16L * MIB, 32L * MIB);
      for (BufFile file : files) {
        file.park();
      }
      assertThat(retainedBy(200, () -> started(files.remove(0).newReader())))
          .isBetween(16L * MIB, 32L * MIB);
    }
  }

  @Test
  void tenThousandParkedFilesHoldNoBufferDescriptorOrContext() throws Exception {
    try (TempFileOwner owner = owner()) {
      long retained = retainedBy(10_000, () -> file(owner, KIB).newReader());

      assertThat(retained).isLessThan(10_000L * 2 * KIB);
      assertThat(Resources.descriptorsIn(directory)).isEmpty();
    }
  }

  @Test
  void nativeContextsFollowThreadsAndNotStreams() throws Exception {
    byte[] text = TestData.text(3 * KIB, 1);
    Compression zstd = Streams.smallBlocks("zstd");
    byte[] stream = Streams.compress(text, zstd);
    long before = Resources.zstdContexts();
    List<List<Object>> open = List.of(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());

    Threads.together(
        open.size(),
        number -> {
          for (int count = 0; count < 300; count++) {
            OutputStream output = new SpillpackOutputStream(OutputStream.nullOutputStream(), zstd);
            output.write(text);
            open.get(number).addAll(List.of(output, started(Streams.open(stream))));
          }
        });

    assertThat(Resources.zstdContexts()).isBetween(2L, before + 2L * open.size());
    assertThat(open).allMatch(streams -> streams.size() == 600);
  }

  /** In a new JVM, so that nothing is pooled when the first figure is taken. */
  @Test
  void aLargeExecutorWorksInLittleDirectMemoryAndKeepsLittleScratch() throws Exception {
    LargeExecutor.run(directory, "8m", 128, 128 * KIB);
  }

  @ParameterizedTest
  @ValueSource(ints = {100, KIB, 32 * KIB})
  void aShortStreamAllocatesNoBufferOnceThePoolsAreWarm(int length) throws IOException {
    byte[] stream = Streams.compress(Arrays.copyOf(ROWS, length), Compression.auto());
    writeAndRead(length, stream);
    long before = Resources.allocated();
    for (int count = 0; count < 100; count++) {
      writeAndRead(length, stream);
    }
    assertThat((Resources.allocated() - before) / 100).isLessThan(8 * KIB);
  }

  /** Reads to the end, since a reader that is closed in mid-block does not pool its buffer. */
  private static void writeAndRead(int length, byte[] stream) throws IOException {
    writer(length).close();
    try (InputStream input = Streams.open(stream)) {
      input.skipNBytes(length);
    }
  }

  private static long retainedBy(int count, Callable<Object> open) throws Exception {
    List<Object> held = new ArrayList<>(count);
    long before = Resources.retainedHeap();
    while (held.size() < count) {
      held.add(open.call());
    }
    long retained = Resources.retainedHeap() - before;
    assertThat(held).as("still reachable").hasSize(count);
    return retained;
  }

  private TempFileOwner owner() {
    return TempFileOwner.builder().directories(List.of(directory)).build();
  }

  private static BufFile file(TempFileOwner owner, int length) throws IOException {
    BufFile file = owner.create(Compression.auto());
    file.write(ROWS, 0, length);
    return file;
  }

  private static OutputStream writer(int length) throws IOException {
    OutputStream output = new SpillpackOutputStream(OutputStream.nullOutputStream());
    output.write(ROWS, 0, length);
    return output;
  }

  private static InputStream started(InputStream input) throws IOException {
    assertThat(input.read()).isNotNegative();
    return input;
  }
}
