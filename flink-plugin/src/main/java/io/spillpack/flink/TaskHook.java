package io.spillpack.flink;

import io.spillpack.flink.internal.FlinkSettings;
import io.spillpack.flink.internal.JobWarnings;
import io.spillpack.flink.internal.network.NetworkHook;
import io.spillpack.flink.internal.shuffle.ShuffleHook;
import io.spillpack.flink.internal.spill.SpillHook;
import io.spillpack.frame.Compression;
import io.spillpack.internal.settings.Setting;
import io.spillpack.internal.settings.Settings;
import java.util.List;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.runtime.io.network.NettyShuffleEnvironment;
import org.apache.flink.runtime.io.network.partition.consumer.IndexedInputGate;
import org.apache.flink.runtime.shuffle.ShuffleEnvironment;
import org.apache.flink.runtime.shuffle.ShuffleEnvironmentContext;
import org.apache.flink.runtime.taskmanager.Task;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Puts Spillpack into each batch task of one TaskManager, under the settings of the task's job. */
final class TaskHook implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(TaskHook.class);

  private final FlinkInternals internals;
  private final Settings clusterSettings;
  private final JobWarnings warnings = new JobWarnings();
  private final SpillHook spillHook;
  private final ShuffleHook shuffleHook;

  /**
   * Null under another service, which may share Flink's partition class but has its own readers.
   */
  private final @Nullable NettyShuffleEnvironment netty;

  TaskHook(
      FlinkInternals internals,
      Settings clusterSettings,
      ShuffleEnvironmentContext context,
      ShuffleEnvironment<?, ?> shuffle) {
    this.internals = internals;
    this.clusterSettings = clusterSettings;
    this.netty =
        shuffle instanceof NettyShuffleEnvironment ? (NettyShuffleEnvironment) shuffle : null;
    this.spillHook = new SpillHook(internals.spill, clusterSettings, context, warnings);
    this.shuffleHook =
        new ShuffleHook(internals.shuffle, context, warnings, DamagedPartitionException.BLAME);
    clusterSettings.warnings().forEach(LOG::warn);
    LOG.info(
        "Spillpack is {}{}, in version {}: {}",
        clusterSettings.isEnabled() ? "on for batch jobs" : "off, unless a job enables it",
        clusterSettings.isDryRun() ? ", as a dry run" : "",
        TaskHook.class.getPackage().getImplementationVersion(),
        clusterSettings);
    if (netty == null && clusterSettings.isEnabled()) {
      LOG.warn(
          "Spillpack covers only spills: {} does its own shuffle", shuffle.getClass().getName());
    }
  }

  static void loadNativeLibraries(Settings settings) {
    settings.spillCompression().ifPresent(Compression::load);
    settings.shuffleCompression().ifPresent(Compression::load);
  }

  /** Hooks a task that is still in its constructor, and returns the gates that it is to use. */
  List<IndexedInputGate> install(Task task, List<IndexedInputGate> gates) {
    try {
      return hook(task, gates);
    } catch (RuntimeException | Error failure) {
      // An exception from here would leak what the TaskManager has set aside for the task.
      task.failExternally(failure);
      return gates;
    }
  }

  private List<IndexedInputGate> hook(Task task, List<IndexedInputGate> gates) {
    if (netty != null) {
      internals.shuffle.registerLegacyMetrics(netty, task, gates);
    }
    NetworkHook.warnOfJobsSettings(clusterSettings, task, warnings);
    if (internals.isStreaming(task)) {
      return forReading(gates);
    }
    Settings settings = settingsOf(task);
    if (!settings.isEnabled()) {
      spillHook.install(task, settings);
      return forReading(gates);
    }
    loadNativeLibraries(settings);
    settings.warnings().forEach(warning -> warnings.warn(task, warning));
    for (Setting<?> setting :
        List.of(FlinkSettings.SHUFFLE_DELEGATE, FlinkSettings.BUFFER_BUDGET)) {
      if (!settings.find(setting).equals(clusterSettings.find(setting))) {
        warnings.warn(
            task, "Ignoring " + settings.keyOf(setting) + ", which only the cluster can set.");
      }
    }
    spillHook.install(task, settings);
    return netty == null ? gates : shuffleHook.install(task, settings, gates);
  }

  private Settings settingsOf(Task task) {
    try {
      return clusterSettings.overriddenBy(task.getJobConfiguration().toMap());
    } catch (IllegalArgumentException invalid) {
      throw new SuppressRestartsException(invalid);
    }
  }

  private List<IndexedInputGate> forReading(List<IndexedInputGate> gates) {
    return netty == null ? gates : shuffleHook.installForReading(gates);
  }

  @Override
  public void close() {
    spillHook.close();
  }
}
