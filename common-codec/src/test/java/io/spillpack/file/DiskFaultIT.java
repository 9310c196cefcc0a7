package io.spillpack.file;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchIOException;

import io.spillpack.internal.settings.Settings;
import io.spillpack.testing.CapturedLog;
import io.spillpack.testing.Resources;
import io.spillpack.testing.Streams;
import io.spillpack.testing.TestData;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real file systems that are small or read-only, which it/core.sh mounts. */
class DiskFaultIT extends FileFixture {
  private static final Path SMALL = mounted("small.dir");
  private static final Path READ_ONLY = mounted("read-only.dir");

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aFullDiskIsNamedAndFreedAtOnce(boolean named) throws IOException {
    TempFileOwner owner = owner(builder -> builder.directories(List.of(SMALL)).segmentSize(50_000));
    BufFile bystander = owner.create(AUTO);
    bystander.write(7);
    bystander.park();
    BufFile file = named ? owner.create(SMALL.resolve("named"), NONE) : owner.create(NONE);

    assertThatThrownBy(() -> file.write(new byte[capacity()]))
        .hasMessageContainingAll("cannot write " + SMALL, "No space left on device");

    assertThat(Resources.filesIn(SMALL)).containsExactly(bystander.path());
    assertThat(Resources.descriptorsIn(SMALL)).isEmpty();
    assertThat(statistics.bufferBytes()).isZero();
    assertThat(bystander.newReader().readAllBytes()).containsExactly(7);
  }

  @Test
  void aDiskThatIsFullAtCloseFailsTheClose() throws IOException {
    BufFile file = owner().create(SMALL.resolve("named"), NONE);
    file.write(7);
    Path filler = Files.write(SMALL.resolve("filler"), new byte[capacity()]);

    IOException failure = catchIOException(file::close);

    Files.delete(filler);
    assertThat(failure).hasMessageContainingAll(file.path().toString(), "No space left on device");
    assertThat(Resources.filesIn(SMALL)).isEmpty();
    assertThat(Resources.descriptorsIn(SMALL)).isEmpty();
  }

  @Test
  void aReadOnlyDirectoryIsNamed() {
    TempFileOwner owner = owner(builder -> builder.directories(List.of(READ_ONLY)));

    assertThatThrownBy(() -> owner.create(NONE))
        .hasMessageContainingAll(READ_ONLY.toString(), "Read-only file system");
    assertThatThrownBy(() -> owner.create(READ_ONLY.resolve("named"), NONE))
        .hasMessageContainingAll(READ_ONLY + "/named", "Read-only file system");
  }

  @Test
  void samplesThatFillTheDiskFailNothingAndAreAllWhole() throws IOException {
    Settings settings =
        Settings.parse("spillpack.", List.of(), Map.of("spillpack.sample.dir", "" + SMALL));
    byte[] data = TestData.rows(2 * capacity(), 1);
    try (CapturedLog log = new CapturedLog()) {
      byte[] stream = Streams.compress(data, settings.spillCompression().orElseThrow());

      assertThat(Streams.decompress(stream)).isEqualTo(data);
      assertThat(log.lines()).singleElement().asString().contains("No space left on device");
    }
    assertThat(Resources.filesIn(SMALL)).isNotEmpty();
    for (Path sample : Resources.filesIn(SMALL)) {
      assertThat(Streams.decompress(Files.readAllBytes(sample))).isNotEmpty();
      Files.delete(sample);
    }
  }

  private static int capacity() throws IOException {
    return Math.toIntExact(Files.getFileStore(SMALL).getTotalSpace());
  }

  private static Path mounted(String property) {
    return Path.of(Objects.requireNonNull(System.getProperty(property), "-D" + property));
  }
}
