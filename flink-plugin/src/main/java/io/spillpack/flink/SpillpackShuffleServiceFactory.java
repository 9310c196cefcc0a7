package io.spillpack.flink;

import io.spillpack.flink.internal.FlinkSettings;
import io.spillpack.flink.internal.network.NetworkHook;
import io.spillpack.internal.settings.Settings;
import org.apache.flink.configuration.BatchExecutionOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.IllegalConfigurationException;
import org.apache.flink.configuration.UnmodifiableConfiguration;
import org.apache.flink.runtime.io.network.NettyShuffleServiceFactory;
import org.apache.flink.runtime.io.network.api.writer.ResultPartitionWriter;
import org.apache.flink.runtime.io.network.partition.consumer.IndexedInputGate;
import org.apache.flink.runtime.shuffle.ShuffleDescriptor;
import org.apache.flink.runtime.shuffle.ShuffleEnvironment;
import org.apache.flink.runtime.shuffle.ShuffleEnvironmentContext;
import org.apache.flink.runtime.shuffle.ShuffleMaster;
import org.apache.flink.runtime.shuffle.ShuffleMasterContext;
import org.apache.flink.runtime.shuffle.ShuffleServiceFactory;
import org.apache.flink.runtime.shuffle.ShuffleServiceOptions;
import org.apache.flink.util.FlinkException;
import org.apache.flink.util.InstantiationUtil;

/**
 * Switches Spillpack on in a Flink cluster. With the jar in {@code lib/}, configure:
 *
 * <pre>
 * shuffle-service-factory.class: io.spillpack.flink.SpillpackShuffleServiceFactory
 * </pre>
 *
 * <p>The shuffling is still done by Flink's own service, or by the one that {@code
 * spillpack.shuffle.delegate} names. Spillpack stands here because a shuffle service is the only
 * plugin that Flink shows a task to before the task runs.
 */
public final class SpillpackShuffleServiceFactory
    implements ShuffleServiceFactory<ShuffleDescriptor, ResultPartitionWriter, IndexedInputGate> {
  private static final String NETTY = NettyShuffleServiceFactory.class.getName();

  /** Called by Flink. */
  public SpillpackShuffleServiceFactory() {}

  @Override
  public ShuffleMaster<ShuffleDescriptor> createShuffleMaster(ShuffleMasterContext context) {
    return delegate(settings(context.getConfiguration())).createShuffleMaster(context);
  }

  @Override
  public ShuffleEnvironment<ResultPartitionWriter, IndexedInputGate> createShuffleEnvironment(
      ShuffleEnvironmentContext context) {
    FlinkInternals internals = FlinkInternals.check();
    Settings settings = settings(context.getConfiguration());
    TaskHook.loadNativeLibraries(settings);
    ShuffleEnvironment<ResultPartitionWriter, IndexedInputGate> environment =
        delegate(settings).createShuffleEnvironment(context);
    NetworkHook.install(settings, context, environment);
    keepJobRecovery(context.getConfiguration(), settings);
    return new HookedShuffleEnvironment(
        environment, new TaskHook(internals, settings, context, environment));
  }

  private static Settings settings(Configuration configuration) {
    try {
      return FlinkSettings.parse(configuration.toMap());
    } catch (IllegalArgumentException invalid) {
      throw new IllegalConfigurationException(invalid.getMessage(), invalid);
    }
  }

  @SuppressWarnings("unchecked") // Flink hands a service only the objects that it made itself.
  private static ShuffleServiceFactory<ShuffleDescriptor, ResultPartitionWriter, IndexedInputGate>
      delegate(Settings settings) {
    String key = settings.keyOf(FlinkSettings.SHUFFLE_DELEGATE);
    String name = delegateName(settings);
    if (name.equals(SpillpackShuffleServiceFactory.class.getName())) {
      throw new IllegalConfigurationException(
          key + " names Spillpack's own factory; name another shuffle service, or leave it unset");
    }
    try {
      return InstantiationUtil.instantiate(
          name, ShuffleServiceFactory.class, Thread.currentThread().getContextClassLoader());
    } catch (FlinkException | ClassCastException failure) {
      throw new IllegalConfigurationException(
          "Invalid value '" + name + "' for " + key + ": no such ShuffleServiceFactory in lib/",
          failure);
    }
  }

  private static String delegateName(Settings settings) {
    return settings.find(FlinkSettings.SHUFFLE_DELEGATE).orElse(NETTY);
  }

  /**
   * A TaskManager keeps partitions for a recovering JobManager only if its configuration names
   * Netty's factory. It takes its copy after this call, so it is told who really shuffles. A
   * MiniCluster shares one read-only configuration among its TaskManagers, and is left alone.
   */
  private static void keepJobRecovery(Configuration configuration, Settings settings) {
    if (configuration.get(BatchExecutionOptions.JOB_RECOVERY_ENABLED)
        && !(configuration instanceof UnmodifiableConfiguration)) {
      configuration.set(
          ShuffleServiceOptions.SHUFFLE_SERVICE_FACTORY_CLASS, delegateName(settings));
    }
  }
}
