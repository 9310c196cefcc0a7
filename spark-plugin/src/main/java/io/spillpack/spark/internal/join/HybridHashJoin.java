package io.spillpack.spark.internal.join;

import io.spillpack.spark.internal.memory.CopesWithRefusal;
import io.spillpack.spark.internal.memory.OperatorMemory;
import io.spillpack.spark.internal.memory.Pool;
import io.spillpack.spark.internal.rows.RowFiles;
import io.spillpack.spark.internal.rows.RowPages;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import org.apache.spark.memory.MemoryConsumer;
import org.apache.spark.memory.TaskMemoryManager;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.jspecify.annotations.Nullable;

/**
 * Joins two streams of rows on equal keys, in whatever memory its task can give it.
 *
 * <p>The first pass loads the build side into a hash table and looks up each row of the other side.
 * If all fits, that is the whole join, and it touches no disk. When memory runs out, the pass
 * divides the keys into batches by their hash and spills some batches: their build rows go to one
 * file each, and later their probe rows to another. The batches that stay are joined at once. Each
 * spilled batch then gets a pass of its own, which builds its smaller side and may split it again.
 * Rows that share one key cannot be split, and are joined a part at a time.
 *
 * <p>So the order of the results depends on the memory that was free. A join that must keep its
 * order holds its results back from the first spill on, and {@link HeldResults} merges them.
 *
 * <p>One thread at a time may read results. Spark may ask for memory back on any thread.
 */
public final class HybridHashJoin implements Closeable {
  private enum State {
    /** Passes run. {@link Pass.Phase} tells how far the current one is. */
    JOINING,

    /** All passes are done, and the results that were held back are returned. */
    MERGING,
    FAILED,
    CLOSED
  }

  private final JoinDefinition join;
  private final boolean buildsLeft;
  private final OperatorMemory operator;
  private final JoinMemory memory;
  private final long pageSize;
  private final RowFiles files;

  /** The newest is joined first, which keeps the files on disk few. */
  private final Deque<Batch> waiting = new ArrayDeque<>();

  // Volatile because the task may end, and close the join, on another thread than the reader's.
  private volatile State state = State.JOINING;

  private Pass pass;
  private Result result;
  private @Nullable HeldResults held;
  private @Nullable Throwable failure;
  private long passes = 1;
  private int patience;
  private boolean gaveWay;

  /** Prepares a join, which reads nothing until the first result is wanted. */
  public HybridHashJoin(
      JoinDefinition join, boolean buildsLeft, TaskMemoryManager manager, RowFiles files) {
    if (buildsLeft && join.kind == JoinKind.LEFT_SINGLE) {
      throw new IllegalArgumentException("a left single join must build its right side");
    }
    this.join = join;
    this.buildsLeft = buildsLeft;
    this.patience = join.replaces.patience;
    this.files = files;
    this.pageSize = manager.pageSizeBytes();
    this.operator = new OperatorMemory(manager, this::share);
    this.memory = new JoinMemory(operator, Split.mostBuffers(files));
    this.pass =
        new SplittingPass(
            join,
            buildsLeft,
            new Input(join.side(buildsLeft), operator),
            new Input(join.side(!buildsLeft), operator),
            memory,
            files,
            /* depth= */ 0);
    this.result = pass;
  }

  /**
   * Moves to the next result, whose rows are valid until the next call. After the last it closes
   * the join and returns false. A join that has failed stays failed.
   */
  public boolean next() throws IOException {
    if (failure != null) {
      throw new IOException("the hash join has failed: " + failure.getMessage(), failure);
    }
    if (state == State.CLOSED) {
      return false;
    }
    try {
      operator.enter();
      return advance();
    } catch (Throwable cause) {
      failure = cause;
      state = State.FAILED;
      throw cause;
    } finally {
      operator.leave();
    }
  }

  /** Returns the left row of the result, or null if it is a right row on its own. */
  public @Nullable UnsafeRow left() {
    return result.row(true);
  }

  /** Returns the right row of the result, or null if it is a left row on its own. */
  public @Nullable UnsafeRow right() {
    return result.row(false);
  }

  /** Returns whether the result's row has a match. */
  public boolean matched() {
    return result.matched();
  }

  /** Returns how many tables have been built, which is one for a join that fits. */
  public long batches() {
    return passes;
  }

  /** Returns the most memory that the join has held at once. */
  public long peakMemory() {
    return operator.peak();
  }

