package io.spillpack.spark.internal.memory;

import java.util.concurrent.atomic.AtomicLong;

/**
 * Says which thread may touch an operator's data. At any moment the data is in one of these states.
 *
 * <dl>
 *   <dt>Idle
 *   <dd>The operator is waiting for its input, or for its reader. Any thread may take the data.
 *   <dt>Busy
 *   <dd>The operator is at work, on one thread.
 *   <dt>Requested
 *   <dd>It is busy, and another thread is waiting. Once it has left, the operator cannot enter
 *       again until that thread has had its turn.
 *   <dt>Taken
 *   <dd>Another thread, or this one from within another operator, spills or frees the data.
 * </dl>
 *
 * <p>Spark asks for memory while it holds its lock, and a busy operator needs that lock to get or
 * free a page. So whoever waits here waits on that lock's monitor, which releases it, and never
 * gives up. A busy operator waits for nothing else, since it leaves before it calls another.
 */
final class Custody {
  private static final long IDLE = 0;

  /**
   * Leaving wakes nobody, because that would take a fence for each row. So a thread that waits
   * looks again this often, unless the operator's next entry wakes it sooner.
   */
  private static final long LOOK_AGAIN_MILLIS = 1;

  private final Object sparksLock;

  /** The id of the thread that is busy with the data or has taken it. Ids are positive. */
  private final AtomicLong holder = new AtomicLong(IDLE);

  /** How many threads wait to take the data. It changes only under Spark's lock. */
  private volatile int requests;

  Custody(Object sparksLock) {
    this.sparksLock = sparksLock;
  }

  /** Makes the operator busy, after every thread that has requested the data. */
  void enter() {
    if (isRequested() || !tryHold()) {
      synchronized (sparksLock) {
        sparksLock.notifyAll();
        await(/* afterRequests= */ true);
      }
    }
  }

  /** Makes the data idle, if this thread has it. */
  void leave() {
    if (isHeldByThisThread()) {
      holder.setRelease(IDLE);
    }
  }

  boolean isRequested() {
    return requests > 0;
  }

  boolean isHeldByThisThread() {
    return holder.getOpaque() == Thread.currentThread().getId();
  }

  /** Takes the data if it is idle. */
  boolean tryHold() {
    return holder.compareAndSet(IDLE, Thread.currentThread().getId());
  }

  /** Takes the data as soon as the operator leaves it. This thread must not have it already. */
  void request() {
    synchronized (sparksLock) {
      requests++;
      try {
        await(/* afterRequests= */ false);
      } finally {
        requests--;
        sparksLock.notifyAll();
      }
    }
  }

  /** An interrupt is kept for later: the wait is short, and clean-up must get its turn too. */
  private void await(boolean afterRequests) {
    boolean interrupted = false;
    while ((afterRequests && isRequested()) || !tryHold()) {
      try {
        sparksLock.wait(LOOK_AGAIN_MILLIS);
      } catch (InterruptedException interruption) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }
}
