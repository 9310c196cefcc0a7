package io.spillpack.flink.internal.spill;

import io.spillpack.Statistics;
import io.spillpack.flink.internal.Accumulators;
import io.spillpack.flink.internal.DryRun;
import io.spillpack.flink.internal.Figures;
import io.spillpack.flink.internal.FlinkSettings;
import io.spillpack.flink.internal.JobWarnings;
import io.spillpack.flink.internal.Metrics;
import io.spillpack.frame.Compression;
import io.spillpack.frame.internal.BlockEncoder;
import io.spillpack.internal.settings.Settings;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.runtime.io.disk.iomanager.BlockChannelWriter;
import org.apache.flink.runtime.shuffle.ShuffleEnvironmentContext;
import org.apache.flink.runtime.taskmanager.Task;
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

  private static final String BYPASSED =
      "Some spills are compressed by code that is not in Flink's lib/, and get no checksum. If"
          + " the job's jar holds flink-table-runtime, move that to lib/.";

  private final SpillInternals internals;
  private final boolean clusterCompressesSql;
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
    this.clusterCompressesSql = context.getConfiguration().get(FLINKS_SPILL_COMPRESSION);
  }

  /** Hooks a task that is still in its constructor. */
  public void install(Task task, Settings settings) {
    Optional<Compression> compression = settings.spillCompression();
    if (compression.isEmpty()) {
      if (!clusterCompressesSql || !task.getJobConfiguration().get(FLINKS_SPILL_COMPRESSION)) {
        leaveToFlink(task, UnaryOperator.identity());
      }
      return;
    }
    boolean dryRun = settings.isDryRun();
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
      BlockEncoder encoder = new BlockEncoder(compression.get(), Statistics.disabled());
      DryRun estimate = DryRun.ofSpills(encoder, figures, warnings.ofDryRun(task));
      leaveToFlink(
          task,
          file -> {
            onSpill.run();
            return new DryRunWriter(file, estimate);
          });
    } else {
      Runnable onBypass = () -> warnings.warn(task, BYPASSED);
      takeOver(
          task,
          new TaskSpills(
              task,
              internals,
              settings,
              compression.get(),
              figures,
              onSpill,
              onBypass,
              threads,
              budget));
    }
  }

  private void leaveToFlink(Task task, UnaryOperator<BlockChannelWriter<MemorySegment>> watcher) {
    use(task, new FlinksFiles(internals.ioManagerOf(task), internals.sql, watcher));
  }

  /** A failure in the cleanup is this task's alone, and the TaskManager's others go on. */
  @SuppressWarnings("FutureReturnValueIgnored") // The last stage handles the failure.
  private void takeOver(Task task, TaskSpills spills) {
    use(task, spills);
    task.getTerminationFuture()
        .thenRun(spills::taskEnded)
        .exceptionally(
            failure -> {
              LOG.error("Spillpack could not clean up after the task {}", task, failure);
              return null;
            });
  }

  private void use(Task task, SpillFiles files) {
    internals.setIoManager(task, ioManagerTemplate.forTask(internals.ioManagerOf(task), files));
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
