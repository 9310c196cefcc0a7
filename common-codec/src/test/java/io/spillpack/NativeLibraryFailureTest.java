package io.spillpack;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillpack.frame.Compression;
import io.spillpack.testing.ChildJvm;
import io.spillpack.testing.Streams;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Starts JVMs whose temporary directory cannot hold a native library: the one that {@code
 * -Dnoexec.dir} names, or else one that cannot exist.
 */
class NativeLibraryFailureTest {
  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource({
    "auto,   zstd-jni,    java.io.tmpdir",
    "lz4,    lz4-java,    java.io.tmpdir",
    "snappy, snappy-java, org.xerial.snappy.tempdir"
  })
  void oneAttemptGivesAMessageWhoseFixWorks(String codec, String library, String property)
      throws Exception {
    Path stream = directory.resolve("stream");
    Files.write(stream, Streams.compress(new byte[1000], Compression.of(codec)));
    String broken = "-Djava.io.tmpdir=" + System.getProperty("noexec.dir", stream + "/missing");
    String program = Program.class.getName();

    assertThat(ChildJvm.run(directory, broken, program, codec, stream.toString()))
        .contains("native library of " + library, "noexec", "-D" + property + "=DIRECTORY")
        .contains("writing and reading repeat the first failure", "pglz needs no library");

    String fix = "-D" + property + "=" + directory;
    assertThat(ChildJvm.run(directory, broken, fix, program, codec, stream.toString()))
        .startsWith("loaded");
  }

  static final class Program {
    private interface Use {
      void run() throws IOException;
    }

    public static void main(String[] arguments) throws IOException {
      Compression compression = Compression.of(arguments[0]);
      byte[] stream = Files.readAllBytes(Path.of(arguments[1]));
      try {
        compression.load();
        System.out.println("loaded");
      } catch (UnsatisfiedLinkError first) {
        System.out.println(first.getMessage());
        // A second attempt would fail with a cause of its own.
        if (failsLike(first, () -> Streams.compress(new byte[1000], compression))
            && failsLike(first, () -> Streams.decompress(stream))) {
          System.out.println("writing and reading repeat the first failure");
        }
      }
      Streams.decompress(Streams.compress(new byte[1000], Compression.of("pglz")));
      System.out.println("pglz needs no library");
    }

    private static boolean failsLike(Throwable first, Use use) throws IOException {
      try {
        use.run();
        return false;
      } catch (UnsatisfiedLinkError again) {
        return Objects.requireNonNull(first.getCause()).equals(again.getCause());
      }
    }
  }
}
