package io.spillpack.flink;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.util.FileUtils;
import org.apache.flink.util.function.RunnableWithException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The hybrid shuffle's remote tier, in a local directory. */
class RemoteTierIT {
  private static final String HIDDEN = ".hidden";
  private static final AtomicBoolean FIRST_ATTEMPT = new AtomicBoolean();
  private static final AtomicReference<Cluster> CLUSTER = new AtomicReference<>();

  @TempDir static Path remote;

  enum Damage {
    CUT_BETWEEN_BUFFERS,
    CUT_IN_A_BUFFER,
    CUT_IN_A_HEADER,
    CUT_TO_NOTHING,
    FLIPPED_COMPRESSED_FLAG,
    ZEROED_FIRST_PAGE,
    FLIPPED_BIT;

    void applyTo(Path file) throws IOException {
      int buffer = Frames.firstCompressedBuffer(file);
      int checksum = buffer + Frames.BUFFER_HEADER_LENGTH + Frames.CHECKSUM_OFFSET;
      switch (this) {
        case CUT_BETWEEN_BUFFERS -> Frames.cut(file, buffer);
        case CUT_IN_A_BUFFER -> Frames.cut(file, checksum);
        case CUT_IN_A_HEADER -> Frames.cut(file, buffer + 3);
        case CUT_TO_NOTHING -> Frames.cut(file, 0);
        case FLIPPED_COMPRESSED_FLAG ->
            Frames.flipBit(file, buffer + Frames.COMPRESSED_FLAG_OFFSET);
        case ZEROED_FIRST_PAGE -> Frames.zero(file, 4096);
        case FLIPPED_BIT -> Frames.flipBit(file, checksum);
      }
    }
  }

  @BeforeAll
  static void start() {
    Map<String, String> settings = new HashMap<>(ShuffleIT.HYBRID);
    settings.put("taskmanager.network.hybrid-shuffle.remote.path", remote.toString());
    // Flink 1.20 would start the reader at once, so there it must wait for the only slot.
    CLUSTER.set(Cluster.withPlugin(Run.FLINK_1 ? 1 : 2, settings));
  }

  @AfterAll
  static void stop() {
    CLUSTER.get().close();
  }

  /**
   * Under the codec stock the files have no marks, like those of a TaskManager without the plugin.
   */
  @ParameterizedTest
  @ValueSource(strings = {"auto", "stock"})
  void wholeFilesAreRead(String codec) {
    Set<String> methods = new HashSet<>();

    Job job =
        run(codec, 0, () -> segments().forEach(file -> methods.addAll(Frames.inShuffleFile(file))));

    assertThat(job.rows()).isEqualTo(Programs.texts());
    assertThat(methods)
        .isNotEmpty()
        .isSubsetOf(codec.equals("stock") ? Set.of(Frames.FOREIGN) : Codec.methodsOf(codec));
  }

  /** The damage is to the first of several files, where a cut that went unseen would lose rows. */
  @ParameterizedTest
  @EnumSource
  void aDamagedFileIsProducedAgain(Damage damage) {
    Job job =
        run(
            "auto",
            1,
            () -> {
              assertThat(segments()).hasSizeGreaterThan(2);
              damage.applyTo(segments().get(0));
            });

    assertThat(job.rows()).isEqualTo(Programs.texts());
    assertThat(job.log.linesWith("Spillpack found damaged shuffle data")).isNotEmpty();
  }

  private static Job run(String codec, int restarts, RunnableWithException beforeReading) {
    // Flink does not always delete an earlier job's files.
    Stream.of(remote.toFile().listFiles()).forEach(FileUtils::deleteDirectoryQuietly);
    FIRST_ATTEMPT.set(true);
    return CLUSTER
        .get()
        .job()
        .withRestarts(restarts)
        .set("spillpack.shuffle.codec", codec)
        .beforeReading(beforeReading)
        .stream(
            environment ->
                environment
                    .fromSequence(1, Tables.ROWS)
                    .map(RemoteTierIT::textWithoutLocalDisk, Types.STRING)
                    .rebalance()
                    .map(text -> text, Types.STRING));
  }

  /**
   * Flink turns to the remote tier when its local file has no usable space, as a missing one has
   * not. The file must be back before anyone reads, so a second attempt, which may be read as it
   * runs, keeps it.
   */
  private static String textWithoutLocalDisk(long row) {
    if (row == 1 && FIRST_ATTEMPT.getAndSet(false)) {
      CLUSTER.get().shuffleFiles().forEach(file -> rename(file, file + HIDDEN));
    } else if (row == Tables.ROWS) {
      for (Path file : CLUSTER.get().files("flink-netty-shuffle-", HIDDEN)) {
        rename(file, file.toString().replace(HIDDEN, ""));
      }
    }
    return Programs.text(row);
  }

  /** An earlier attempt's file may vanish meanwhile. */
  private static void rename(Path file, String name) {
    assertThat(file.toFile().renameTo(new File(name)) || Files.notExists(file)).isTrue();
  }

  private static List<Path> segments() {
    List<Path> found = new ArrayList<>();
    addSegments(remote.toFile(), found);
    return found.stream().sorted().toList();
  }

  /** Lists with {@link File}, which tolerates the files that vanish meanwhile. */
  private static void addSegments(File file, List<Path> found) {
    File[] children = file.listFiles();
    if (children != null) {
      Stream.of(children).forEach(child -> addSegments(child, found));
    } else if (file.getName().startsWith("seg-")) {
      found.add(file.toPath());
    }
  }
}
