package io.spillpack.codec;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillpack.codec.internal.Codecs;
import io.spillpack.stream.SpillpackInputStream;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceConfigurationError;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.example.deflate.Application;
import org.example.deflate.DeflateCodec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Adds a method as a user would: a jar of its own, on the class path of a new JVM. */
class ThirdPartyCodecTest {
  private static final byte[] TEXT = "a line that deflate can shrink\n".repeat(999).getBytes(UTF_8);

  @TempDir Path directory;

  @SuppressWarnings("ArrayRecordComponent") // Outcomes are never compared.
  private record Outcome(int status, byte[] output, String errors) {}

  @Test
  void aJarAddsAMethodThatOnlyJvmsWithTheJarCanRead() throws Exception {
    List<Path> jars = List.of(jarOf(DeflateCodec.class));

    Outcome written = run(jars, TEXT, "Deflate");
    assertThat(written.status()).as(written.errors()).isZero();
    assertThat(written.output()).hasSizeLessThan(TEXT.length / 10);
    assertThat(run(jars, written.output()).output()).isEqualTo(TEXT);

    assertThatThrownBy(new SpillpackInputStream(new ByteArrayInputStream(written.output()))::read)
        .hasMessageContainingAll("unknown method 200", "third party");
  }

  @Test
  void aClashStopsTheJvmBeforeItWritesEvenUnderAnotherCodec() throws Exception {
    Outcome outcome =
        run(List.of(jarOf(DeflateCodec.class), jarOf(DeflateCodec.Rival.class)), TEXT, "none");

    assertThat(outcome.status()).isNotZero();
    assertThat(outcome.output()).isEmpty();
    assertThat(outcome.errors())
        .contains(DeflateCodec.class.getName(), DeflateCodec.Rival.class.getName(), "id 200");
  }

  @ParameterizedTest
  @CsvSource({
    "127, deflate, third parties must use 128 to 255",
    "256, deflate, third parties must use 128 to 255",
    "200, snappy,  both claim the name 'snappy'",
    "200, auto,    reserved",
    "200, Deflate, lower-case"
  })
  void idsAndNamesThatAreNotFreeAreRefused(int id, String name, String message) {
    BlockCodec codec =
        new DeflateCodec() {
          @Override
          public int id() {
            return id;
          }

          @Override
          public String name() {
            return name;
          }
        };
    assertThatThrownBy(() -> new Codecs(List.of(codec)))
        .isInstanceOf(ServiceConfigurationError.class)
        .hasMessageContaining(message);
  }

  private Path jarOf(Class<?> type) throws IOException {
    Path jar = directory.resolve(type.getSimpleName() + ".jar");
    String entry = type.getName().replace('.', '/') + ".class";
    try (JarOutputStream output = new JarOutputStream(Files.newOutputStream(jar));
        InputStream compiled = type.getResourceAsStream("/" + entry)) {
      output.putNextEntry(new JarEntry(entry));
      compiled.transferTo(output);
      if (BlockCodec.class.isAssignableFrom(type)) {
        output.putNextEntry(new JarEntry("META-INF/services/" + BlockCodec.class.getName()));
        output.write(type.getName().getBytes(UTF_8));
      }
    }
    return jar;
  }

  private Outcome run(List<Path> jars, byte[] input, String... arguments) throws Exception {
    List<String> classPath =
        new ArrayList<>(List.of(System.getProperty("java.class.path").split(File.pathSeparator)));
    assertThat(classPath.removeIf(entry -> entry.endsWith("test-classes"))).isTrue();
    classPath.add(jarOf(Application.class).toString());
    jars.forEach(jar -> classPath.add(jar.toString()));

    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-XX:-UsePerfData", "-cp", String.join(File.pathSeparator, classPath)));
    command.add(Application.class.getName());
    command.addAll(List.of(arguments));
    Path errors = directory.resolve("errors");
    Process process =
        new ProcessBuilder(command)
            .redirectInput(Files.write(directory.resolve("input"), input).toFile())
            .redirectError(errors.toFile())
            .start();
    byte[] output = process.getInputStream().readAllBytes();
    return new Outcome(process.waitFor(), output, Files.readString(errors));
  }
}
