package io.spillpack.flink;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint;
import org.apache.flink.runtime.taskexecutor.TaskManagerRunner;

/** A session cluster on loopback in which the JobManager and each TaskManager is a process. */
final class Processes implements AutoCloseable {
  private final Path directory;
  private final Map<String, String> settings = new HashMap<>();
  private final List<Process> processes = new ArrayList<>();
  private final List<FaultyLink> links = new ArrayList<>();

  final Rest rest;

  record TaskManager(Process process, FaultyLink link, Path log) {}

  Processes(Path directory, Map<String, String> overrides) throws IOException {
    this.directory = directory;
    int restPort = freePort();
    rest = new Rest(URI.create("http://127.0.0.1:" + restPort));
    settings.putAll(Cluster.baseSettings(directory));
    settings.keySet().removeIf(key -> key.startsWith("metrics.reporter."));
    settings.put("rest.bind-port", Integer.toString(restPort));
    settings.put("jobmanager.rpc.address", "127.0.0.1");
    settings.put("jobmanager.rpc.port", Integer.toString(freePort()));
    settings.put("metrics.fetcher.update-interval", "100");
    // A killed TaskManager is noticed when a heartbeat cannot be delivered.
    settings.put("heartbeat.interval", "500");
    settings.put("taskmanager.cpu.cores", "1");
    for (String part : List.of("task.heap", "framework.heap", "framework.off-heap")) {
      settings.put("taskmanager.memory." + part + ".size", "64m");
    }
    settings.put("taskmanager.memory.task.off-heap.size", "0");
    settings.put("taskmanager.memory.jvm-metaspace.size", "256m");
    for (String bound : List.of("min", "max")) {
      settings.put("taskmanager.memory.network." + bound, "16m");
      settings.put("taskmanager.memory.jvm-overhead." + bound, "192m");
    }
    settings.putAll(overrides);
    start(StandaloneSessionClusterEntrypoint.class, Map.of());
  }

  /** Starts a TaskManager with one slot, whose peers reach it through a link of its own. */
  TaskManager addTaskManager(Map<String, String> overrides) throws IOException {
    int port = freePort();
    FaultyLink link = new FaultyLink(port);
    links.add(link);
    Map<String, String> own = new HashMap<>(overrides);
    own.put("taskmanager.data.bind-port", Integer.toString(port));
    own.put("taskmanager.data.port", Integer.toString(link.port()));
    Path log = nextHome().resolve("log");
    return new TaskManager(start(TaskManagerRunner.class, own), link, log);
  }

  void awaitTaskManagers(int count) {
    Await.until(
        count + " TaskManagers",
        () -> {
          try {
            return rest.get("/overview").path("taskmanagers").asInt() == count;
          } catch (IOException notYetUp) {
            return false;
          }
        });
  }

  private Path nextHome() {
    return directory.resolve("process-" + processes.size());
  }

  private Process start(Class<?> main, Map<String, String> overrides) throws IOException {
    Path home = Files.createDirectory(nextHome());
    Map<String, String> own = new TreeMap<>(settings);
    own.putAll(overrides);
    Files.write(
        home.resolve("config.yaml"),
        own.entrySet().stream()
            .map(entry -> entry.getKey() + ": '" + entry.getValue() + "'")
            .toList());
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"));
    // With the whole heap resident from the start, only native memory can make a process grow.
    command.addAll(List.of("-Xms128m", "-Xmx128m", "-XX:+AlwaysPreTouch"));
    command.addAll(List.of("-XX:MaxDirectMemorySize=80m", "-Djava.io.tmpdir=" + home));
    command.add("-Djava.util.concurrent.ForkJoinPool.common.parallelism=8");
    command.add("--add-opens=java.base/java.util=ALL-UNNAMED");
    command.add("--add-opens=java.base/java.lang=ALL-UNNAMED");
    command.addAll(List.of("-cp", ChildJvm.CLASS_PATH, main.getName()));
    command.addAll(List.of("--configDir", home.toString()));
    Process process =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(home.resolve("log").toFile())
            .start();
    processes.add(process);
    return process;
  }

  private static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }

  @Override
  public void close() throws IOException {
    processes.forEach(process -> Await.result(process.destroyForcibly().onExit()));
    for (FaultyLink link : links) {
      link.close();
    }
  }
}
