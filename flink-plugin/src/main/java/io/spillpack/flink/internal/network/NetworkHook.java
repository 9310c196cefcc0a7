package io.spillpack.flink.internal.network;

import io.spillpack.flink.internal.Compatibility;
import io.spillpack.flink.internal.FlinkSettings;
import io.spillpack.flink.internal.JobWarnings;
import io.spillpack.flink.internal.PrivateField;
import io.spillpack.internal.settings.Setting;
import io.spillpack.internal.settings.Settings;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.runtime.io.network.ConnectionManager;
import org.apache.flink.runtime.io.network.NettyShuffleEnvironment;
import org.apache.flink.runtime.io.network.netty.NettyConnectionManager;
import org.apache.flink.runtime.io.network.netty.NettyProtocol;
import org.apache.flink.runtime.io.network.netty.SpillpackNettyProtocol;
import org.apache.flink.runtime.shuffle.ShuffleEnvironment;
import org.apache.flink.runtime.shuffle.ShuffleEnvironmentContext;
import org.apache.flink.runtime.taskmanager.Task;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Puts Spillpack into the connections of one TaskManager. */
public final class NetworkHook {
  private static final Logger LOG = LoggerFactory.getLogger(NetworkHook.class);

  /** Flink sets the JVM's overhead aside for native memory, thread stacks and compiled code. */
  private static final int SHARE_OF_OVERHEAD = 4;

  private NetworkHook() {}

  /** Hooks a shuffle service that has not started yet, unless the settings leave it stock. */
  public static void install(
      Settings settings, ShuffleEnvironmentContext context, ShuffleEnvironment<?, ?> shuffle) {
    Optional<Codec> codec = Codec.of(settings);
    if (codec.isEmpty()) {
      return;
    }
    if (!(shuffle instanceof NettyShuffleEnvironment)) {
      LOG.warn("Spillpack leaves the network alone: {} has its own", shuffle.getClass().getName());
      return;
    }
    PrivateField<NettyProtocol> protocol = findProtocol();
    codec.get().load();
    Network network =
        new Network(
            codec.get(),
            Greeting.of(settings.find(FlinkSettings.NETWORK_ZONE).orElse(null)),
            new StreamBudget(budgetOf(settings, context.getConfiguration())),
            Load.ofThisJvm());
    NetworkMetrics.register(context.getParentMetricGroup(), network);
    // A cluster that is one TaskManager by design has no connections.
    ConnectionManager connections = ((NettyShuffleEnvironment) shuffle).getConnectionManager();
    if (protocol.isIn(connections)) {
      protocol.replace(
          connections,
          stock ->
              settings.isDryRun()
                  ? new SpillpackNettyProtocol(
                      stock, network::dryRunHandlers, network::dryRunHandlers)
                  : new SpillpackNettyProtocol(
                      stock, network::serverHandlers, network::clientHandlers));
    }
    LOG.info(
        "Spillpack {} the network between TaskManagers with {}, in {}",
        settings.isDryRun() ? "estimates what it would save on" : "compresses",
        codec.get(),
        network.budget);
  }

  /**
   * Makes the check with which {@link #install} starts. {@code spillpack check} calls this by its
   * name.
   *
   * @return what the settings do to the network, as a sentence
   * @throws IllegalStateException if they need the hook, and this Flink does not allow it
   */
  public static String check(Settings settings) {
    Optional<Codec> codec = Codec.of(settings);
    String key = settings.keyOf(FlinkSettings.NETWORK_CODEC);
    if (codec.isEmpty()) {
      return "The network between TaskManagers stays as it is"
          + (settings.isEnabled() ? ". To compress streaming jobs, set " + key + ": auto" : ".");
    }
    findProtocol();
    if (settings.find(FlinkSettings.SHUFFLE_DELEGATE).isPresent()) {
      return key + " has an effect only if the delegate uses Flink's own network.";
    }
    return settings.isDryRun()
        ? "The dry run estimates the network between TaskManagers under " + codec.get() + "."
        : key + " compresses the network between TaskManagers with " + codec.get() + ".";
  }

  /** Jobs share the connections, so a job that asks for something else is told that it cannot. */
  public static void warnOfJobsSettings(Settings cluster, Task task, JobWarnings warnings) {
    Map<String, String> job = task.getJobConfiguration().toMap();
    // Not the zone: each TaskManager has its own, and a job may carry that of its client.
    for (Setting<?> setting : List.of(FlinkSettings.NETWORK_CODEC, FlinkSettings.NETWORK_BUDGET)) {
      String key = cluster.keyOf(setting);
      if (differs(cluster, setting, job.get(key))) {
        warnings.warn(task, "Ignoring " + key + ", which only the cluster can set.");
      }
    }
  }

  private static boolean differs(Settings cluster, Setting<?> setting, @Nullable String text) {
    try {
      return text != null && !cluster.find(setting).equals(Optional.of(setting.parse(text)));
    } catch (IllegalArgumentException invalid) {
      return true;
    }
  }

  /** The field is read when the service starts, and not before. */
  private static PrivateField<NettyProtocol> findProtocol() {
    try {
      Compatibility.requireOverridden(NettyProtocol.class, SpillpackNettyProtocol.class);
      SpillpackNettyProtocol.unconnected();
      return PrivateField.of(NettyConnectionManager.class, "nettyProtocol", NettyProtocol.class);
    } catch (LinkageError missing) {
      throw Compatibility.unsupported(missing.toString());
    }
  }

  private static long budgetOf(Settings settings, Configuration configuration) {
    // Flink's launchers set the least and the most overhead to what the TaskManager was given.
    long overhead = configuration.get(TaskManagerOptions.JVM_OVERHEAD_MIN).getBytes();
    long budget = settings.find(FlinkSettings.NETWORK_BUDGET).orElse(overhead / SHARE_OF_OVERHEAD);
    return budget < 0 ? Long.MAX_VALUE : budget;
  }
}
