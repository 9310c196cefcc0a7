package io.spillpack.flink.internal.shuffle;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntFunction;
import org.apache.flink.runtime.io.network.metrics.ResultPartitionBytesCounter;
import org.apache.flink.runtime.io.network.partition.BufferAvailabilityListener;
import org.apache.flink.runtime.io.network.partition.BufferWritingResultPartition;
import org.apache.flink.runtime.io.network.partition.NoOpResultSubpartitionView;
import org.apache.flink.runtime.io.network.partition.PartitionException;
import org.apache.flink.runtime.io.network.partition.ResultPartition;
import org.apache.flink.runtime.io.network.partition.ResultSubpartition;
import org.apache.flink.runtime.io.network.partition.ResultSubpartitionIndexSet;
import org.apache.flink.runtime.io.network.partition.ResultSubpartitionView;
import org.jspecify.annotations.Nullable;

/**
 * Stands for a partition of frames in the TaskManager's register, where consumers ask for it.
 * Thread-safe.
 *
 * <p>Only the producer's side knows which partition a damaged file belongs to. Flink's readers drop
 * such a failure, or pass it on without the partition, so it goes to the consumers from here.
 *
 * <p>The task keeps writing to Flink's own object. This one has no subpartitions, and inherits the
 * methods for writing only because it must have them.
 */
final class ServedPartition extends BufferWritingResultPartition {
  private final ResultPartition partition;
  private final Blame blame;
  private final @Nullable IntFunction<Path> hashFiles;
  private final Set<ServedView> views = ConcurrentHashMap.newKeySet();
  private volatile @Nullable PartitionException damage;

  /** Under the hash shuffle, {@code hashFiles} gives the file of each subpartition. */
  ServedPartition(ResultPartition partition, Blame blame, @Nullable IntFunction<Path> hashFiles) {
    super(
        partition.getOwningTaskName(),
        partition.getPartitionIndex(),
        partition.getPartitionId(),
        partition.getPartitionType(),
        new ResultSubpartition[0],
        partition.getNumTargetKeyGroups(),
        partition.getPartitionManager(),
        /* bufferCompressor= */ null,
        partition::getBufferPool);
    this.partition = partition;
    this.blame = blame;
    this.hashFiles = hashFiles;
  }

  /** Fails every consumer, now and later, since Flink will restart them all anyway. */
  void reportDamage(IOException cause) {
    if (damage == null) {
      PartitionException failure = blame.on(getPartitionId(), cause);
      damage = failure;
      views.forEach(view -> view.fail(failure));
    }
  }

  @Override
  public ResultSubpartitionView createSubpartitionView(
      ResultSubpartitionIndexSet subpartitions, BufferAvailabilityListener consumer)
      throws IOException {
    ServedView.Check check =
        hashFiles == null
            ? () -> damage
            : new HashFileCheck(
                hashFiles.apply(subpartitions.getStartIndex()),
                cause -> blame.on(getPartitionId(), cause));
    // Flink may read as it opens a file.
    ResultSubpartitionView stock =
        check.run() == null
            ? partition.createSubpartitionView(subpartitions, consumer)
            : new NoOpResultSubpartitionView();
    ServedView view = new ServedView(stock, consumer, check, views::remove);
    views.add(view);
    PartitionException failure = check.run();
    if (failure != null) {
      view.startFailed(failure);
    }
    return view;
  }

  @Override
  public void release(@Nullable Throwable cause) {
    partition.release(cause);
  }

  @Override
  public ResultPartitionBytesCounter getResultPartitionBytes() {
    return partition.getResultPartitionBytes();
  }

  @Override
  public void flush(int subpartition) {}

  @Override
  public void flushAll() {}

  @Override
  public String toString() {
    return partition.toString();
  }
}
