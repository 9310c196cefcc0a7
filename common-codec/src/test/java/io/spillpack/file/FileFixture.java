package io.spillpack.file;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillpack.Statistics;
import io.spillpack.frame.Compression;
import io.spillpack.testing.Resources;
import io.spillpack.testing.Streams;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** Makes owners, and checks after each test that closing them leaves nothing behind. */
abstract class FileFixture {
  static final int BLOCK = Compression.MIN_BLOCK_SIZE;
  static final Compression NONE = Streams.smallBlocks("none");
  static final Compression AUTO = Streams.smallBlocks("auto");

  /** The stored size of a full block under {@link #NONE}. */
  static final int FRAME = BLOCK + 10;

  @TempDir Path directory;
  final Statistics statistics = new Statistics();
  private final List<TempFileOwner> owners = new ArrayList<>();

  Seal.Maker sealer() {
    return Seal::best;
  }

  TempFileOwner owner() {
    return owner(UnaryOperator.identity());
  }

  TempFileOwner owner(UnaryOperator<TempFileOwner.Builder> choices) {
    TempFileOwner.Builder builder =
        TempFileOwner.builder()
            .directories(List.of(directory))
            .statistics(statistics)
            .sealer(sealer());
    TempFileOwner owner = choices.apply(builder).build();
    owners.add(owner);
    return owner;
  }

  /** Returns the path of a closed file. */
  Path written(TempFileOwner owner, String name, Compression compression, byte[] data)
      throws IOException {
    try (BufFile file = owner.create(directory.resolve(name), compression)) {
      file.write(data);
      return file.path();
    }
  }

  @AfterEach
  void nothingIsLeft() throws IOException {
    for (TempFileOwner owner : owners) {
      owner.close();
    }
    assertThat(Resources.filesIn(directory)).isEmpty();
    assertThat(Resources.descriptorsIn(directory)).isEmpty();
    assertThat(statistics.diskBytes()).isZero();
    assertThat(statistics.bufferBytes()).isZero();
    assertThat(statistics.fallbacks()).isZero();
  }
}
