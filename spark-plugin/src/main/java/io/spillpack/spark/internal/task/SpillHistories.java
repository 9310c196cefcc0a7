package io.spillpack.spark.internal.task;

import io.spillpack.codec.internal.history.History;
import io.spillpack.frame.internal.HistoryBudget;
import io.spillpack.frame.internal.SharedBudget;
import io.spillpack.frame.internal.StreamHistory;
import java.io.File;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.Semaphore;

/**
 * Decides which of a task's spill files may be written with history.
 *
 * <p>Spills are written one at a time, but a merge reads them all at once, and each reader then
 * needs its file's history. So a file reserves its reader's share when it is written, and keeps it
 * until it is deleted or the task ends. The streams of one file are read in turn, and need one
 * share among them. Thread-safe.
 */
final class SpillHistories {
  /** The readers that fit into a 32nd of the heap, and at most 64 MiB. */
  private static final int READERS =
      (int) (Math.min(Runtime.getRuntime().maxMemory() / 32, 64 << 20) / History.LENGTH);

  /** A merge of more files is heavy on the heap as it is, and other tasks want shares too. */
  private static final int MOST_PER_TASK = 16;

  private static final Semaphore SHARES_OF_JVM = new Semaphore(READERS);

  private final Semaphore shares;
  private final Set<File> reserved = new HashSet<>();
  private boolean ended;

  SpillHistories() {
    this(SHARES_OF_JVM);
  }

  SpillHistories(Semaphore shares) {
    this.shares = shares;
  }

  /** Returns a budget that has room only if both the file's writer and its reader have. */
  HistoryBudget budgetOf(File file) {
    return new HistoryBudget() {
      @Override
      public boolean take(StreamHistory stream) {
        return reserve(file) && SharedBudget.OF_JVM.take(stream);
      }

      @Override
      public void giveBack(StreamHistory stream) {
        SharedBudget.OF_JVM.giveBack(stream);
      }
    };
  }

  /** Gives back every share, once the task reads no more. */
  synchronized void end() {
    ended = true;
    shares.release(reserved.size());
    reserved.clear();
  }

  private synchronized boolean reserve(File file) {
    if (ended || reserved.contains(file)) {
      return !ended;
    }
    if (reserved.size() == MOST_PER_TASK || shares.availablePermits() == 0) {
      int before = reserved.size();
      reserved.removeIf(spill -> !spill.exists());
      shares.release(before - reserved.size());
    }
    return reserved.size() < MOST_PER_TASK && shares.tryAcquire() && reserved.add(file);
  }
}
