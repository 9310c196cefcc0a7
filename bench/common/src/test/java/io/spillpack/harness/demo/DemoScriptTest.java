package io.spillpack.harness.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the script in a built checkout whose Spark is a stand-in that can be made to go wrong. */
@Timeout(300)
class DemoScriptTest {
  @TempDir Path parent;
  @TempDir Path temporary;
  private Path checkout;

  @BeforeEach
  void makeCheckout() throws IOException {
    checkout = parent.resolve("a checkout");
    for (String module : List.of("common-codec", "spark-plugin", "bench/common", "bench/spark")) {
      write(module + "/pom.xml", "");
      write(module + "/src/main/source", "");
    }
    write("pom.xml", "");
    write("bench/pom.xml", "");
    String classPath = System.getProperty("java.class.path");
    write("spark-plugin/target/spillpack-spark-0.jar", "");
    write("bench/common/target/classes/class", "");
    write("bench/common/target/class-path", classPath);
    write("bench/spark/target/class-path", classPath + File.pathSeparator + "spark-core-9.9.jar");
    Files.copy(Path.of("../../demo"), checkout.resolve("demo"), COPY_ATTRIBUTES);
  }

  @AfterEach
  void nothingIsLeftBehind() {
    assertThat(temporary).isEmptyDirectory();
  }

  @Test
  void printsProgressAndResultsAndNoNoise() throws Exception {
    assertThat(output(0, "", "--engine=Spark", "--scale", ".5"))
        .contains("Spark 9.9", "stock zstd  A B C lineitem")
        .containsPattern("C +shuffle +4.0 MB +2.0 MB +1.0 MB +0.25 +0.50 +match")
        .contains("stock Spark   fails: Can't acquire 8 bytes memory to build hash relation")
        .contains("Spillpack     finishes with 100 rows, and spills 1.0 MB")
        .doesNotContain("noise", "DIFFER", "did not spill");
  }

  @ParameterizedTest
  @CsvSource({
    "wrong hash join, 1, workload hash-join differs between Spillpack and stock lz4",
    "stock crashes, 1, No space left on device",
    "stock finishes, 0, 'finishes, since this little data fits'"
  })
  void theHashJoinClaimsNoMoreThanHappened(String fault, int status, String message)
      throws Exception {
    assertThat(output(status, fault, "--engine", "spark")).contains(message);
  }

  @ParameterizedTest
  @ValueSource(strings = {"lost row", "changed value"})
  void aMismatchExitsWithOne(String fault) throws Exception {
    assertThat(output(1, fault, "--engine", "spark"))
        .containsOnlyOnce("DIFFER")
        .contains("on Spark 9.9, workload C differs between Spillpack and stock lz4");
  }

  @Test
  void saysSoIfARunDidNotSpill() throws Exception {
    assertThat(output(0, "no spill", "--engine", "spark")).contains("did not spill");
  }

  @Test
  void aCrashShowsItsCause() throws Exception {
    assertThat(output(1, "crash", "--engine", "spark"))
        .contains("in workload C under Spillpack", "No space left on device");
  }

  @Test
  void endsTheEngineWhenItIsTerminated() throws Exception {
    Process demo = start("hang", "--engine", "spark");
    Reader progress = demo.inputReader(UTF_8);
    for (int letter = progress.read(); letter != 'C'; letter = progress.read()) {
      assertThat(letter).isNotNegative();
    }
    List<ProcessHandle> engines = demo.descendants().toList();
    demo.toHandle().destroy();
    assertThat(demo.waitFor()).isNotZero();
    assertThat(engines).hasSize(1).noneMatch(ProcessHandle::isAlive);
  }

  @ParameterizedTest
  @CsvSource({
    "--engine, hive, takes spark or flink",
    "--scale, 0, takes a number",
    "--scale, 0.001, takes a number",
    "--scale, -1, takes a number",
    "--scale, 1000, takes a number",
    "--scale, big, takes a number",
    "--size, 1, unknown argument"
  })
  void badArgumentsExitWithTwo(String option, String value, String message) throws Exception {
    assertThat(output(2, "", option, value)).contains(message);
  }

  private String output(int expectedStatus, String fault, String... arguments) throws Exception {
    Process demo = start(fault, arguments);
    String output = new String(demo.getInputStream().readAllBytes(), UTF_8);
    assertThat(demo.waitFor()).as(output).isEqualTo(expectedStatus);
    return output;
  }

  private Process start(String fault, String... arguments) throws IOException {
    List<String> command = new ArrayList<>(List.of(arguments));
    command.add(0, checkout.resolve("demo").toString());
    ProcessBuilder builder =
        new ProcessBuilder(command).directory(temporary.toFile()).redirectErrorStream(true);
    builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
    builder.environment().put("TMPDIR", temporary.toString());
    builder.environment().put("FAULT", fault);
    return builder.start();
  }

  private void write(String path, String text) throws IOException {
    Files.createDirectories(checkout.resolve(path).getParent());
    Files.writeString(checkout.resolve(path), text);
  }
}
