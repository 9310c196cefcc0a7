package io.spillpack.spark.internal.join;

import io.spillpack.spark.internal.memory.OperatorMemory;
import io.spillpack.spark.internal.rows.RowFile;
import io.spillpack.spark.internal.rows.RowFiles;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * Restores the order that spilling takes from a join's results. Each pass finds its own results in
 * the right order, so they are written as a run, and the runs are merged when all passes are done.
 */
final class HeldResults {
  /** A run that is being read has two open files. */
  private static final int MOST_RUNS_AT_ONCE = 128;

  private final JoinDefinition join;
  private final boolean leadsLeft;
  private final RowFiles files;
  private final int blockSize;
  private final Deque<ResultRun> runs = new ArrayDeque<>();
  private final PriorityQueue<ResultRun> merging = new PriorityQueue<>(ResultRun::compare);

  /** The run whose result was returned last. It is not in the queue. */
  private @Nullable ResultRun current;

  HeldResults(JoinDefinition join, boolean buildsLeft, RowFiles files, int blockSize) {
    this.join = join;
    // A join that returns no pairs returns left rows in their order, whichever side it builds.
    this.leadsLeft = !buildsLeft || !join.kind.returnsPairs();
    this.files = files;
    this.blockSize = blockSize;
    runs.add(newRun());
  }

  void add(Result result) throws IOException {
    while (!runs.getLast().add(result)) {
      runs.getLast().finish();
      runs.add(newRun());
    }
  }

  /** Ends the adding, and merges runs until the memory has buffers for all that are left. */
  void finish(JoinMemory memory, OperatorMemory operator) throws IOException {
    runs.getLast().finish();
    long bytesPerRun = 2L * (blockSize + RowFile.READ_BUFFER);
    long buffers = memory.keepOnlyBuffers(bytesPerRun * Math.min(runs.size(), MOST_RUNS_AT_ONCE));
    int atOnce = (int) Math.max(2, buffers / bytesPerRun);
    while (runs.size() > atOnce) {
      open(Math.min(atOnce, runs.size() - atOnce + 1));
      runs.add(newRun());
      for (Result result; (result = next()) != null; operator.honourRequests()) {
        add(result);
      }
      runs.getLast().finish();
    }
    open(runs.size());
  }

  /** Returns the next result, which is valid until the next call, or null at the end. */
  @Nullable Result next() throws IOException {
    if (current != null && current.next()) {
      ResultRun rival = merging.peek();
      if (rival == null || ResultRun.compare(current, rival) < 0) {
        return current;
      }
      merging.add(current);
    }
    current = merging.poll();
    return current;
  }

  private void open(int count) throws IOException {
    for (int opened = 0; opened < count; opened++) {
      ResultRun run = runs.removeFirst();
      if (run.next()) {
        merging.add(run);
      }
    }
  }

  private ResultRun newRun() {
    return new ResultRun(join, leadsLeft, files, blockSize);
  }
}
