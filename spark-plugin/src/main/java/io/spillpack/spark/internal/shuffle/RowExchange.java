package io.spillpack.spark.internal.shuffle;

import io.spillpack.spark.internal.ShuffleInternals;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.shuffle.BaseShuffleHandle;
import org.apache.spark.shuffle.ShuffleHandle;
import org.apache.spark.shuffle.sort.BypassMergeSortShuffleHandle;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;

/** A shuffle that moves SQL's rows, and neither combines nor sorts them. */
public final class RowExchange {
  private final BaseShuffleHandle<?, ?, ?> handle;
  private final int fields;
  private final int partitions;

  private RowExchange(BaseShuffleHandle<?, ?, ?> handle, int fields) {
    this.handle = handle;
    this.fields = fields;
    this.partitions = handle.dependency().partitioner().numPartitions();
  }

  /** Returns the exchange behind a handle, or null if it is any other shuffle. */
  public static @Nullable RowExchange of(ShuffleHandle handle) {
    // In a block, every other row lies four bytes off a word.
    if (!(handle instanceof BaseShuffleHandle) || !Platform.unaligned()) {
      return null;
    }
    BaseShuffleHandle<?, ?, ?> sparks = (BaseShuffleHandle<?, ?, ?>) handle;
    ShuffleDependency<?, ?, ?> dependency = sparks.dependency();
    Integer fields = ShuffleInternals.fieldsOfRows(dependency.serializer());
    boolean onlyMoves = dependency.aggregator().isEmpty() && dependency.keyOrdering().isEmpty();
    return fields != null && onlyMoves ? new RowExchange(sparks, fields) : null;
  }

  public ShuffleDependency<?, ?, ?> dependency() {
    return handle.dependency();
  }

  int fields() {
    return fields;
  }

  int partitions() {
    return partitions;
  }

  /** Returns whether stock would use the writer that takes no task memory and never spills. */
  boolean replacesBypassWriter() {
    return handle instanceof BypassMergeSortShuffleHandle;
  }
}
