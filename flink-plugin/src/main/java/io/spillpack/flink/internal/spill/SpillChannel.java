package io.spillpack.flink.internal.spill;

import java.io.EOFException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.channels.FileChannel;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.runtime.io.disk.iomanager.FileIOChannel;
import org.apache.flink.runtime.io.disk.iomanager.RequestDoneCallback;
import org.jspecify.annotations.Nullable;

/**
 * What spill writers and readers share: their requests run in order on the TaskManager's spill
 * threads while the operator computes, as they do in stock Flink.
 *
 * <p>Every page that was accepted goes to the callback, whatever fails. The first failure is logged
 * and kept: later requests are skipped, and every later call throws it. Unlike in stock Flink that
 * includes {@link #getNextReturnedBlock}, so a page that could not be read never reaches an
 * operator.
 */
abstract class SpillChannel implements FileIOChannel {
  /** Work for a spill thread. */
  interface Action {
    void run() throws IOException;
  }

  /** Gives a request's memory back to its owner, with the channel's failure if it has one. */
  interface Completion {
    void run(@Nullable IOException failure);
  }

  private static final ThreadLocal<byte[]> STAGING = ThreadLocal.withInitial(() -> new byte[0]);

  final TaskSpills spills;
  private final ID id;
  private final LinkedBlockingQueue<MemorySegment> returnQueue;
  private final @Nullable RequestDoneCallback<MemorySegment> callback;

  private final Queue<Runnable> requests = new ArrayDeque<>();
  private boolean working;
  private volatile boolean closed;
  private volatile @Nullable IOException failure;

  /** Pages go back to {@code callback}, or without one to {@code returnQueue}. */
  SpillChannel(
      ID id,
      TaskSpills spills,
      LinkedBlockingQueue<MemorySegment> returnQueue,
      @Nullable RequestDoneCallback<MemorySegment> callback) {
    this.id = id;
    this.spills = spills;
    this.returnQueue = returnQueue;
    this.callback = callback;
  }

  /**
   * Gives up the block buffer, unless the TaskManager's budget has room for it. Called on the spill
   * thread whenever it has served the last waiting request.
   */
  abstract void keepToBudget() throws IOException;

  /** Lets go of the file. Called once, when no request is running. */
  abstract void release(boolean failed) throws IOException;

  /**
   * Returns this thread's array for one page. A cancelled operator may free a page at any time, so
   * a page is touched in one short copy that checks for this, and never across I/O.
   */
  static byte[] staging(int length) {
    if (STAGING.get().length < length) {
      STAGING.set(new byte[length]);
    }
    return STAGING.get();
  }

  final void submit(MemorySegment page, Action action) throws IOException {
    submit(action, outcome -> giveBack(page, outcome));
  }

  final void submit(Action action, Completion completion) throws IOException {
    // Outside the lock, or the thread that this wakes would spin on it at once.
    if (enqueue(() -> serve(action, completion))) {
      try {
        spills.threads.execute(this::work);
      } catch (RejectedExecutionException stopped) {
        fail(new IOException("The TaskManager is shutting down", stopped));
        work();
      }
    }
  }

  /** Returns whether the caller must find a thread to serve the requests. */
  private synchronized boolean enqueue(Runnable request) throws IOException {
    checkFailure();
    if (closed) {
      throw new IOException("The channel to " + id + " is closed");
    }
    requests.add(request);
    boolean wasResting = !working;
    working = true;
    return wasResting;
  }

  private void work() {
    for (Runnable request = nextRequest(); request != null; request = nextRequest()) {
      request.run();
    }
  }

  private synchronized @Nullable Runnable nextRequest() {
    Runnable request = requests.poll();
    if (request == null) {
      working = false;
      notifyAll();
    }
    return request;
  }

  private void serve(Action action, Completion completion) {
    if (failure == null) {
      attempt(action);
    }
    attempt(() -> completion.run(failure));
    if (isAboutToRest()) {
      attempt(this::keepToBudget);
    }
  }

  private synchronized boolean isAboutToRest() {
    return requests.isEmpty() && !closed && failure == null;
  }

  private void giveBack(MemorySegment page, @Nullable IOException outcome) {
    if (callback == null) {
      returnQueue.add(page);
    } else if (outcome == null) {
      callback.requestSuccessful(page);
    } else {
      callback.requestFailed(page, outcome);
    }
  }

  private void attempt(Action action) {
    try {
      action.run();
    } catch (IOException | RuntimeException | Error cause) {
      fail(asFailure(id, cause));
    }
  }

  /** Operators take an EOFException for the end of their data, so none may come from a channel. */
  static IOException asFailure(ID id, Throwable cause) {
    return cause instanceof IOException && !(cause instanceof EOFException)
        ? (IOException) cause
        : new IOException("Cannot use the spill file " + id + ": " + cause, cause);
  }

  private synchronized void fail(IOException cause) {
    if (failure == null) {
      // Logged first, because the task may end as soon as it sees the failure.
      spills.failures.log(id, cause);
      failure = cause;
    }
  }

  private void checkFailure() throws IOException {
    IOException first = failure;
    if (first != null) {
      throw spills.failures.thrown(first);
    }
  }

  public final MemorySegment getNextReturnedBlock() throws IOException {
    try {
      while (true) {
        MemorySegment page = returnQueue.poll(1, TimeUnit.SECONDS);
        if (page != null && failure != null) {
          returnQueue.add(page);
        } else if (page != null) {
          return page;
        }
        checkFailure();
        if (closed) {
          throw new IOException("The channel to " + id + " is closed");
        }
      }
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted while waiting for a page of " + id);
    }
  }

  public final LinkedBlockingQueue<MemorySegment> getReturnQueue() {
    return returnQueue;
  }

  /**
   * Waits for every request. An interrupt cancels those that have not begun, but the running one is
   * still awaited, because the caller is about to free its page.
   */
  @Override
  public final synchronized void close() throws IOException {
    if (closed) {
      return;
    }
    closed = true;
    boolean interrupted = false;
    while (working) {
      try {
        wait();
      } catch (InterruptedException cause) {
        interrupted = true;
        fail(new InterruptedIOException("Interrupted while closing " + id));
      }
    }
    attempt(() -> release(failure != null));
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
    checkFailure();
  }

  @Override
  public final boolean isClosed() {
    return closed;
  }

  @Override
  public final void deleteChannel() {
    if (!closed) {
      throw new IllegalStateException("Cannot delete a channel that is open.");
    }
    spills.delete(id);
  }

  @Override
  public final void closeAndDelete() throws IOException {
    try {
      close();
    } finally {
      deleteChannel();
    }
  }

  @Override
  public final ID getChannelID() {
    return id;
  }

  /** Nothing in Flink calls this, and a caller would take the frames for pages. */
  @Override
  public final FileChannel getNioFileChannel() {
    throw new UnsupportedOperationException("Spillpack's spill files cannot be read directly");
  }
}
