package io.spillpack.flink.internal.spill;

import io.spillpack.flink.internal.Accumulators;
import io.spillpack.flink.internal.DryRun;
import io.spillpack.flink.internal.Figures;
import io.spillpack.flink.internal.FlinkSettings;
import io.spillpack.flink.internal.JobWarnings;
import io.spillpack.flink.internal.Metrics;
import io.spillpack.frame.Compression;
import io.spillpack.internal.settings.Settings;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.runtime.shuffle.ShuffleEnvironmentContext;
import org.apache.flink.runtime.taskmanager.Task;
import org.apache.flink.util.concurrent.FutureUtils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Puts Spillpack into the spills of one TaskManager's batch tasks. */
public final class SpillHook implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(SpillHook.class);

  /** With Flink's default heap of 512 MiB, a sixteenth holds the 200 files of one large join. */
  private static final int HEAP_PER_BUDGET = 16;

  /** The planner's option, whose own class is not in every installation. */
  private static final ConfigOption<Boolean> FLINKS_SPILL_COMPRESSION =
      ConfigOptions.key("table.exec.spill-compression.enabled").booleanType().defaultValue(true);

  private final SpillInternals internals;
  private final JobWarnings warnings;
  private final SpillIOManager ioManagerTemplate;
  private final ExecutorService threads;
  private final BufferBudget budget;
  private final Figures totals = new Figures();

  public SpillHook(
      SpillInternals internals,
      Settings clusterSettings,
      ShuffleEnvironmentContext context,
      JobWarnings warnings) {
    this.internals = internals;
    this.warnings = warnings;
    this.ioManagerTemplate = SpillIOManager.template(context.getTmpDirPaths()[0]);
    this.threads = newThreads(context);
    this.budget = new BufferBudget(budgetBytes(clusterSettings));
    Metrics.registerSpill(context.getParentMetricGroup(), totals);
    if (clusterSettings.spillCompression().isPresent()
        && !clusterSettings.isDryRun()
        && context.getConfiguration().get(FLINKS_SPILL_COMPRESSION)) {
      LOG.warn(
          "The cluster's configuration leaves table.exec.spill-compression.enabled on, so SQL hash"
              + " joins, sorts and hash aggregates will spill past Spillpack, with no checksum. Set it to"
              + " false here and wherever queries are planned.");
    }
  }

  /** Hooks a task that is still in its constructor. */
  public void install(Task task, Settings settings) {
    Optional<Compression> compression = settings.spillCompression();
    boolean dryRun = settings.isDryRun();
    if ((compression.isEmpty() || dryRun)
        && !task.getJobConfiguration().get(FLINKS_SPILL_COMPRESSION)) {
      warnings.warn(
          task,
          (dryRun ? "This is a dry run" : "The codec is stock")
              + " and Flink's own spill compression is off, so the job spills raw."
              + " Set table.exec.spill-compression.enabled: true to go back to Flink's LZ4.");
    }
    if (compression.isEmpty()) {
      return;
    }
    Figures figures = new Figures(totals);
    Metrics.registerSpill(task.getMetricGroup(), figures);
    AtomicBoolean spilled = new AtomicBoolean();
    Runnable onSpill =
        () -> {
          if (!spilled.getAndSet(true)) {
            new Accumulators(task, dryRun).registerSpill(figures);
          }
        };
    if (dryRun) {
      watch(task, new DryRun(compression.get(), figures, warnings.ofDryRun(task)), onSpill);
    } else {
      takeOver(
          task,
          new TaskSpills(task, settings, compression.get(), figures, onSpill, threads, budget));
    }
  }

  private void watch(Task task, DryRun dryRun, Runnable onSpill) {
    internals.replaceIoManager(
        task,
        stock ->
            ioManagerTemplate.forTask(stock, new DryRunFiles(stock, dryRun, onSpill), () -> {}));
  }

  private void takeOver(Task task, TaskSpills spills) {
    Runnable onBypass =
        () ->
            warnings.warn(
                task,
                "The spills of SQL hash joins, sorts and hash aggregates go through Flink's own"
                    + " LZ4, with no checksum. To give them to Spillpack, set"
                    + " table.exec.spill-compression.enabled: false where the query is planned.");
    internals.replaceIoManager(task, stock -> ioManagerTemplate.forTask(stock, spills, onBypass));
    FutureUtils.assertNoException(task.getTerminationFuture().thenRun(spills::taskEnded));
  }

  private static long budgetBytes(Settings settings) {
    long bytes =
        settings
            .find(FlinkSettings.BUFFER_BUDGET)
            .orElse(Runtime.getRuntime().maxMemory() / HEAP_PER_BUDGET);
    return bytes < 0 ? Long.MAX_VALUE : bytes;
  }

  /**
   * Stock Flink has a reader and a writer thread for each directory. Ours also run the codec, so
   * each slot gets two. But each thread at work borrows the codec's scratch space, so slots beyond
   * the number of processors add none. They end when idle.
   */
  private static ExecutorService newThreads(ShuffleEnvironmentContext context) {
    int busySlots =
        Math.min(context.getNumberOfSlots(), Runtime.getRuntime().availableProcessors());
    int count = 2 * Math.max(busySlots, context.getTmpDirPaths().length);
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
              thread.setContextClassLoader(SpillHook.class.getClassLoader());
              thread.setDaemon(true);
              return thread;
            });
    threads.allowCoreThreadTimeOut(true);
    return threads;
  }

  @Override
  public void close() {
    threads.shutdown();
  }
}
