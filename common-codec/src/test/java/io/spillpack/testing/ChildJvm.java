package io.spillpack.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Runs a new JVM on the tests' class path. The system property {@code child.java.home} picks
 * another JDK, and {@code child.jar} puts a jar before that class path.
 */
public final class ChildJvm {
  private ChildJvm() {}

  /** Returns the standard output of a run that must succeed. */
  public static String run(Path scratch, String... arguments)
      throws IOException, InterruptedException {
    String home = System.getProperty("child.java.home", System.getProperty("java.home"));
    String classPath = System.getProperty("java.class.path");
    if (System.getProperty("child.jar") != null) {
      classPath = System.getProperty("child.jar") + File.pathSeparator + classPath;
    }
    List<String> command = new ArrayList<>(List.of(Path.of(home, "bin", "java").toString()));
    command.addAll(List.of("-XX:-UsePerfData", "-XX:TieredStopAtLevel=1", "-cp", classPath));
    command.addAll(List.of(arguments));
    Path output = Files.createTempFile(scratch, "output", ".txt");
    Path errors = Files.createTempFile(scratch, "errors", ".txt");
    Process process =
        new ProcessBuilder(command)
            .directory(scratch.toFile())
            .redirectOutput(output.toFile())
            .redirectError(errors.toFile())
            .start();
    try {
      assertThat(process.waitFor(10, TimeUnit.MINUTES)).as("the JVM ended").isTrue();
    } finally {
      process.destroyForcibly();
    }
    assertThat(process.exitValue()).as(Files.readString(errors)).isZero();
    return Files.readString(output);
  }
}
