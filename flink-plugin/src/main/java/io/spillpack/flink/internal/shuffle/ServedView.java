package io.spillpack.flink.internal.shuffle;

import java.io.IOException;
import java.util.function.Consumer;
import org.apache.flink.runtime.io.network.partition.BufferAvailabilityListener;
import org.apache.flink.runtime.io.network.partition.PartitionException;
import org.apache.flink.runtime.io.network.partition.ResultSubpartition.BufferAndBacklog;
import org.apache.flink.runtime.io.network.partition.ResultSubpartitionView;
import org.apache.flink.runtime.io.network.partition.consumer.InputChannel;
import org.jspecify.annotations.Nullable;

/**
 * One consumer's view of a {@link ServedPartition}: Flink's own, until the partition is found to be
 * damaged.
 *
 * <p>The failure must reach this consumer and no other. A local one is thrown it. Netty would
 * answer a throw by failing every channel of the connection, so it is shown a view that was
 * released with a cause, which it sends to one channel.
 */
final class ServedView implements ResultSubpartitionView {
  /** Runs before each of the consumer's reads. */
  interface Check {
    @Nullable PartitionException run();
  }

  private final ResultSubpartitionView stock;
  private final BufferAvailabilityListener consumer;
  private final Check check;
  private final Consumer<ServedView> onRelease;
  private volatile @Nullable PartitionException failure;

  ServedView(
      ResultSubpartitionView stock,
      BufferAvailabilityListener consumer,
      Check check,
      Consumer<ServedView> onRelease) {
    this.stock = stock;
    this.consumer = consumer;
    this.check = check;
    this.onRelease = onRelease;
  }

  /** Fails a consumer that has yet to get this view, and will then look at it unasked. */
  void startFailed(PartitionException damage) {
    failure = damage;
  }

  /** Fails the consumer, and wakes it. */
  void fail(PartitionException damage) {
    failure = damage;
    consumer.notifyDataAvailable(this);
  }

  @Override
  public @Nullable BufferAndBacklog getNextBuffer() throws IOException {
    PartitionException damage = check.run();
    if (damage != null) {
      failure = damage;
    }
    BufferAndBacklog next = hasFailed() ? null : stock.getNextBuffer();
    // Flink's view may have been released for the same damage meanwhile, which would hide it.
    return next == null && hasFailed() ? null : next;
  }

  @Override
  public int peekNextBufferSubpartitionId() throws IOException {
    return hasFailed() ? -1 : stock.peekNextBufferSubpartitionId();
  }

  private boolean hasFailed() throws PartitionException {
    PartitionException damage = failure;
    if (damage != null && consumer instanceof InputChannel) {
      throw damage;
    }
    return damage != null;
  }

  @Override
  public AvailabilityWithBacklog getAvailabilityAndBacklog(boolean isCreditAvailable) {
    return failure != null
        ? new AvailabilityWithBacklog(true, 0)
        : stock.getAvailabilityAndBacklog(isCreditAvailable);
  }

  @Override
  public boolean isReleased() {
    return failure != null || stock.isReleased();
  }

  @Override
  public Throwable getFailureCause() {
    PartitionException damage = failure;
    return damage != null ? damage : stock.getFailureCause();
  }

  @Override
  public void releaseAllResources() throws IOException {
    onRelease.accept(this);
    stock.releaseAllResources();
  }

  @Override
  public void notifyDataAvailable() {
    stock.notifyDataAvailable();
  }

  @Override
  public void notifyPriorityEvent(int priorityBufferNumber) {
    stock.notifyPriorityEvent(priorityBufferNumber);
  }

  @Override
  public void notifyNewBufferSize(int newBufferSize) {
    stock.notifyNewBufferSize(newBufferSize);
  }

  @Override
  public void notifyRequiredSegmentId(int subpartitionId, int segmentId) {
    stock.notifyRequiredSegmentId(subpartitionId, segmentId);
  }

  @Override
  public void resumeConsumption() {
    stock.resumeConsumption();
  }

  @Override
  public void acknowledgeAllDataProcessed() {
    stock.acknowledgeAllDataProcessed();
  }

  @Override
  public int unsynchronizedGetNumberOfQueuedBuffers() {
    return stock.unsynchronizedGetNumberOfQueuedBuffers();
  }

  @Override
  public int getNumberOfQueuedBuffers() {
    return stock.getNumberOfQueuedBuffers();
  }
}
