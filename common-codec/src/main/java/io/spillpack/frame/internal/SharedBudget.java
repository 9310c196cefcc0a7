package io.spillpack.frame.internal;

import java.lang.ref.WeakReference;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * A fixed amount of history for the streams of any number of threads. It knows them by weak
 * references, so the share of one that is abandoned comes back with the next collection.
 */
public final class SharedBudget implements HistoryBudget {
  /** A sixteenth of the heap, and at most 64 MiB. */
  public static final SharedBudget OF_JVM =
      new SharedBudget(Math.min(Runtime.getRuntime().maxMemory() / 16, 64 << 20));

  private final AtomicReferenceArray<@Nullable WeakReference<StreamHistory>> shares;

  public SharedBudget(long bytes) {
    shares = new AtomicReferenceArray<>((int) (bytes / StreamHistory.BYTES));
  }

  @Override
  public boolean take(StreamHistory stream) {
    for (int index = 0; index < shares.length(); index++) {
      WeakReference<StreamHistory> share = shares.get(index);
      if ((share == null || share.get() == null)
          && shares.compareAndSet(index, share, new WeakReference<>(stream))) {
        return true;
      }
    }
    return false;
  }

  @Override
  public void giveBack(StreamHistory stream) {
    for (int index = 0; index < shares.length(); index++) {
      WeakReference<StreamHistory> share = shares.get(index);
      if (share != null && share.get() == stream) {
        share.clear();
      }
    }
  }
}
