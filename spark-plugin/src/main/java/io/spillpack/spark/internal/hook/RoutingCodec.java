package io.spillpack.spark.internal.hook;

import io.spillpack.Statistics;
import io.spillpack.frame.Compression;
import io.spillpack.frame.internal.HistoryBudget;
import io.spillpack.frame.internal.SharedBudget;
import io.spillpack.frame.internal.StreamHistory;
import io.spillpack.internal.settings.Settings;
import io.spillpack.spark.internal.dryrun.TaskSample;
import io.spillpack.spark.internal.task.Account;
import io.spillpack.spark.internal.task.SparkSettings;
import io.spillpack.spark.internal.task.TaskScope;
import io.spillpack.stream.internal.FrameOutputStream;
import io.spillpack.stream.internal.FrameWriter.Listener;
import io.spillpack.stream.internal.StreamSaving;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Optional;
import org.apache.spark.SparkConf;
import org.apache.spark.TaskContext;
import org.apache.spark.io.LZ4CompressionCodec;
import org.jspecify.annotations.Nullable;

/**
 * Writes each stream in our frames or with the user's own codec, by what the stream is for, and
 * reads both. It extends one of Spark's codecs for the methods that their interface gains over
 * time.
 */
public final class RoutingCodec extends LZ4CompressionCodec {
  private final SparkSettings settings;
  private final StockCodecs stock;

  /** Whether the user named Spillpack's codec, and so asked for it whatever the planner sees. */
  private final boolean isNamed;

  private final boolean inApplication;

  private RoutingCodec(SparkConf conf, boolean isNamed, boolean inApplication) {
    super(conf);
    this.settings = SparkSettings.of(conf);
    this.stock = new StockCodecs(conf);
    this.isNamed = isNamed;
    this.inApplication = inApplication;
  }

  /** Returns the codec that Spark, or any other program, has asked for by its name. */
  public static RoutingCodec named(SparkConf conf) {
    return new RoutingCodec(conf, true, conf.contains("spark.app.id"));
  }

  /** Returns the codec that the plugin puts under shuffles, spills and cached blocks. */
  static RoutingCodec ofPlugin(SparkConf conf) {
    return new RoutingCodec(conf, StockCodecs.namesOurs(conf), true);
  }

  @Override
  public OutputStream compressedOutputStream(OutputStream sink) {
    TaskContext context = TaskContext.get();
    Destination destination =
        context == null && !inApplication
            ? Destinations.outsideApplication(sink)
            : Destinations.of(sink, context);
    if (destination == Destination.STOCK || (destination == Destination.UNKNOWN && !isNamed)) {
      return stock.users().compressedOutputStream(sink);
    }
    TaskScope task = context == null ? null : TaskScope.of(context);
    Settings current = task == null ? settings.application() : task.settingsOver(settings);
    if (!current.isEnabled() || (destination == Destination.SHUFFLE && !mayWriteShuffle(current))) {
      return stock.users().compressedOutputStream(sink);
    }
    Optional<Compression> compression = destination.compression(current);
    boolean isDryRun = current.isDryRun();
    HistoryBudget history = historyFor(destination, sink, task);
    if (task == null || (destination != Destination.SHUFFLE && destination != Destination.SPILL)) {
      Statistics statistics = task == null ? outsideTasks() : statisticsOf(task, destination);
      return compression.isEmpty() || isDryRun
          ? new StockOutputStream(sink, stock.users(), statistics)
          : ours(sink, compression.get(), statistics, history, Listener.NONE);
    }
    return destination == Destination.SHUFFLE
        ? estimated(sink, compression, isDryRun, history, task.shuffle())
        : estimated(task.trackSpill(sink, current), compression, isDryRun, history, task.spill());
  }

  @Override
  public InputStream compressedInputStream(InputStream source) {
    TaskContext context = TaskContext.get();
    return new AnyFormatInputStream(
        source, stock, context == null ? outsideTasks() : TaskScope.of(context).statistics());
  }

  /** A shuffle whose sizes a planner may read is ours only if the user has accepted that. */
  private boolean mayWriteShuffle(Settings current) {
    return isNamed
        || CodecShuffleWriter.isWritingOnThisThread()
        || (SparkSettings.plannerSeesStoredSizes(current) && !stock.decodesSpillsToMerge());
  }

  /** Writes with one codec, and estimates what the other would have written. */
  private OutputStream estimated(
      OutputStream sink,
      Optional<Compression> compression,
      boolean isDryRun,
      @Nullable HistoryBudget history,
      Account account) {
    if (compression.isEmpty() || isDryRun) {
      StockOutputStream users = new StockOutputStream(sink, stock.users(), account.statistics());
      return compression.isEmpty()
          ? users
          : new DryRunOutputStream(
              users, account.dryRun(() -> new TaskSample(compression.get(), stock.zstd())));
    }
    StreamSaving saving =
        new StreamSaving(account.estimator(stock::newEstimator), account::addSaving);
    return ours(sink, compression.get(), account.statistics(), history, saving);
  }

  /**
   * Spark reads every stream from its start, so a block may refer to those before it, if the
   * readers can afford the history. Returns null where it is not known how many of them are open at
   * once.
   */
  private static @Nullable HistoryBudget historyFor(
      Destination destination, OutputStream sink, @Nullable TaskScope task) {
    switch (destination) {
      case SHUFFLE:
      case CACHE:
        // A task reads the streams of a shuffle, or of a cached block, one after another.
        return SharedBudget.OF_JVM;
      case SPILL:
        return task == null ? null : task.historyOfSpill(sink);
      default:
        return null;
    }
  }

  private static OutputStream ours(
      OutputStream sink,
      Compression compression,
      Statistics statistics,
      @Nullable HistoryBudget budget,
      Listener listener) {
    StreamHistory history = budget == null ? null : new StreamHistory(budget, statistics);
    return new FrameOutputStream(sink, compression, statistics, history, listener);
  }

  /** The bytes of an unknown writer are of no kind, and only its time and blocks are shown. */
  private static Statistics statisticsOf(TaskScope task, Destination destination) {
    return destination == Destination.CACHE ? task.cacheStatistics() : task.statistics();
  }

  private Statistics outsideTasks() {
    return inApplication ? TaskScope.OUTSIDE_TASKS : Statistics.disabled();
  }
}
