package io.spillpack.flink.internal.shuffle;

import io.spillpack.CorruptDataException;
import io.spillpack.flink.internal.SpillpackIsMissingOnThisTaskManager;
import java.io.IOException;
import java.util.Optional;
import org.apache.flink.metrics.SimpleCounter;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.runtime.io.network.partition.PartitionException;
import org.apache.flink.runtime.io.network.partition.consumer.BufferOrEvent;
import org.apache.flink.runtime.io.network.partition.consumer.IndexedInputGate;
import org.apache.flink.runtime.io.network.partition.consumer.InputChannel;
import org.apache.flink.runtime.taskmanager.InputGateWithMetrics;
import org.apache.flink.util.ExceptionUtils;

/**
 * Blames a damaged frame on the partition that it came from.
 *
 * <p>It extends Flink's metrics wrapper for the forwarding alone: the methods of a gate differ
 * between releases, and that class always has the right ones.
 */
final class CheckedInputGate extends InputGateWithMetrics {
  private static final String CANNOT_PRODUCE_AGAIN =
      "The job fails, because under jobmanager.partition.hybrid.partition-data-consume-constraint:"
          + " ALL_PRODUCERS_FINISHED Flink hangs when it runs a finished producer again.";

  private final ShuffleDecompressor decompressor;
  private final Blame blame;
  private final boolean canProduceAgain;

  CheckedInputGate(
      IndexedInputGate gate,
      ShuffleDecompressor decompressor,
      Blame blame,
      boolean canProduceAgain) {
    super(gate, new SimpleCounter());
    this.decompressor = decompressor;
    this.blame = blame;
    this.canProduceAgain = canProduceAgain;
  }

  @Override
  public Optional<BufferOrEvent> getNext() throws IOException, InterruptedException {
    return next(true);
  }

  @Override
  public Optional<BufferOrEvent> pollNext() throws IOException, InterruptedException {
    return next(false);
  }

  private Optional<BufferOrEvent> next(boolean blocking) throws IOException, InterruptedException {
    try {
      Optional<BufferOrEvent> next;
      do {
        next = blocking ? super.getNext() : super.pollNext();
      } while (next.isPresent()
          && next.get().getEvent() instanceof SpillpackIsMissingOnThisTaskManager);
      if (next.isPresent() && next.get().isBuffer()) {
        check(next.get());
      }
      return next;
    } catch (IOException | RuntimeException failure) {
      if (!canProduceAgain && ExceptionUtils.findThrowable(failure, blame::isOurs).isPresent()) {
        throw new SuppressRestartsException(new IOException(CANNOT_PRODUCE_AGAIN, failure));
      }
      throw failure;
    }
  }

  private void check(BufferOrEvent delivered) throws PartitionException {
    try {
      decompressor.check(delivered.getBuffer());
    } catch (CorruptDataException damage) {
      delivered.getBuffer().recycleBuffer();
      InputChannel channel = getChannel(delivered.getChannelInfo().getInputChannelIdx());
      throw blame.on(channel.getPartitionId(), damage);
    }
  }
}
