package io.spillpack.spark.internal.task;

import static java.util.stream.Collectors.toList;

import io.spillpack.Statistics;
import io.spillpack.file.TempFileLimitException;
import io.spillpack.file.TempFileOwner;
import io.spillpack.frame.internal.HistoryBudget;
import io.spillpack.internal.settings.Settings;
import io.spillpack.spark.internal.SparkInternals;
import io.spillpack.spark.internal.usage.TaskUsage;
import io.spillpack.spark.internal.usage.Usage;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.storage.DiskBlockObjectWriter;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What the streams of one task attempt share: its settings, its statistics and its temporary files.
 * It lasts from the task's first stream to its end, with or without the plugin.
 */
public final class TaskScope implements TaskCompletionListener {
  /** Counts the streams that belong to no task, such as those of a replicated cache block. */
  public static final Statistics OUTSIDE_TASKS = new Statistics();

  private static final Logger LOG = LoggerFactory.getLogger(TaskScope.class);
  private static final Map<TaskContext, TaskScope> RUNNING = new ConcurrentHashMap<>();
  private static final AtomicLong FALLBACKS_IN_TASKS = new AtomicLong();

  /** Static because Spark may make the codecs itself, and gives them no way to the plugin. */
  private static volatile @Nullable Consumer<TaskUsage> observer;

  private final TaskContext context;
  private final Statistics all = new Statistics();
  private final Account shuffle = new Account(all);
  private final Account spill = new Account(all);
  private final Statistics cache = new Statistics(all);
  private final SpillFiles spills;
  private final SpillHistories histories = new SpillHistories();
  private Usage ofOperators = Usage.NONE;
  private @Nullable SparkSettings base;
  private @Nullable Settings settings;
  private @Nullable TempFileOwner files;

  private TaskScope(TaskContext context) {
    this.context = context;
    this.spills = new SpillFiles(context);
  }

  /** Returns the scope of a task, which starts with the first call. */
  public static TaskScope of(TaskContext context) {
    TaskScope scope = RUNNING.get(context);
    if (scope != null) {
      return scope;
    }
    TaskScope created = new TaskScope(context);
    scope = RUNNING.putIfAbsent(context, created);
    if (scope != null) {
      return scope;
    }
    // Not inside computeIfAbsent: a task that has already ended calls its listener at once.
    context.addTaskCompletionListener(created);
    return created;
  }

  /** Names who is told, on the task's own thread, of each task that ends. */
  public static void observe(@Nullable Consumer<TaskUsage> newObserver) {
    observer = newObserver;
  }

  /** Returns how many blocks the row encoder has failed on in this JVM. */
  public static long fallbacks() {
    return FALLBACKS_IN_TASKS.get() + OUTSIDE_TASKS.fallbacks();
  }

  /** Returns an application's settings with the task's local properties laid over them. */
  public synchronized Settings settingsOver(SparkSettings application) {
    if (settings == null || !application.equals(base)) {
      settings = application.overriddenBy(context.getLocalProperties());
      base = application;
    }
    return settings;
  }

  /**
   * Returns the owner of the task's temporary files, in Spark's local directories. It holds them
   * all to one limit, counts them as spills, and deletes what is left when the task ends.
   */
  public synchronized TempFileOwner files(Settings taskSettings) {
    if (files == null) {
      TempFileOwner.Builder owner = taskSettings.tempFiles();
      SparkEnv spark = SparkEnv.get();
      if (spark != null) {
        File[] directories = spark.blockManager().diskBlockManager().localDirs();
        owner.directories(Arrays.stream(directories).map(File::toPath).collect(toList()));
      }
      files = owner.statistics(spill.statistics()).build();
    }
    return files;
  }

  /** Returns a sink that puts one of Spark's own spill files under the task's limit. */
  public OutputStream trackSpill(OutputStream sink, Settings taskSettings) {
    return spills.track(sink, files(taskSettings), taskSettings);
  }

  /** Returns the budget for a spill's history, or null if this Spark does not show its file. */
  public @Nullable HistoryBudget historyOfSpill(OutputStream sink) {
    DiskBlockObjectWriter writer = SparkInternals.diskWriterBehind(sink);
    return writer == null ? null : histories.budgetOf(writer.file());
  }

  /** Returns the failure that any spill of this task reports when it would pass the limit. */
  public IOException explain(TempFileLimitException refusal, Settings taskSettings) {
    return spills.explain(refusal, taskSettings);
  }

  /** Returns the statistics of the whole task, where reading is counted. */
  public Statistics statistics() {
    return all;
  }

  public Account shuffle() {
    return shuffle;
  }

  public Account spill() {
    return spill;
  }

  public Statistics cacheStatistics() {
    return cache;
  }

  /** Counts an operator of ours that has spilled. Its files are among the task's spills too. */
  public synchronized void add(Usage ofOperator) {
    ofOperators = ofOperators.plus(ofOperator);
  }

  private synchronized Usage ofOperators() {
    return ofOperators;
  }

  @Override
  public void onTaskCompletion(TaskContext completed) {
    RUNNING.remove(context);
    spills.finish();
    histories.end();
    deleteFiles();
    FALLBACKS_IN_TASKS.addAndGet(all.fallbacks());
    Usage usage =
        shuffle
            .end(Usage.Kind.SHUFFLE)
            .plus(spill.end(Usage.Kind.SPILL))
            .plus(Usage.measured(all, cache, spill.statistics().peakDiskBytes()))
            .plus(ofOperators());
    Consumer<TaskUsage> current = observer;
    if (current != null) {
      current.accept(new TaskUsage(context.stageId(), context.partitionId(), usage));
    }
  }

  /** As with Spark's own spills, a file that cannot be deleted does not fail the task. */
  private synchronized void deleteFiles() {
    try {
      if (files != null) {
        files.close();
      }
    } catch (IOException failure) {
      LOG.warn("Cannot delete the temporary files of task {}", context.taskAttemptId(), failure);
    }
  }
}
