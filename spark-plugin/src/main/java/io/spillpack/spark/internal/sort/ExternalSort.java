package io.spillpack.spark.internal.sort;

import io.spillpack.spark.internal.memory.FreeMemory;
import io.spillpack.spark.internal.memory.OperatorMemory;
import io.spillpack.spark.internal.memory.SpillThresholds;
import io.spillpack.spark.internal.rows.RowFiles;
import java.io.Closeable;
import java.io.IOException;
import java.util.Objects;
import org.apache.spark.SparkConf;
import org.apache.spark.TaskContext;
import org.apache.spark.memory.MemoryConsumer;
import org.apache.spark.memory.MemoryMode;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.jspecify.annotations.Nullable;

/**
 * Takes rows, and then gives them back in order. Whenever memory runs out, the rows in it are
 * sorted and spilled as a run. The newest run stays in memory and is merged with the others, unless
 * another operator wants that memory before it has been read.
 */
final class ExternalSort implements Closeable {
  private static final String MERGE_FACTOR_KEY = "spark.unsafe.sorter.spill.merge.factor";

  /** Each run that is read holds a file descriptor. */
  private static final int MOST_RUNS_AT_ONCE = 512;

  /** The buffers of a merge cannot be spilled, so they take only this part of the memory. */
  private static final int MERGE_SHARE = 4;

  /** Used even if Spark grants none. Stock holds six times this for each run. */
  private static final long LEAST_FOR_MERGE = 1 << 20;

  private final SortKeys keys;
  private final int fields;
  private final TaskContext task;
  private final SpillThresholds thresholds;
  private final int mostRunsAtOnce;
  private final OperatorMemory memory;
  private final RowFiles files;
  private final Runs runs;

  private MemoryRun newest;

  /** Null while rows are being added. */
  private @Nullable SortedRows sorted;

  private long reservedForMerge;
  private long unreadRows;
  private long sortNanos;

  ExternalSort(
      SortKeys keys,
      int fields,
      TaskContext task,
      SparkConf conf,
      RowFiles files,
      StockSpills stock) {
    int factor = conf.getInt(MERGE_FACTOR_KEY, MOST_RUNS_AT_ONCE);
    this.keys = keys;
    this.fields = fields;
    this.task = task;
    this.thresholds = SpillThresholds.of(conf);
    this.mostRunsAtOnce = factor < 2 ? MOST_RUNS_AT_ONCE : Math.min(factor, MOST_RUNS_AT_ONCE);
    this.memory =
        new OperatorMemory(task.taskMemoryManager(), (bytes, requester) -> giveWay(requester));
    this.files = files;
    this.runs = new Runs(keys, fields, files, stock, task::killTaskIfInterrupted);
    this.newest = new MemoryRun(keys, fields, memory);
  }

  /** Copies a row, which the caller may then reuse. */
  void add(UnsafeRow row) throws IOException {
    memory.enter();
    try {
      long firstWord = keys.firstWord(row);
      if (thresholds.areReachedBy(newest.unreadRows(), newest.bytes())) {
        runs.useLargestBlocks();
        spill();
      }
      while (!newest.add(row, firstWord)) {
        spill();
      }
      unreadRows++;
    } finally {
      memory.leave();
    }
  }

  /** Ends the adding. */
  void sort() throws IOException {
    memory.enter();
    try {
      sortNewest();
      if (runs.count() > 0) {
        runs.reduceTo(reserveMerge());
      }
      sorted = runs.count() == 0 ? newest : runs.mergeWith(newest);
    } finally {
      memory.leave();
    }
  }

  long unreadRows() {
    return unreadRows;
  }

  /** Returns a row that is valid until the next call, or until this is closed. */
  UnsafeRow next() throws IOException {
    memory.enter();
    try {
      unreadRows--;
      return Objects.requireNonNull(Objects.requireNonNull(sorted).next());
    } finally {
      memory.leave();
    }
  }

  Runs runs() {
    return runs;
  }

  long peakMemory() {
    return memory.peak();
  }

  /** Returns the time spent sorting rows in memory, which is what Spark's metric counts. */
  long sortNanos() {
    return sortNanos;
  }

  /** Frees all memory and deletes all files. Any thread may call this, and more than once. */
  @Override
  public void close() throws IOException {
    memory.close(
        () -> {
          unreadRows = 0;
          sorted = null;
          newest.free();
          memory.heap().release(reservedForMerge);
          files.close();
        });
  }

  private void sortNewest() {
    long start = System.nanoTime();
    newest.sort(task::killTaskIfInterrupted);
    sortNanos += System.nanoTime() - start;
  }

  private void spill() throws IOException {
    sortNewest();
    spillSorted();
  }

  private void spillSorted() throws IOException {
    if (newest.unreadRows() > 0) {
      runs.add(runs.write(newest, newest.bytes()));
    }
    newest.free();
    newest = new MemoryRun(keys, fields, memory);
  }

  /** Rows lie in pages, so spilling them is no help to whoever wants the other pool. */
  private void giveWay(MemoryConsumer requester) throws IOException {
    if (requester.getMode() != memory.pages().getMode()) {
      return;
    }
    if (sorted == null) {
      spill();
    } else {
      newest.moveRestTo(runs);
    }
  }

  /** Takes the memory for reading runs, and returns how many it can then read at once. */
  private int reserveMerge() throws IOException {
    int fanIn = Math.min(runs.count() + 1, mostRunsAtOnce);
    long[] bytesToRead = runs.bytesToRead(fanIn);
    long wanted = bytesToRead[fanIn];
    long free = FreeMemory.upTo(MERGE_SHARE * wanted, MemoryMode.ON_HEAP, task);
    long allowed = Math.min(wanted, (free + memory.heap().getUsed()) / MERGE_SHARE);
    if (free < allowed) {
      spillSorted();
      bytesToRead = runs.bytesToRead(fanIn);
    }
    reservedForMerge = memory.heap().reserveUpTo(allowed);
    while (fanIn > 2 && bytesToRead[fanIn] > Math.max(reservedForMerge, LEAST_FOR_MERGE)) {
      fanIn--;
    }
    return fanIn;
  }
}
