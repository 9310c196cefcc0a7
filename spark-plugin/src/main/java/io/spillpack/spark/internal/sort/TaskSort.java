package io.spillpack.spark.internal.sort;

import static io.spillpack.spark.internal.Unchecked.asScalaThrows;

import io.spillpack.spark.internal.hook.StockCodecs;
import io.spillpack.spark.internal.rows.RowFiles;
import io.spillpack.spark.internal.task.AtTaskEnd;
import io.spillpack.spark.internal.task.TaskScope;
import io.spillpack.spark.internal.usage.Usage;
import java.io.IOException;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a sort in the current task: with its memory, files and settings, into its metrics, and no
 * longer than it lasts. Generated code knows it only by the JDK's interfaces: it accepts each row,
 * is run, and is then iterated. A row is valid until the next is taken.
 */
public final class TaskSort implements Consumer<UnsafeRow>, Runnable, Iterator<UnsafeRow> {
  // The keys of the operator's metrics. The first three are those of Spark's sort.
  public static final String SORT_TIME = "sortTime";
  public static final String PEAK_MEMORY = "peakMemory";
  public static final String SPILL_SIZE = "spillSize";
  public static final String RUNS = "numRuns";
  public static final String STORED_SPILL = "storedSpillSize";

  private static final Logger LOG = LoggerFactory.getLogger(TaskSort.class);

  private final TaskContext task = TaskContext.get();
  private final AtTaskEnd atTaskEnd = new AtTaskEnd();
  private final ObjLongConsumer<String> metrics;
  private final RowFiles files = RowFiles.of(task);
  private final StockSpills stock;
  private final ExternalSort sort;
  private boolean isClosed;

  /** Prepares the sort, which adds to each of {@code metrics} once, when it ends. */
  public TaskSort(SortKeys keys, int fields, ObjLongConsumer<String> metrics) {
    SparkConf conf = SparkEnv.get().conf();
    this.metrics = metrics;
    this.stock = new StockSpills(new StockCodecs(conf)::spillCodec);
    this.sort = new ExternalSort(keys, fields, task, conf, files, stock);
    atTaskEnd.schedule(task, this::close);
  }

  @Override
  public void accept(UnsafeRow row) {
    try {
      if (!isClosed) {
        sort.add(row);
      }
    } catch (IOException failure) {
      throw asScalaThrows(failure);
    }
  }

  /** Sorts the rows that it has accepted. */
  @Override
  public void run() {
    try {
      if (sort.unreadRows() == 0) {
        close();
      } else {
        sort.sort();
      }
    } catch (IOException failure) {
      throw asScalaThrows(failure);
    }
  }

  @Override
  public boolean hasNext() {
    return sort.unreadRows() > 0;
  }

  /** Frees all with the last row, since whoever reads it may never ask for another. */
  @Override
  public UnsafeRow next() {
    if (!hasNext()) {
      throw new NoSuchElementException("the sort has no more rows");
    }
    task.killTaskIfInterrupted();
    try {
      UnsafeRow row = sort.next();
      if (!hasNext()) {
        row = row.copy();
        close();
      }
      return row;
    } catch (IOException failure) {
      throw asScalaThrows(failure);
    }
  }

  /**
   * Frees all, after which there are no more rows. As with Spark's own spills, a file that cannot
   * be deleted does not fail the task.
   */
  public synchronized void close() {
    if (isClosed) {
      return;
    }
    isClosed = true;
    try {
      sort.close();
      report();
    } catch (IOException failure) {
      LOG.warn("Cannot clean up after a sort of task {}", task.taskAttemptId(), failure);
    }
    atTaskEnd.cancel();
  }

  private void report() throws IOException {
    Runs runs = sort.runs();
    metrics.accept(SORT_TIME, TimeUnit.NANOSECONDS.toMillis(sort.sortNanos()));
    metrics.accept(PEAK_MEMORY, sort.peakMemory());
    metrics.accept(SPILL_SIZE, runs.spilledBytes());
    metrics.accept(RUNS, runs.written());
    metrics.accept(STORED_SPILL, files.storedBytes());
    task.taskMetrics().incPeakExecutionMemory(sort.peakMemory());
    if (runs.written() > 0) {
      task.taskMetrics().incMemoryBytesSpilled(runs.spilledBytes());
      task.taskMetrics().incDiskBytesSpilled(files.storedBytes());
      TaskScope scope = TaskScope.of(task);
      scope.add(Usage.Operator.SORT.spilled(runs.written(), files.rawBytes(), files.storedBytes()));
      scope.spill().addSaving(stock.bytes() - files.storedBytes());
    }
  }
}
