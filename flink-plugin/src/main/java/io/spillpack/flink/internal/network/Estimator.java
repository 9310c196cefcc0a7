package io.spillpack.flink.internal.network;

import io.spillpack.CorruptDataException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;
import org.apache.flink.shaded.netty4.io.netty.buffer.ByteBuf;
import org.apache.flink.shaded.netty4.io.netty.buffer.ByteBufAllocator;

/**
 * Estimates the bytes and the CPU of one connection, from about one byte in thirty.
 *
 * <p>The samples go through two real endpoints that are joined in memory. A stream gains from the
 * buffers just before, so a sample is a run of buffers. Those between two runs are taken to fare as
 * the recent samples did.
 */
final class Estimator implements AutoCloseable {
  private static final long RUN = 128 * 1024;

  /** The gaps grow to this, so that the cold start of a stream does not speak for long. */
  private static final long WIDEST_GAP = 32 * RUN;

  /** What the earlier runs count for beside a new one. The data may change. */
  private static final double MEMORY = 0.5;

  private final Traffic traffic;

  /** Kept apart, so that the samples do not count as traffic. */
  private final Traffic ofSamples;

  private final Queue<ByteBuf> toReceiver = new ArrayDeque<>();
  private final Queue<ByteBuf> toSender = new ArrayDeque<>();
  private final Endpoint sender;
  private final Endpoint receiver;

  private long gap = RUN / 4;
  private long bytesToSample = RUN;
  private long bytesToSkip;

  // Of the recent samples.
  private double rawBytes;
  private double sentBytes;
  private double cpuNanos;

  Estimator(Network network, ByteBufAllocator allocator) {
    Network samples = new Network(network.codec, network.greeting, network.budget, network.load);
    this.traffic = network.traffic;
    this.ofSamples = samples.traffic;
    this.sender =
        new Endpoint(samples, samples.codec, allocator, ByteBuf::release, toReceiver::add);
    this.receiver =
        new Endpoint(samples, samples.codec, allocator, ByteBuf::release, toSender::add);
  }

  void countData(ByteBuffer head, ByteBuffer body) throws CorruptDataException {
    int length = head.remaining() + body.remaining();
    traffic.buffers.increment();
    if (bytesToSkip > 0) {
      bytesToSkip -= length;
      traffic.dryRunBytes.add(Math.round(length * sentBytes / rawBytes));
      traffic.dryRunNanos.add(Math.round(length * cpuNanos / rawBytes));
      return;
    }
    if (bytesToSample <= 0) {
      bytesToSample = RUN;
      rawBytes *= MEMORY;
      sentBytes *= MEMORY;
      cpuNanos *= MEMORY;
    }
    sample(head, body, length);
    bytesToSample -= length;
    if (bytesToSample <= 0) {
      bytesToSkip = gap;
      gap = Math.min(2 * gap, WIDEST_GAP);
    }
  }

  private void sample(ByteBuffer head, ByteBuffer body, int length) throws CorruptDataException {
    ByteBuf packets = sender.packData(head, body);
    int sent = packets.readableBytes();
    toReceiver.add(packets);
    deliver(toReceiver, receiver);
    deliver(toSender, sender);
    long nanos = ofSamples.encodeNanos.sumThenReset() + ofSamples.decodeNanos.sumThenReset();
    rawBytes += length;
    sentBytes += sent;
    cpuNanos += (double) nanos;
    traffic.dryRunBytes.add(sent);
    traffic.dryRunNanos.add(nanos);
  }

  private static void deliver(Queue<ByteBuf> queue, Endpoint endpoint) throws CorruptDataException {
    while (!queue.isEmpty()) {
      ByteBuf packets = queue.remove();
      try {
        endpoint.unpack(packets);
      } finally {
        packets.release();
      }
    }
  }

  @Override
  public void close() {
    toReceiver.forEach(ByteBuf::release);
    toSender.forEach(ByteBuf::release);
    sender.close();
    receiver.close();
  }
}
