package io.spillpack.spark.internal.join;

import io.spillpack.spark.internal.rows.RowFiles;
import io.spillpack.spark.internal.task.AtTaskEnd;
import io.spillpack.spark.internal.task.TaskScope;
import io.spillpack.spark.internal.usage.Usage;
import java.io.IOException;
import java.util.NoSuchElementException;
import java.util.function.ObjLongConsumer;
import java.util.function.ToLongFunction;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.util.Utils;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a join in the current task: with its memory, files and settings, into its metrics, and no
 * longer than it lasts. A result is a pair of UnsafeRows, valid until {@link #hasNext} is called.
 */
public final class TaskJoin {
  // The keys of the operator's metrics.
  public static final String BATCHES = "numBatches";
  public static final String PEAK_MEMORY = "peakMemory";
  public static final String RAW_SPILL = "spillSize";
  public static final String STORED_SPILL = "storedSpillSize";

  private static final Logger LOG = LoggerFactory.getLogger(TaskJoin.class);

  private final TaskContext task = TaskContext.get();
  private final AtTaskEnd atTaskEnd = new AtTaskEnd();
  private final HybridHashJoin join;
  private final ObjLongConsumer<String> metrics;
  private final JoinedRow pair = new JoinedRow();
  private final UnsafeRow noLeftRow;
  private final UnsafeRow noRightRow;
  private final boolean tellsExistence;
  private boolean ready;
  private boolean finished;

  /** Prepares the join, which adds to each of {@code metrics} once, when it ends. */
  public TaskJoin(JoinDefinition definition, boolean buildsLeft, ObjLongConsumer<String> metrics) {
    this.metrics = metrics;
    this.tellsExistence = definition.kind == JoinKind.EXISTENCE;
    this.noLeftRow = nulls(definition.left.fields);
    this.noRightRow = nulls(tellsExistence ? 1 : definition.right.fields);
    this.join =
        new HybridHashJoin(definition, buildsLeft, task.taskMemoryManager(), RowFiles.of(task));
    atTaskEnd.schedule(task, this::close);
  }

  /** Puts the metrics into words, for EXPLAIN. */
  public static String describe(ToLongFunction<String> metric) {
    return String.format(
        "batches: %s, peak memory: %s, spilled: %s, on disk: %s",
        metric.applyAsLong(BATCHES),
        Utils.bytesToString(metric.applyAsLong(PEAK_MEMORY)),
        Utils.bytesToString(metric.applyAsLong(RAW_SPILL)),
        Utils.bytesToString(metric.applyAsLong(STORED_SPILL)));
  }

  public boolean hasNext() throws IOException {
    if (!ready) {
      ready = join.next();
      if (!ready) {
        close();
      }
    }
    return ready;
  }

  /** A missing side is a row of NULLs. The right row of an existence join is its one flag. */
  public JoinedRow next() throws IOException {
    if (!hasNext()) {
      throw new NoSuchElementException("the join has no more rows");
    }
    ready = false;
    UnsafeRow left = join.left();
    UnsafeRow right = join.right();
    if (tellsExistence) {
      noRightRow.setBoolean(0, join.matched());
    }
    return pair.apply(left == null ? noLeftRow : left, right == null ? noRightRow : right);
  }

  /** As with Spark's own spills, a file that cannot be deleted does not fail the task. */
  private void close() {
    try {
      join.close();
    } catch (IOException failure) {
      LOG.warn("Cannot delete the batch files of task {}", task.taskAttemptId(), failure);
    }
    report();
    atTaskEnd.cancel();
  }

  private synchronized void report() {
    if (finished) {
      return;
    }
    finished = true;
    metrics.accept(BATCHES, join.batches());
    metrics.accept(PEAK_MEMORY, join.peakMemory());
    metrics.accept(RAW_SPILL, join.rawSpillBytes());
    metrics.accept(STORED_SPILL, join.storedSpillBytes());
    task.taskMetrics().incPeakExecutionMemory(join.peakMemory());
    task.taskMetrics().incMemoryBytesSpilled(join.rawSpillBytes());
    task.taskMetrics().incDiskBytesSpilled(join.storedSpillBytes());
    if (join.rawSpillBytes() > 0) {
      TaskScope.of(task)
          .add(
              Usage.Operator.JOIN.spilled(
                  join.batches(), join.rawSpillBytes(), join.storedSpillBytes()));
    }
  }

  private static UnsafeRow nulls(int fields) {
    int size = UnsafeRow.calculateBitSetWidthInBytes(fields) + fields * Long.BYTES;
    UnsafeRow row = UnsafeRow.createFromByteArray(size, fields);
    for (int field = 0; field < fields; field++) {
      row.setNullAt(field);
    }
    return row;
  }
}