  /** Returns the bytes of all batch files before compression, once the join is closed. */
  public long rawSpillBytes() {
    return files.rawBytes();
  }

  /** Returns the bytes that were written to disk, once the join is closed. */
  public long storedSpillBytes() {
    return files.storedBytes();
  }

  /** Frees all memory and deletes all files. Closing again does nothing. */
  @Override
  public void close() throws IOException {
    state = State.CLOSED;
    operator.close(
        () -> {
          waiting.clear();
          pass.table.clear(RowPages.NONE);
          memory.close();
          files.close();
        });
  }

  private boolean advance() throws IOException {
    while (state == State.JOINING) {
      if (gaveWay) {
        tidyAfterGivingWay();
      }
      if (!pass.next()) {
        endPass();
      } else if (mustHoldBack()) {
        holdBack();
      } else {
        result = pass;
        return true;
      }
    }
    Result merged = state == State.MERGING && held != null ? held.next() : null;
    if (merged == null) {
      close();
      return false;
    }
    result = merged;
    return true;
  }

  /** A build row without a key is returned as it comes, in any memory. */
  private boolean mustHoldBack() {
    return join.keepsOrder && pass.followsSpill() && pass.phase != Pass.Phase.BUILD;
  }

  private void holdBack() throws IOException {
    if (held == null) {
      held = new HeldResults(join, buildsLeft, files, Split.blockSize(files, memory.reserve()));
    }
    held.add(pass);
    operator.honourRequests();
  }

  private void tidyAfterGivingWay() {
    gaveWay = false;
    if (pass.phase != Pass.Phase.BUILD) {
      if (pass.rows.count() == 0) {
        pass.table.clear(RowPages.NONE);
      }
      memory.keepSpare();
    }
  }

  /** Starts the pass of the next batch, or the merge if there is none. */
  private void endPass() throws IOException {
    pass.table.clear(RowPages.NONE);
    pass.addBatchesTo(waiting);
    memory.liftCeiling();
    for (Batch batch; (batch = waiting.pollLast()) != null; batch.delete()) {
      if (batch.matters(join.kind)) {
        pass = passOver(batch);
        passes++;
        return;
      }
    }
    pass.dropFilter();
    state = State.MERGING;
    if (held != null) {
      held.finish(memory, operator);
    }
  }

  private Pass passOver(Batch batch) {
    // Pairs come in the order of the probe side, so a join that keeps it cannot change sides.
    boolean keepsSides = join.keepsOrder && join.kind.returnsPairs();
    boolean left =
        keepsSides ? buildsLeft : batch.buildsLeft(join.kind, HotKeyPass.tableLimit(memory));
    BatchFile build = batch.side(left);
    return build.hasOneCode()
        ? new HotKeyPass(join, left, batch, memory, files)
        : new SplittingPass(join, left, build, batch.side(!left), memory, files, batch.depth);
  }

  /**
   * Answers another consumer that wants memory. A table is dear to spill, so one that holds a fair
   * amount helps itself if it can. Spark asks again as long as something was freed.
   */
  private void share(long bytes, MemoryConsumer other) throws IOException {
    Pool pool = other.getMode() == operator.pages().getMode() ? operator.pages() : operator.heap();
    long before = pool.getUsed();
    boolean starves = other.getUsed() < Math.max(pageSize, before / 8);
    // If nobody else has memory either, Spark makes a sort spill.
    boolean isLargeSort = !starves && isSort(other);
    if (state == State.FAILED
        || (isLargeSort && other.getUsed() > 4 * before)
        || (!starves && CopesWithRefusal.isAsking(other))) {
      return;
    }
    if (!starves && patience > 0 && other.spill(bytes, other) > 0) {
      patience--;
      return;
    }
    if (pool.equals(operator.pages()) && state == State.JOINING) {
      memory.yieldSpare();
      if (before - pool.getUsed() < bytes) {
        pass.giveWay();
        gaveWay = true;
      }
    }
    // Operators like this one get by on next to nothing, and would take each other's reserves.
    boolean isPeer = other instanceof Pool && pool.equals(operator.pages());
    if (pool.getUsed() == before && !isPeer && !isLargeSort) {
      pass.dropFilter();
      memory.lendReserve();
    }
  }

  /** The sorter of Spark's shuffle is not a public class. */
  private static boolean isSort(MemoryConsumer consumer) {
    return consumer.getClass().getName().endsWith("ExternalSorter");
  }
}
