package io.spillpack.harness.trial;

import static java.util.stream.Collectors.joining;

import java.io.File;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Spark or Flink, and how to start a JVM for it from a built checkout. */
public enum Engine {
  SPARK("Spark", 6),
  FLINK("Flink", 4);

  /** What the engines' own start scripts open, between them. */
  private static final List<String> OPENED_PACKAGES =
      List.of(
          "java.io",
          "java.lang",
          "java.lang.invoke",
          "java.lang.reflect",
          "java.net",
          "java.nio",
          "java.util",
          "java.util.concurrent",
          "java.util.concurrent.atomic",
          "jdk.internal.ref",
          "sun.nio.ch",
          "sun.util.calendar");

  private final String label;
  private final int memoryMiBAtScale1;

  Engine(String label, int memoryMiBAtScale1) {
    this.label = label;
    this.memoryMiBAtScale1 = memoryMiBAtScale1;
  }

  /** Finds an engine by its name, in any letter case. */
  public static Engine named(String name) {
    for (Engine engine : values()) {
      if (engine.label.equalsIgnoreCase(name.strip())) {
        return engine;
      }
    }
    throw new IllegalArgumentException("there is no engine '" + name + "'; choose spark or flink");
  }

  public String label() {
    return label;
  }

  /**
   * Returns so little memory that the demo's workloads spill. It grows more slowly than the data,
   * so that the full size still runs on a laptop.
   */
  public int tightMemoryMiB(double scale) {
    return (int) Math.round(memoryMiBAtScale1 * Math.sqrt(Math.max(scale, 0.5)));
  }

  /** Starts the engine in the version that the project is built with. */
  public EngineProcess start(Path checkout, String... jvmOptions) throws IOException {
    return start(checkout, "", List.of(jvmOptions));
  }

  /**
   * Starts the engine with the shipped jar, and no other copy of Spillpack, on its class path.
   *
   * @param otherVersion one that was built with {@code -Dother.version}, or empty for the usual one
   */
  public EngineProcess start(Path checkout, String otherVersion, List<String> jvmOptions)
      throws IOException {
    return start(checkout, otherVersion, jvmOptions, label + "Cluster");
  }

  /** Starts another main class of the engine's harness in the same way. */
  public EngineProcess start(
      Path checkout,
      String otherVersion,
      List<String> jvmOptions,
      String mainClass,
      String... moreJars)
      throws IOException {
    String name = label.toLowerCase(Locale.ROOT);
    Path root = checkout.toAbsolutePath().normalize();
    Path build = root.resolve(Path.of("bench", name, "target", otherVersion));
    String libraries = Files.readString(build.resolve("class-path")).strip();
    List<String> arguments = new ArrayList<>(List.of("-Xms1g", "-Xmx3g", "-XX:+UseParallelGC"));
    arguments.addAll(jvmOptions);
    OPENED_PACKAGES.forEach(
        opened -> arguments.add("--add-opens=java.base/" + opened + "=ALL-UNNAMED"));
    arguments.add("-cp");
    arguments.add(
        String.join(
            File.pathSeparator,
            build.resolve("classes").toString(),
            root.resolve("bench/common/target/classes").toString(),
            shippedJar(root, name).toString(),
            Stream.concat(Stream.of(libraries), Stream.of(moreJars))
                .collect(joining(File.pathSeparator))));
    arguments.add("io.spillpack.harness." + name + "." + mainClass);
    return new EngineProcess(label + " " + version(name, libraries), arguments);
  }

  private static Path shippedJar(Path root, String name) throws IOException {
    Path directory = root.resolve(Path.of(name + "-plugin", "target"));
    List<Path> jars = new ArrayList<>();
    try (DirectoryStream<Path> found =
        Files.newDirectoryStream(directory, "spillpack-" + name + "-*.jar")) {
      found.forEach(jars::add);
    }
    if (jars.size() != 1) {
      throw new IOException(
          "expected one jar in " + directory + ", not " + jars + "; run `mvn clean package`");
    }
    return jars.get(0);
  }

  private static String version(String name, String libraries) throws IOException {
    Matcher jar =
        Pattern.compile(name + "-core(?:_[\\d.]+)?-(\\d[\\w.-]*)\\.jar").matcher(libraries);
    if (!jar.find()) {
      throw new IOException(name + "-core is not on the class path " + libraries);
    }
    return jar.group(1);
  }
}
