package io.spillpack.flink;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.runtime.rpc.RpcSystem;
import org.apache.flink.runtime.util.EnvironmentInformation;
import org.apache.flink.util.FileUtils;
import org.apache.flink.util.Reference;
import org.apache.flink.util.concurrent.FutureUtils;

/** A MiniCluster on loopback, with so little managed memory that small jobs spill. */
final class Cluster implements AutoCloseable {
  static final String FACTORY = "shuffle-service-factory.class";
  static final String FLINKS_SPILL_COMPRESSION = "table.exec.spill-compression.enabled";

  /** Left to itself, each cluster would spend a second unpacking and loading its own copy. */
  private static final RpcSystem RPC =
      RpcSystem.load(Configuration.fromMap(Map.of("io.tmp.dirs", newDirectory().toString())));

  private static Cluster shared;
  private static Cluster sharedStock;
  private static Cluster sharedHybrid;

  final MiniCluster flink;
  private final Path directory;
  private final Map<String, String> settings;

  /** Returns two TaskManagers with one slot each, installed as the manual says. */
  static synchronized Cluster shared() {
    if (shared == null) {
      shared = withPlugin(2, Map.of());
    }
    return shared;
  }

  /** Returns the same cluster without the plugin, for the expected results. */
  static synchronized Cluster sharedStock() {
    if (sharedStock == null) {
      sharedStock = stock(2, Map.of());
    }
    return sharedStock;
  }

  /** Returns the cluster with the plugin, under the hybrid shuffle. */
  static synchronized Cluster sharedHybrid() {
    if (sharedHybrid == null) {
      sharedHybrid = withPlugin(2, ShuffleIT.HYBRID);
    }
    return sharedHybrid;
  }

  static Cluster withPlugin(int taskManagers, Map<String, String> overrides) {
    Map<String, String> settings = new HashMap<>();
    settings.put(FACTORY, "io.spillpack.flink.SpillpackShuffleServiceFactory");
    Codec.chosen().ifPresent(codec -> settings.put("spillpack.codec", codec));
    settings.putAll(overrides);
    return stock(taskManagers, settings);
  }

  static Cluster stock(int taskManagers, Map<String, String> overrides) {
    try {
      return new Cluster(taskManagers, overrides);
    } catch (Exception failure) {
      throw new IllegalStateException("The cluster did not start", failure);
    }
  }

  private Cluster(int taskManagers, Map<String, String> overrides) throws Exception {
    assertThat(EnvironmentInformation.getVersion()).isEqualTo(System.getProperty("flink.version"));
    Log log = new Log();
    directory = newDirectory();
    settings = baseSettings(directory);
    settings.putAll(overrides);
    flink =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(Configuration.fromMap(settings))
                .setNumTaskManagers(taskManagers)
                .setNumSlotsPerTaskManager(
                    Integer.parseInt(settings.get("taskmanager.numberOfTaskSlots")))
                .build(),
            () -> Reference.borrowed(RPC));
    flink.start();
    assertThat(log.linesWith("Spillpack is " + (isEnabled() ? "on" : "off")))
        .hasSize(hasPlugin() ? taskManagers : 0);
  }

  /** Returns a directory that goes when the JVM ends. */
  private static Path newDirectory() {
    try {
      Path directory = Files.createTempDirectory("spillpack-flink-");
      Runtime.getRuntime()
          .addShutdownHook(new Thread(() -> FileUtils.deleteDirectoryQuietly(directory.toFile())));
      return directory;
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  static Map<String, String> baseSettings(Path directory) {
    Map<String, String> settings = new HashMap<>();
    for (String host : List.of("rest.bind-address", "rest.address", "jobmanager.bind-host")) {
      settings.put(host, "127.0.0.1");
    }
    settings.put("taskmanager.bind-host", "127.0.0.1");
    settings.put("taskmanager.host", "127.0.0.1");
    settings.put("rest.bind-port", "0");
    settings.put("io.tmp.dirs", directory.toString());
    settings.put("web.tmpdir", directory.toString());
    settings.put("taskmanager.numberOfTaskSlots", "1");
    settings.put("taskmanager.memory.managed.size", "2m");
    settings.put("taskmanager.memory.framework.off-heap.batch-shuffle.size", "8m");
    settings.put("taskmanager.network.sort-shuffle.min-buffers", "64");
    // In milliseconds, as Flink 1.19 takes no unit here.
    settings.put("heartbeat.timeout", "300000");
    settings.put("pekko.ask.timeout", "2 min");
    settings.put("metrics.reporter.test.factory.class", Gauges.class.getName());
    settings.put("metrics.reporter.test.cluster", directory.toString());
    return settings;
  }

  /** Returns a job whose client has the cluster's configuration, as {@code bin/flink} has. */
  Job job() {
    Map<String, String> client = new HashMap<>();
    for (String key : List.of(FLINKS_SPILL_COMPRESSION, "execution.batch-shuffle-mode")) {
      client.compute(key, (unused, absent) -> settings.get(key));
    }
    client.put("execution.target", "remote");
    client.put("rest.address", "127.0.0.1");
    client.put("rest.port", Integer.toString(restAddress().getPort()));
    return new Job(this, client);
  }

  /** Stops the first TaskManager, with whatever it is running, and starts another. */
  void replaceTaskManager() {
    Await.result(flink.terminateTaskManager(0));
    try {
      flink.startTaskManager();
    } catch (Exception failure) {
      throw new AssertionError(failure);
    }
  }

  URI restAddress() {
    return Await.result(flink.getRestAddress());
  }

  Map<String, Long> totals() {
    return Gauges.totals(directory.toString());
  }

  List<Path> spillFiles() {
    return files("flink-io-", ".channel");
  }

  List<Path> shuffleFiles() {
    return files("flink-netty-shuffle-", "data");
  }

  /** Lists with {@link File}, which tolerates the files that vanish meanwhile. */
  List<Path> files(String directoryPrefix, String suffix) {
    List<Path> found = new ArrayList<>();
    for (File parent :
        directory.toFile().listFiles((in, name) -> name.startsWith(directoryPrefix))) {
      File[] files = parent.listFiles((in, name) -> name.endsWith(suffix));
      for (File file : files == null ? new File[0] : files) {
        found.add(file.toPath());
      }
    }
    return found;
  }

  /** Holds after every job, whether it succeeded, failed or was cancelled. */
  void assertClean() {
    if (hasPlugin()) {
      Await.until("the spills to be deleted", () -> totals().get("spill.diskBytes") == 0);
      Await.until("no spill file to be left", () -> spillFiles().isEmpty());
      assertThat(totals())
          .containsEntry("spill.fallbacks", 0L)
          .containsEntry("shuffle.fallbacks", 0L);
    }
  }

  private boolean isEnabled() {
    return !"false".equals(settings.get("spillpack.enabled"));
  }

  private boolean hasPlugin() {
    return settings.containsKey(FACTORY);
  }

  /** Does not wait, because Flink's servers idle for seconds before they stop. */
  @Override
  public void close() {
    FutureUtils.assertNoException(flink.closeAsync().exceptionally(failure -> null));
  }
}
