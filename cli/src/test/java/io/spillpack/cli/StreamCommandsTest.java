package io.spillpack.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillpack.cli.race.Contender;
import io.spillpack.frame.Compression;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** compress and decompress, and through them how every command treats IN and OUT. */
class StreamCommandsTest extends CommandTest {
  private static final byte[] DATA = rows(10_000);

  @ParameterizedTest
  @MethodSource("io.spillpack.frame.Compression#codecNames")
  void everyCodecWritesTheLibrarysBytesAndReadsThemBack(String codec) throws IOException {
    byte[] stream = pipe(DATA, "compress", "--codec", codec, "-", "-").succeeded().output;
    assertThat(stream).isEqualTo(compress(Contender.of(Compression.of(codec)), DATA));
    assertThat(pipe(stream, "decompress", "-", "-").succeeded().output).isEqualTo(DATA);
  }

  @Test
  void takesSettingsAsPeopleTypeThem() throws IOException {
    Compression expected = Compression.of("zstd").withZstdLevel(-2).withBlockSize(65_536);
    Outcome outcome =
        pipe(
            DATA, "compress", "--codec= ZSTD", "--zstd-level", -2, "--block-size=64 KiB", "-", "-");
    assertThat(outcome.succeeded().output).isEqualTo(compress(Contender.of(expected), DATA));
  }

  @Test
  void anEmptyFileSurvives() throws IOException {
    Path out = file("out", DATA);
    run("compress", "-", out).succeeded();
    assertThat(run("decompress", out, "-").succeeded().output).isEmpty();
  }

  @Test
  void inMayBeOut() throws IOException {
    Path file = file("@a file, " + "with a long name ".repeat(14), DATA);
    run("compress", file, file).succeeded();
    assertThat(Files.size(file)).isLessThan(DATA.length);
    run("decompress", file, file).succeeded();
    assertThat(file).hasBinaryContent(DATA);
    assertThat(fileNames()).hasSize(1);
  }

  @Test
  void damageLeavesOutAloneOrAbsent() throws IOException {
    byte[] stream = compress(Contender.of(Compression.auto()), DATA);
    Path cut = file("cut", Arrays.copyOf(stream, stream.length - 10));
    Path old = file("old", "old".getBytes(UTF_8));
    run("decompress", cut, old).failed(3, cut + " at offset", "truncated");
    run("decompress", cut, directory.resolve("new")).failed(3, "truncated");
    assertThat(old).hasContent("old");
    assertThat(fileNames()).containsExactlyInAnyOrder("cut", "old");
  }

  @Test
  void aFailedReadNeverEndsInAWholeStream() {
    InputStream failing =
        new ByteArrayInputStream(new byte[0]) {
          @Override
          public void close() throws IOException {
            // SequenceInputStream closes each part as it moves past it.
            throw new IOException("Input/output error");
          }
        };
    standardInput = new SequenceInputStream(new ByteArrayInputStream(DATA), failing);
    byte[] partial = run("compress", "-", "-").failed(3, "cannot read standard input").output;
    pipe(partial, "decompress", "-", "-").failed(3, "no end mark");
  }

  @Test
  void aStockFileIsNotCalledDamaged() throws IOException {
    pipe(compress(Contender.STOCK_LZ4, DATA), "decompress", "-", "-").failed(3, "stock lz4");
  }

  @Test
  void aLinkAsOutStaysALink() throws IOException {
    Path link = Files.createSymbolicLink(directory.resolve("link"), Path.of("target"));
    for (String codec : new String[] {"none", "lz4"}) {
      pipe(DATA, "compress", "--codec", codec, "-", link).succeeded();
      assertThat(link).isSymbolicLink();
      assertThat(directory.resolve("target"))
          .hasBinaryContent(compress(Contender.of(Compression.of(codec)), DATA));
    }
  }

  @Test
  void aReplacedFileKeepsItsPermissionsAndANewOneIsAsPrivateAsIn() throws IOException {
    Path in = file("in", DATA);
    Path old = file("old", DATA);
    Files.setPosixFilePermissions(in, PosixFilePermissions.fromString("r--------"));
    Files.setPosixFilePermissions(old, PosixFilePermissions.fromString("rwxrw---x"));
    run("compress", in, old).succeeded();
    run("compress", in, directory.resolve("new")).succeeded();
    assertThat(permissions(old)).isEqualTo("rwxrw---x");
    assertThat(permissions(directory.resolve("new"))).isEqualTo("rw-------");
  }

  @Test
  void unusablePathsAreNamedOnOneLine() throws IOException {
    Path in = file("in", DATA);
    Path loop = Files.createSymbolicLink(directory.resolve("loop"), Path.of("loop"));
    run("compress", directory.resolve("no\nsuch"), "-").failed(3, "no?such: No such file");
    run("compress", directory, "-").failed(3, "cannot read", "Is a directory");
    run("compress", in, directory).failed(3, "cannot write", "Is a directory");
    run("compress", in, directory + "/new/").failed(3, "cannot write", "Is a directory");
    run("compress", in, directory.resolve("missing/out")).failed(3, "missing/out: No such file");
    run("compress", in, in.resolve("out")).failed(3, "in/out: Not a directory");
    run("compress", in, loop).failed(3, "symbolic links");
    assertThat(fileNames()).containsExactlyInAnyOrder("in", "loop");
  }

  private static String permissions(Path file) throws IOException {
    return PosixFilePermissions.toString(Files.getPosixFilePermissions(file));
  }
}
