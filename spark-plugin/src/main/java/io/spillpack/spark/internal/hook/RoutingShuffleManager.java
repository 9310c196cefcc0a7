package io.spillpack.spark.internal.hook;

import io.spillpack.frame.Compression;
import io.spillpack.internal.settings.Settings;
import io.spillpack.spark.internal.ShuffleInternals;
import io.spillpack.spark.internal.shuffle.RowExchange;
import io.spillpack.spark.internal.shuffle.RowShuffleReader;
import io.spillpack.spark.internal.shuffle.RowShuffleWriter;
import io.spillpack.spark.internal.task.SparkSettings;
import io.spillpack.spark.internal.task.TaskScope;
import java.util.Optional;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.shuffle.BaseShuffleHandle;
import org.apache.spark.shuffle.IndexShuffleBlockResolver;
import org.apache.spark.shuffle.ShuffleHandle;
import org.apache.spark.shuffle.ShuffleReadMetricsReporter;
import org.apache.spark.shuffle.ShuffleReader;
import org.apache.spark.shuffle.ShuffleWriteMetricsReporter;
import org.apache.spark.shuffle.ShuffleWriteProcessor;
import org.apache.spark.shuffle.ShuffleWriter;
import org.apache.spark.shuffle.sort.SortShuffleManager;

/**
 * Gives SQL's exchanges our own writer and reader, and passes all else on to Spark's own manager.
 * Handles, files and their clean-up stay that manager's. It is a subclass because in local mode the
 * planner sees it, and copies every row for any other class.
 */
final class RoutingShuffleManager extends SortShuffleManager {
  private final SortShuffleManager manager;
  private final SparkSettings settings;
  private final StockCodecs stock;
  private final boolean compressesShuffles;

  private RoutingShuffleManager(SortShuffleManager manager, SparkConf conf) {
    super(conf);
    this.manager = manager;
    this.settings = SparkSettings.of(conf);
    this.stock = new StockCodecs(conf);
    this.compressesShuffles = conf.getBoolean("spark.shuffle.compress", true);
  }

  /** Wraps Spark's own manager, once. Any other manager is left as it is. */
  static synchronized void install(SparkEnv spark) {
    Object manager = ShuffleInternals.shuffleManager(spark);
    if (manager != null && manager.getClass() == SortShuffleManager.class) {
      ShuffleInternals.setShuffleManager(
          spark, new RoutingShuffleManager((SortShuffleManager) manager, spark.conf()));
    }
  }

  /** Returns whether a manager is Spark's own, wrapped or not. */
  static boolean isSparks(Object manager) {
    return manager.getClass() == SortShuffleManager.class
        || manager instanceof RoutingShuffleManager;
  }

  @Override
  public <K, V> ShuffleWriter<K, V> getWriter(
      ShuffleHandle handle, long mapId, TaskContext task, ShuffleWriteMetricsReporter metrics) {
    Settings current = TaskScope.of(task).settingsOver(settings);
    Optional<Compression> compression = ownCompression(current);
    boolean plansByStored = SparkSettings.plannerSeesStoredSizes(current);
    RowExchange exchange = RowExchange.of(handle);
    if (exchange == null || compression.isEmpty()) {
      ShuffleWriter<K, V> sparks = manager.getWriter(handle, mapId, task, metrics);
      boolean mayShrink = compression.isEmpty() || plansByStored || isOfRdd(handle);
      return mayShrink ? new CodecShuffleWriter<>(sparks, stock) : sparks;
    }
    // Spark deletes only the outputs that it has made a writer for. This one takes no memory.
    manager.getWriter(
        new BaseShuffleHandle<>(handle.shuffleId(), exchange.dependency()), mapId, task, metrics);
    return new RowShuffleWriter<>(
        exchange,
        mapId,
        task,
        metrics,
        ShuffleInternals.storageOf(manager),
        compression.get(),
        stock::newEstimator,
        plansByStored);
  }

  @Override
  public <K, C> ShuffleReader<K, C> getReader(
      ShuffleHandle handle,
      int startMap,
      int endMap,
      int startPartition,
      int endPartition,
      TaskContext task,
      ShuffleReadMetricsReporter metrics) {
    ShuffleReader<K, C> sparks =
        manager.getReader(handle, startMap, endMap, startPartition, endPartition, task, metrics);
    RowExchange exchange = RowExchange.of(handle);
    if (exchange == null) {
      return sparks;
    }
    Optional<Compression> compression = ownCompression(TaskScope.of(task).settingsOver(settings));
    return compression.isEmpty()
        ? sparks
        : new RowShuffleReader<>(exchange, sparks, task, metrics, compression.get().blockSize());
  }

  @Override
  public <K, V, C> ShuffleHandle registerShuffle(
      int shuffleId, ShuffleDependency<K, V, C> dependency) {
    return manager.registerShuffle(shuffleId, dependency);
  }

  @Override
  public boolean unregisterShuffle(int shuffleId) {
    return manager.unregisterShuffle(shuffleId);
  }

  @Override
  public IndexShuffleBlockResolver shuffleBlockResolver() {
    return manager.shuffleBlockResolver();
  }

  @Override
  public void stop() {
    manager.stop();
  }

  /** Returns how to write our frames, or nothing if the user's codec is to write the shuffle. */
  private Optional<Compression> ownCompression(Settings current) {
    return compressesShuffles && !current.isDryRun()
        ? current.shuffleCompression()
        : Optional.empty();
  }

  /**
   * SQL brings a processor of its own, for its metrics. No planner reads the sizes of the others.
   */
  private static boolean isOfRdd(ShuffleHandle handle) {
    return handle instanceof BaseShuffleHandle
        && ((BaseShuffleHandle<?, ?, ?>) handle).dependency().shuffleWriterProcessor().getClass()
            == ShuffleWriteProcessor.class;
  }
}
