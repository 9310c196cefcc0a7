package io.spillpack.spark.internal.shuffle;

import io.spillpack.Statistics;
import io.spillpack.frame.internal.HistoryBudget;
import io.spillpack.frame.internal.StreamHistory;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Lets the partitions that fill blocks look for repeats across them, and keep history if they find
 * some, in task memory that nobody else wants.
 */
final class PartitionHistories implements HistoryBudget {
  private static final int MOST_WATCHED = 256;
  private static final int MOST_KEPT = (32 << 20) / StreamHistory.BYTES;

  private final ShuffleMemory memory;
  private final Map<Integer, StreamHistory> watched = new HashMap<>();
  private int kept;

  PartitionHistories(ShuffleMemory memory) {
    this.memory = memory;
  }

  @Nullable StreamHistory find(int partition) {
    return watched.get(partition);
  }

  /** Returns a partition's history, which is new if it had none and there is room for one. */
  @Nullable StreamHistory start(int partition) {
    if (!watched.containsKey(partition)
        && watched.size() < MOST_WATCHED
        && memory.reserveFreeHeap(StreamHistory.WATCH_BYTES)) {
      // Spark counts this memory, so it is not among the block buffers.
      watched.put(partition, new StreamHistory(this, Statistics.disabled()));
    }
    return find(partition);
  }

  @Override
  public boolean take(StreamHistory stream) {
    boolean granted = kept < MOST_KEPT && memory.reserveFreeHeap(StreamHistory.BYTES);
    kept += granted ? 1 : 0;
    return granted;
  }

  @Override
  public void giveBack(StreamHistory stream) {
    kept--;
    memory.releaseHeap(StreamHistory.BYTES);
  }

  /** Gives back all memory. The streams go on without history, and may start it again. */
  void free() {
    watched.values().forEach(StreamHistory::close);
    memory.releaseHeap((long) watched.size() * StreamHistory.WATCH_BYTES);
    watched.clear();
  }
}
