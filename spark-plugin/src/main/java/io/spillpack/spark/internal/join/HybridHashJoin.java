package io.spillpack.spark.internal.join;

import io.spillpack.spark.internal.memory.CopesWithRefusal;
import io.spillpack.spark.internal.memory.OperatorMemory;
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
 * <p>The order of the results depends on the memory that was free.
 *
 * <p>One thread at a time may read results. Spark may ask for memory back on any thread.
 */
public final class HybridHashJoin implements Closeable {
  private final JoinDefinition join;
  private final OperatorMemory operator;
  private final JoinMemory memory;
  private final long pageSize;
  private final RowFiles files;

  /** The newest is joined first, which keeps the files on disk few. */
  private final Deque<Batch> waiting = new ArrayDeque<>();

  private Pass pass;
  private long passes = 1;
  private boolean gaveWay;
  private volatile boolean closed;
  private boolean readingInput;
  private volatile @Nullable Throwable failure;

  /** Prepares a join, which reads nothing until the first result is wanted. */
  public HybridHashJoin(
      JoinDefinition join, boolean buildsLeft, TaskMemoryManager manager, RowFiles files) {
    if (buildsLeft && join.kind == JoinKind.LEFT_SINGLE) {
      throw new IllegalArgumentException("a left single join must build its right side");
    }
    this.join = join;
    this.files = files;
    this.pageSize = manager.pageSizeBytes();
    this.operator = new OperatorMemory(manager, this::share);
    this.memory = new JoinMemory(operator, Split.mostBuffers(files));
    this.pass =
        new SplittingPass(
            join,
            buildsLeft,
            idleWhileReading(join.side(buildsLeft).rows),
            idleWhileReading(join.side(!buildsLeft).rows),
            memory,
            files,
            /* depth= */ 0);
  }

  /**
   * Moves to the next result, whose rows are valid until the next call. After the last it closes
   * the join and returns false. A join that has failed stays failed.
   */
  public boolean next() throws IOException {
    if (failure != null) {
      throw new IOException("the hash join has failed: " + failure.getMessage(), failure);
    }
    if (closed) {
      return false;
    }
    try {
      operator.enter();
      return advance();
    } catch (Throwable cause) {
      failure = cause;
      throw cause;
    } finally {
      operator.leave();
    }
  }

  /** Returns the left row of the result, or null if it is a right row on its own. */
  public @Nullable UnsafeRow left() {
    return pass.result(true);
  }

  /** Returns the right row of the result, or null if it is a left row on its own. */
  public @Nullable UnsafeRow right() {
    return pass.result(false);
  }

  /** Returns whether the result's row has a match. */
  public boolean matched() {
    return pass.matched();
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
    closed = true;
    operator.close(
        () -> {
          waiting.clear();
          pass.table.clear(RowPages.NONE);
          memory.close();
          files.close();
        });
  }

  private RowSource idleWhileReading(RowSource input) {
    return () -> {
      readingInput = true;
      operator.leave();
      UnsafeRow row = input.next();
      operator.enter();
      readingInput = false;
      return row;
    };
  }

  private boolean advance() throws IOException {
    if (gaveWay) {
      tidyAfterGivingWay();
    }
    while (!pass.next()) {
      if (!startNextPass()) {
        close();
        return false;
      }
    }
    return true;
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

  private boolean startNextPass() throws IOException {
    pass.table.clear(RowPages.NONE);
    pass.addBatchesTo(waiting);
    memory.liftCeiling();
    for (Batch batch; (batch = waiting.pollLast()) != null; batch.delete()) {
      if (batch.matters(join.kind)) {
        pass = passOver(batch);
        passes++;
        return true;
      }
    }
    return false;
  }

  private Pass passOver(Batch batch) {
    boolean buildsLeft = batch.buildsLeft(join.kind, HotKeyPass.tableLimit(memory));
    BatchFile build = batch.side(buildsLeft);
    return build.hasOneCode()
        ? new HotKeyPass(join, buildsLeft, batch, memory, files)
        : new SplittingPass(
            join, buildsLeft, build, batch.side(!buildsLeft), memory, files, batch.depth);
  }

  /**
   * A table is dear to spill, so a consumer that holds a fair amount spills first, as it would
   * beside Spark's own hash join. Spark asks again if that was not enough.
   */
  private void share(long bytes, MemoryConsumer other) throws IOException {
    if (failure != null || other.getMode() != operator.pages().getMode()) {
      return;
    }
    long before = operator.held();
    boolean starves = other.getUsed() < Math.max(pageSize, before / 8);
    if (!starves
        && (other.spill(bytes, other) > 0 || !readingInput || CopesWithRefusal.isAsking(other))) {
      return;
    }
    memory.yieldSpare();
    if (before - operator.held() < bytes) {
      pass.giveWay();
      gaveWay = true;
    }
  }
}
