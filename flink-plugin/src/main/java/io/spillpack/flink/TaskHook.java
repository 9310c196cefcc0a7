package io.spillpack.flink;

import io.spillpack.Statistics;
import io.spillpack.flink.internal.SpillpackIsMissingOnThisTaskManager;
import io.spillpack.frame.Compression;
import io.spillpack.settings.Setting;
import io.spillpack.settings.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.runtime.io.network.NettyShuffleEnvironment;
import org.apache.flink.runtime.io.network.api.writer.ResultPartitionWriter;
import org.apache.flink.runtime.io.network.buffer.BufferCompressor;
import org.apache.flink.runtime.io.network.buffer.BufferDecompressor;
import org.apache.flink.runtime.io.network.partition.ResultPartition;
import org.apache.flink.runtime.io.network.partition.consumer.IndexedInputGate;
import org.apache.flink.runtime.io.network.partition.consumer.SingleInputGate;
import org.apache.flink.runtime.shuffle.ShuffleEnvironment;
import org.apache.flink.runtime.shuffle.ShuffleEnvironmentContext;
import org.apache.flink.runtime.taskmanager.Task;
import org.apache.flink.util.concurrent.FutureUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Puts Spillpack into each batch task of one TaskManager, under the settings of the task's job. */
final class TaskHook implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(TaskHook.class);

  /** The planner's option, whose own class is not in every installation. */
  private static final ConfigOption<Boolean> FLINKS_SPILL_COMPRESSION =
      ConfigOptions.key("table.exec.spill-compression.enabled").booleanType().defaultValue(true);

  private final FlinkInternals internals;
  private final Settings clusterSettings;
  private final boolean hooksShuffle;
  private final boolean hasPeers;
  private final SpillIOManager ioManagerTemplate;
  private final ExecutorService spillThreads;
  private final Statistics spillTotals = new Statistics();
  private final Statistics shuffleTotals = new Statistics();
  private final JobWarnings warnings = new JobWarnings();

  TaskHook(
      FlinkInternals internals,
      Settings clusterSettings,
      ShuffleEnvironmentContext context,
      ShuffleEnvironment<?, ?> shuffle) {
    this.internals = internals;
    this.clusterSettings = clusterSettings;
    // Another service may share Flink's partition class, but its readers are its own.
    this.hooksShuffle = shuffle instanceof NettyShuffleEnvironment;
    this.hasPeers = !context.isLocalCommunicationOnly();
    this.ioManagerTemplate = SpillIOManager.template(context.getTmpDirPaths()[0]);
    this.spillThreads = newSpillThreads(context);
    Metrics.registerSpill(context.getParentMetricGroup(), spillTotals);
    Metrics.registerShuffle(context.getParentMetricGroup(), shuffleTotals);
    SpillpackIsMissingOnThisTaskManager.pluginStarted();
    clusterSettings.warnings().forEach(LOG::warn);
    LOG.info("Spillpack is on for batch jobs: {}", clusterSettings);
    if (!hooksShuffle) {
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
    if (internals.isStreaming(task)) {
      return gates;
    }
    Settings settings;
    try {
      settings = clusterSettings.overriddenBy(task.getJobConfiguration().toMap());
      loadNativeLibraries(settings);
    } catch (IllegalArgumentException invalid) {
      // An exception from here would leak what the TaskManager has set aside for the task.
      task.failExternally(new SuppressRestartsException(invalid));
      return gates;
    } catch (UnsatisfiedLinkError missing) {
      task.failExternally(missing);
      return gates;
    }
    settings.warnings().forEach(warning -> warn(task, warning));
    if (!settings
        .find(Setting.SHUFFLE_DELEGATE)
        .equals(clusterSettings.find(Setting.SHUFFLE_DELEGATE))) {
      warn(task, "Ignoring spillpack.shuffle.delegate, which only the cluster can set.");
    }
    hookSpills(task, settings);
    if (!hooksShuffle) {
      return gates;
    }
    Statistics statistics = new Statistics(shuffleTotals);
    Metrics.registerShuffle(task.getMetricGroup(), statistics);
    settings
        .shuffleCompression()
        .ifPresent(compression -> hookPartitions(task, compression, statistics));
    // Also under the codec stock: a cached result, or another TaskManager, may have other settings.
    return hookGates(task, gates, statistics);
  }

  private void hookSpills(Task task, Settings settings) {
    Optional<Compression> compression = settings.spillCompression();
    if (compression.isEmpty()) {
      if (!task.getJobConfiguration().get(FLINKS_SPILL_COMPRESSION)) {
        warn(
            task,
            "The codec is stock and Flink's own spill compression is off, so the job spills raw."
                + " Set table.exec.spill-compression.enabled: true to go back to Flink's LZ4.");
      }
      return;
    }
    Statistics statistics = new Statistics(spillTotals);
    Metrics.registerSpill(task.getMetricGroup(), statistics);
    String name = task.getTaskInfo().getTaskNameWithSubtasks() + " of job " + task.getJobID();
    TaskSpills spills = new TaskSpills(settings, compression.get(), statistics, spillThreads);
    Runnable onBypass =
        () ->
            warn(
                task,
                "The spills of SQL hash joins, sorts and hash aggregates go through Flink's own"
                    + " LZ4, with no checksum. To give them to Spillpack, set"
                    + " table.exec.spill-compression.enabled: false where the query is planned.");
    internals.replaceIoManager(task, stock -> ioManagerTemplate.forTask(stock, spills, onBypass));
    FutureUtils.assertNoException(
        task.getTerminationFuture().thenRun(() -> spills.taskEnded(name)));
  }

  private void hookPartitions(Task task, Compression compression, Statistics statistics) {
    ResultPartitionWriter[] partitions = internals.partitions(task);
    for (int index = 0; index < partitions.length; index++) {
      ResultPartition partition = (ResultPartition) partitions[index];
      List<BufferCompressor> compressors = internals.compressors(partition);
      for (BufferCompressor compressor : compressors) {
        internals.replace(
            compressor,
            stock ->
                new ShuffleCompressor(
                    stock,
                    compression,
                    statistics,
                    failure -> warn(task, "Sending shuffle buffers raw after " + failure)));
      }
      if (!compressors.isEmpty()) {
        internals.replaceFileReader(partition, CutFileReporter::new);
        if (hasPeers) {
          PartitionAnnouncer.standIn(partitions, index, task.getMetricGroup().getIOMetricGroup());
        }
      } else if (partition.getPartitionType().supportCompression()) {
        warn(
            task,
            "Flink's own shuffle compression is off, so Spillpack sees no shuffle data. Leave"
                + " taskmanager.network.compression.codec at LZ4 (and in Flink 1.20,"
                + " taskmanager.network.batch-shuffle.compression.enabled at true).");
      }
    }
  }

  private List<IndexedInputGate> hookGates(
      Task task, List<IndexedInputGate> gates, Statistics statistics) {
    List<IndexedInputGate> hooked = new ArrayList<>();
    for (IndexedInputGate gate : gates) {
      BufferDecompressor holder = internals.decompressor((SingleInputGate) gate);
      if (holder == null) {
        hooked.add(gate);
      } else {
        ShuffleDecompressor decompressor =
            internals.replace(holder, stock -> new ShuffleDecompressor(stock, statistics));
        int attempt = task.getTaskInfo().getAttemptNumber();
        hooked.add(new CheckedInputGate(gate, decompressor, internals, attempt));
      }
    }
    return hooked;
  }

  private void warn(Task task, String warning) {
    warnings.warn(task.getJobID(), warning);
  }

  /**
   * Stock Flink has a reader and a writer thread for each directory. Ours also run the codec, so
   * each slot gets two. They end when idle.
   */
  private static ExecutorService newSpillThreads(ShuffleEnvironmentContext context) {
    int count = 2 * Math.max(context.getNumberOfSlots(), context.getTmpDirPaths().length);
    ThreadGroup group = Thread.currentThread().getThreadGroup();
    AtomicInteger numbers = new AtomicInteger();
    ThreadPoolExecutor threads =
        new ThreadPoolExecutor(
            count,
            count,
            30,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            work -> {
              // A task's thread starts this one, which must not keep that job's classes alive.
              Thread thread =
                  new Thread(group, work, "Spillpack spill " + numbers.incrementAndGet(), 0, false);
              thread.setContextClassLoader(TaskHook.class.getClassLoader());
              thread.setDaemon(true);
              return thread;
            });
    threads.allowCoreThreadTimeOut(true);
    return threads;
  }

  @Override
  public void close() {
    spillThreads.shutdown();
  }
}
