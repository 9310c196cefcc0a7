package io.spillpack.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.spillpack.cli.io.StandardStreams;
import io.spillpack.cli.race.Contender;
import io.spillpack.frame.Compression;
import io.spillpack.stream.internal.FrameOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** Runs commands in this JVM, on files in a fresh directory. */
abstract class CommandTest {
  static final Path VECTORS = Path.of("../common-codec/src/test/resources/pglz-vectors");

  @TempDir Path directory;

  InputStream standardInput = new ByteArrayInputStream(new byte[0]);

  /** Stands still unless a test moves it, so that no progress is shown on a slow machine. */
  LongSupplier clock = () -> 0;

  static final class Outcome {
    final int status;
    final byte[] output;
    final String errors;

    Outcome(int status, byte[] output, String errors) {
      this.status = status;
      this.output = output;
      this.errors = errors;
    }

    Outcome succeeded() {
      assertThat(errors).isEmpty();
      assertThat(status).isZero();
      return this;
    }

    /** Checks for the status, and for one line on standard error that has all these parts. */
    Outcome failed(int expected, String... parts) {
      assertThat(errors).startsWith("spillpack: ").hasLineCount(1).contains(parts);
      assertThat(errors).doesNotContain("Exception", "null");
      assertThat(status).as(errors).isEqualTo(expected);
      return this;
    }

    String text() {
      return new String(output, UTF_8);
    }

    JsonObject json() {
      return JsonParser.parseString(text()).getAsJsonObject();
    }
  }

  /** The commands keep no statistics, so this asks whether the encoder has logged a failure. */
  @AfterEach
  void theRowEncoderNeverFailed() throws ReflectiveOperationException {
    Field logged =
        Class.forName("io.spillpack.frame.internal.RowChooser").getDeclaredField("FAILURE_LOGGED");
    logged.setAccessible(true);
    assertThat((AtomicBoolean) logged.get(null)).isFalse();
  }

  Outcome run(Object... arguments) {
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    int status =
        Main.run(
            new StandardStreams(standardInput, output, new PrintStream(errors, true, UTF_8), clock),
            Stream.of(arguments).map(String::valueOf).toArray(String[]::new));
    return new Outcome(status, output.toByteArray(), errors.toString(UTF_8));
  }

  Outcome pipe(byte[] input, Object... arguments) {
    standardInput = new ByteArrayInputStream(input);
    return run(arguments);
  }

  Path file(String name, byte[] contents) throws IOException {
    Path file = directory.resolve(name);
    Files.createDirectories(file.getParent());
    return Files.write(file, contents);
  }

  List<String> fileNames() throws IOException {
    try (Stream<Path> files = Files.list(directory)) {
      return files.map(file -> file.getFileName().toString()).toList();
    }
  }

  static byte[] vector(String name) throws IOException {
    return Files.readAllBytes(VECTORS.resolve(name));
  }

  /** Returns the streams, each compressed on its own, end to end as in a shuffle file. */
  static byte[] compress(Contender contender, byte[]... streams) throws IOException {
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    for (byte[] stream : streams) {
      try (OutputStream writer = contender.writer(file)) {
        writer.write(stream);
      }
    }
    return file.toByteArray();
  }

  /** Returns noise that repeats only from block to block, as a cross join's rows do. */
  static byte[] distantRepeats() {
    byte[] noise = new byte[200_000];
    new Random(1).nextBytes(noise);
    ByteArrayOutputStream repeats = new ByteArrayOutputStream();
    for (int copy = 0; copy < 8; copy++) {
      repeats.writeBytes(noise);
    }
    return repeats.toByteArray();
  }

  /** Returns a stream as the Spark plugin writes it, whose blocks may refer to earlier ones. */
  static byte[] linked(byte[] stream) throws IOException {
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    try (OutputStream writer = FrameOutputStream.withHistory(file, Compression.auto())) {
      writer.write(stream);
    }
    return file.toByteArray();
  }

  /** Returns records of 36 bytes as Spark shuffles them, each of an id and a short string. */
  static byte[] rows(int count) {
    Random random = new Random(count);
    ByteBuffer rows = ByteBuffer.allocate(36 * count);
    for (int id = 0; id < count; id++) {
      byte[] name = ("item " + random.nextInt(50)).getBytes(UTF_8);
      rows.order(ByteOrder.BIG_ENDIAN).putInt(32);
      rows.order(ByteOrder.LITTLE_ENDIAN).putLong(0).putLong(id).putInt(name.length).putInt(24);
      rows.put(Arrays.copyOf(name, 8));
    }
    return rows.array();
  }
}
