package io.spillpack.spark.internal.memory;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.spark.memory.MemoryConsumer;
import org.apache.spark.memory.MemoryMode;
import org.apache.spark.memory.TaskMemoryManager;
import org.apache.spark.unsafe.memory.MemoryBlock;
import org.jspecify.annotations.Nullable;

/**
 * The task memory of one operator, which gives way when another operator of the task wants some.
 *
 * <p>The operator touches its data only between {@link #enter} and {@link #leave}, and it leaves
 * before it pulls a row from its input or hands one on. Whoever wants memory meanwhile runs the
 * operator's {@link Spiller} at once, on its own thread. A thread that finds the operator busy
 * makes a request, which the operator honours when it next leaves, or in a long loop at {@link
 * #honourRequests}. {@link Custody} names these states.
 *
 * <p>So the spiller runs only at points that the operator has chosen. In particular it never runs
 * within the operator's own call for memory: that is refused instead, and the operator spills by
 * itself.
 */
public final class OperatorMemory {
  /** Makes room for another consumer. It has the operator's data to itself. */
  public interface Spiller {
    /**
     * Frees memory in the pool of the requester's mode, or declines. As long as something was freed
     * and that was not enough, Spark asks again.
     */
    void giveWay(long bytes, MemoryConsumer requester) throws IOException;
  }

  private enum Condition {
    WORKING,
    GIVING_WAY,

    /** A spill has failed halfway, so the data is no longer whole. */
    FAILED,
    CLOSED
  }

  private final Custody custody;
  private final Pool heap;
  private final Pool pages;

  // These belong to whoever has custody.
  private Spiller spiller;
  private Condition condition = Condition.WORKING;
  private @Nullable Throwable failure;
  private volatile long peak;

  /** Opens the operator's accounts, which hold nothing yet. The operator starts idle. */
  public OperatorMemory(TaskMemoryManager manager, Spiller spiller) {
    this.spiller = spiller;
    this.custody = new Custody(manager);
    this.heap = new Pool(manager, MemoryMode.ON_HEAP, this);
    MemoryMode pageMode = manager.getTungstenMemoryMode();
    this.pages = pageMode == MemoryMode.ON_HEAP ? heap : new Pool(manager, pageMode, this);
  }

  /**
   * Makes the operator busy. It may have been spilled since it left. Entries do not nest.
   *
   * @throws IOException if such a spill has failed, or this is closed; the operator is then idle
   */
  public void enter() throws IOException {
    custody.enter();
    if (condition != Condition.WORKING) {
      throw refuseEntry();
    }
  }

  /** Makes the operator idle. If it is not busy on this thread, this does nothing. */
  public void leave() {
    custody.leave();
  }

  /** Leaves and enters again if another thread is waiting, and returns whether one was. */
  public boolean honourRequests() throws IOException {
    if (!custody.isRequested()) {
      return false;
    }
    leave();
    enter();
    return true;
  }

  /** Returns the pool to charge for arrays on the heap, wherever Spark's pages are. */
  public Pool heap() {
    return heap;
  }

  /** Returns the pool of Spark's pages, which is the heap's unless they are off the heap. */
  public Pool pages() {
    return pages;
  }

  /** Returns a page of {@code needed} to {@code wanted} bytes, or null if Spark has too little. */
  public @Nullable MemoryBlock allocatePage(long needed, long wanted) {
    MemoryBlock page = pages.allocate(wanted);
    if (page != null && page.size() < needed) {
      pages.free(page);
      return null;
    }
    return page;
  }

  /** Returns a page outside Spark's accounts, for the little that an operator cannot do without. */
  public static MemoryBlock unaccountedPage(long bytes) {
    return MemoryBlock.fromLongArray(new long[Math.toIntExact(bytes / Long.BYTES)]);
  }

  /** Frees a page of either kind. */
  public void freePage(MemoryBlock page) {
    if (page.pageNumber != MemoryBlock.NO_PAGE_NUMBER) {
      pages.free(page);
    }
  }

  /** Returns the bytes that the operator holds, in both pools. */
  public long held() {
    return heap.getUsed() + (pages == heap ? 0 : pages.getUsed());
  }

  /** Returns the most that it has held at once. */
  public long peak() {
    return peak;
  }

  /**
   * Runs the operator's clean-up, which must free all that it holds, unless that has been done. Any
   * thread may call this, busy or not, and the operator is idle afterwards.
   */
  public void close(Closeable cleanup) throws IOException {
    if (!custody.isHeldByThisThread()) {
      custody.request();
    }
    try {
      if (condition != Condition.CLOSED) {
        condition = Condition.CLOSED;
        // Spark keeps the pools until the task ends, and they must not keep the operator.
        spiller = (bytes, requester) -> {};
        cleanup.close();
      }
    } finally {
      custody.leave();
    }
  }

  /** A consumer that took memory in order to give way could make others give way in a circle. */
  boolean mayAsk() {
    return condition == Condition.WORKING;
  }

  void notePeak() {
    peak = Math.max(peak, held());
  }

  /** Returns the bytes that were freed for a requester, by this operator or by the requester. */
  long answer(Pool asked, long bytes, MemoryConsumer requester) {
    if (custody.isHeldByThisThread()) {
      return 0;
    }
    if (!custody.tryHold()) {
      // If two busy operators waited for each other, neither would leave. So the one that is
      // already being waited for goes without.
      if (requester instanceof Pool && ((Pool) requester).operator.custody.isRequested()) {
        return 0;
      }
      custody.request();
    }
    try {
      long before = asked.getUsed() + requester.getUsed();
      if (condition == Condition.WORKING) {
        giveWay(bytes, requester);
      }
      return Math.max(0, before - asked.getUsed() - requester.getUsed());
    } finally {
      custody.leave();
    }
  }

  private void giveWay(long bytes, MemoryConsumer requester) {
    condition = Condition.GIVING_WAY;
    try {
      spiller.giveWay(bytes, requester);
    } catch (IOException cause) {
      failure = cause;
      // Spark would report an IOException as a lack of memory, which some operators ignore.
      throw new UncheckedIOException(cause.getMessage(), cause);
    } catch (RuntimeException | Error cause) {
      failure = cause;
      throw cause;
    } finally {
      condition = failure == null ? Condition.WORKING : Condition.FAILED;
    }
  }

  private IOException refuseEntry() {
    IOException refusal =
        condition == Condition.FAILED && failure != null
            ? new IOException("cannot spill for another operator: " + failure.getMessage(), failure)
            : new IOException("the operator has been closed");
    custody.leave();
    return refusal;
  }
}
