package io.spillpack.harness.trial;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * A JVM that runs trials through {@link Cluster#serve}. Its log and all its files lie in one
 * temporary directory, which goes with it on {@link #close} and when this JVM is interrupted.
 */
public final class EngineProcess implements AutoCloseable {
  private static final int LOG_LINES_SHOWN = 30;

  private final String name;
  private final Path directory;
  private final Path log;
  private final Process process;
  private final PrintStream requests;
  private final BufferedReader replies;
  private boolean closed;

  /** Starts this JDK's {@code java} with the given arguments. */
  public EngineProcess(String name, List<String> javaArguments) throws IOException {
    this.name = name;
    this.directory = Files.createTempDirectory("spillpack-demo-").toAbsolutePath();
    this.log = directory.resolve("engine.log");
    String javaHome = System.getProperty("java.home");
    List<String> command = new ArrayList<>();
    command.add(Path.of(javaHome, "bin", "java").toString());
    command.add("-Djava.io.tmpdir=" + directory);
    command.addAll(javaArguments);
    ProcessBuilder builder =
        new ProcessBuilder(command).directory(directory.toFile()).redirectError(log.toFile());
    // Spark lets its variables override its settings, and takes these from nowhere else.
    builder.environment().keySet().removeIf(variable -> variable.startsWith("SPARK_"));
    builder.environment().put("SPARK_LOCAL_IP", "127.0.0.1");
    builder.environment().put("SPARK_LOCAL_HOSTNAME", "127.0.0.1");
    builder.environment().put("SPARK_SCALA_VERSION", "2.13");
    builder.environment().put("SPARK_HOME", directory.toString());
    builder.environment().put("JAVA_HOME", javaHome);
    this.process = builder.start();
    this.requests = new PrintStream(process.getOutputStream(), true, UTF_8);
    this.replies = process.inputReader(UTF_8);
    Runtime.getRuntime().addShutdownHook(new Thread(this::close));
  }

  /** Returns the engine's name and version. */
  public String name() {
    return name;
  }

  /**
   * Runs a trial.
   *
   * @throws IOException with the end of the engine's log, if it fails
   */
  public Measurement run(Trial trial) throws IOException {
    String purpose = "workload " + trial.workload().name() + " under " + trial.codec().label();
    return Measurement.parse(ask(trial.format(), purpose));
  }

  /** Sends one line and returns the measurement that answers it. An error names its purpose. */
  public String ask(String request, String purpose) throws IOException {
    requests.println(request);
    for (String line = replies.readLine(); line != null; line = replies.readLine()) {
      if (line.startsWith(Cluster.MEASURED)) {
        return line.substring(Cluster.MEASURED.length());
      }
    }
    throw failure(purpose);
  }

  private synchronized IOException failure(String purpose) throws IOException {
    if (closed) {
      return new IOException("interrupted");
    }
    List<String> lines =
        new String(Files.readAllBytes(log), UTF_8)
            .lines()
            .filter(line -> !line.startsWith("\t"))
            .toList();
    return new IOException(
        "%s ended with status %d in %s. Its log ends:%n%s"
            .formatted(
                name,
                process.onExit().join().exitValue(),
                purpose,
                String.join(
                    System.lineSeparator(),
                    lines.subList(Math.max(0, lines.size() - LOG_LINES_SHOWN), lines.size()))));
  }

  /** Kills the engine and its executors, which hold nothing worth an orderly shutdown. */
  @Override
  public synchronized void close() {
    if (closed) {
      return;
    }
    closed = true;
    List<ProcessHandle> processes =
        Stream.concat(Stream.of(process.toHandle()), process.descendants()).toList();
    processes.forEach(ProcessHandle::destroyForcibly);
    processes.forEach(killed -> killed.onExit().join());
    try (Stream<Path> files = Files.walk(directory)) {
      files.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
