import io.spillpack.frame.Compression;
import io.spillpack.stream.SpillpackInputStream;
import io.spillpack.stream.SpillpackOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/**
 * Decodes each golden stream, and makes a round trip of its contents with each codec. It leaves
 * every file, so that the step {@code arm} can compare two processors.
 */
public final class ReadAndWrite {
  private static final List<String> CODECS =
      List.of("auto", "rows", "zstd", "lz4", "snappy", "pglz", "none");

  private ReadAndWrite() {}

  /** Takes the processor that it should be on, the golden directory, and a directory to fill. */
  public static void main(String[] arguments) throws IOException {
    String processor = System.getProperty("os.arch");
    if (!processor.equals(arguments[0])) {
      throw new AssertionError("expected to run on " + arguments[0] + ", not " + processor);
    }
    Path read = Files.createDirectories(Path.of(arguments[2], "read"));
    Path written = Files.createDirectories(Path.of(arguments[2], "written"));
    int count = 0;
    try (DirectoryStream<Path> streams = Files.newDirectoryStream(Path.of(arguments[1]), "*.spk")) {
      for (Path stream : streams) {
        byte[] contents = decompress(stream);
        Files.write(read.resolve(stream.getFileName()), contents);
        for (String codec : CODECS) {
          roundTrip(contents, codec, written.resolve(codec + "-" + stream.getFileName()));
        }
        count++;
      }
    }
    System.out.printf(
        "Java %s on %s read %d golden streams, and wrote each with %s%n",
        Runtime.version(), processor, count, CODECS);
  }

  private static void roundTrip(byte[] contents, String codec, Path file) throws IOException {
    try (OutputStream output =
        new SpillpackOutputStream(Files.newOutputStream(file), Compression.of(codec))) {
      output.write(contents);
    }
    if (!Arrays.equals(decompress(file), contents)) {
      throw new AssertionError(file + " does not give back the bytes that went into it");
    }
  }

  private static byte[] decompress(Path file) throws IOException {
    try (InputStream input = new SpillpackInputStream(Files.newInputStream(file))) {
      return input.readAllBytes();
    }
  }
}
