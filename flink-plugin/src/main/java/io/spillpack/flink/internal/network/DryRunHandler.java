package io.spillpack.flink.internal.network;

import io.spillpack.CorruptDataException;
import org.apache.flink.shaded.netty4.io.netty.buffer.ByteBuf;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelHandlerContext;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelOutboundHandlerAdapter;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelPromise;
import org.apache.flink.shaded.netty4.io.netty.util.ReferenceCountUtil;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lets all that Flink writes pass as it is, and shows it to an {@link Estimator} on the way. */
@SuppressWarnings("FutureReturnValueIgnored") // Flink watches the promises that it passes.
final class DryRunHandler extends ChannelOutboundHandlerAdapter {
  private static final Logger LOG = LoggerFactory.getLogger(DryRunHandler.class);

  private final Network network;
  private final IdleTimer idleTimer = new IdleTimer();
  private final RecentMessages recent = new RecentMessages();

  /** Null while the connection is idle, so that each job gets samples of its own. */
  private @Nullable Estimator estimator;

  /** The head of a message, until its body is written. It is a copy, since the head is sent on. */
  private @Nullable ByteBuf head;

  private boolean failed;

  DryRunHandler(Network network) {
    this.network = network;
  }

  @Override
  public void handlerAdded(ChannelHandlerContext context) {
    idleTimer.start(context.executor(), this::dropEstimator);
  }

  @Override
  public void write(ChannelHandlerContext context, Object written, ChannelPromise promise) {
    if (failed) {
      network.traffic.dryRunBytes.add(FlinkMessages.lengthOf(written));
    } else {
      try {
        count(context, written);
      } catch (CorruptDataException | RuntimeException | Error failure) {
        // No failure of Spillpack's may fail a dry run.
        failed = true;
        network.traffic.fallbacks.increment();
        LOG.warn("The dry run failed on a connection, which now counts as no saving.", failure);
      }
    }
    context.write(written, promise);
  }

  private void count(ChannelHandlerContext context, Object written) throws CorruptDataException {
    if (head == null && FlinkMessages.isHead(written)) {
      head = ((ByteBuf) written).copy();
      return;
    }
    if (head != null && FlinkMessages.isRawData(written)) {
      idleTimer.touch();
      if (estimator == null) {
        estimator = new Estimator(network, context.alloc());
      }
      estimator.countData(head.nioBuffer(), ((ByteBuf) written).nioBuffer());
    } else {
      network.traffic.dryRunBytes.add(Packet.HEADER_LENGTH + payloadLengthOf(written));
    }
    dropHead();
  }

  private long payloadLengthOf(Object written) {
    if (head != null) {
      return head.readableBytes() + FlinkMessages.lengthOf(written);
    }
    ByteBuf message = (ByteBuf) written;
    boolean isRepeat = recent.remember(message.nioBuffer()) != RecentMessages.NOT_RECENT;
    return isRepeat ? 1 : message.readableBytes();
  }

  private void dropHead() {
    ReferenceCountUtil.release(head);
    head = null;
  }

  private void dropEstimator() {
    if (estimator != null) {
      estimator.close();
      estimator = null;
    }
  }

  @Override
  public void handlerRemoved(ChannelHandlerContext context) {
    idleTimer.stop();
    dropHead();
    dropEstimator();
  }
}
