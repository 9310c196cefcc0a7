package io.spillpack.flink.internal.network;

import io.spillpack.CorruptDataException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.apache.flink.shaded.netty4.io.netty.buffer.ByteBuf;
import org.apache.flink.shaded.netty4.io.netty.buffer.Unpooled;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelHandlerContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Answers a greeting, and keeps the client's first messages until its mark has checked them. */
@SuppressWarnings("FutureReturnValueIgnored") // Flink notices a connection that has failed.
final class ServerHandshake extends Handshake {
  /**
   * The mark comes within a round trip, unless a damaged length has swallowed it. This is over
   * twice the time for which Flink lets a TaskManager stand still by default.
   */
  static final Duration PATIENCE = Duration.ofMinutes(2);

  private static final Logger LOG = LoggerFactory.getLogger(ServerHandshake.class);

  /** In one round trip, this would be the requests for half a million channels. */
  private static final int MAX_UNCHECKED = 64 << 20;

  /** It grows only as bytes arrive, whatever their lengths say. */
  private final ByteBuf unchecked = Unpooled.buffer();

  /** The place of the packet handler, which the client's first messages skip. */
  private @Nullable ChannelHandlerContext packets;

  private @Nullable Future<?> deadline;

  /** Of the message that is arriving. */
  private int bytesToCome;

  ServerHandshake(Network network) {
    super(network);
  }

  @Override
  boolean advance(ChannelHandlerContext context, ByteBuf input) throws CorruptDataException {
    if (packets == null) {
      if (!hold(input, FlinkMessages.PREFIX_LENGTH)) {
        return false;
      }
      boolean mayBeGreeting = held.getInt(0) == Greeting.LENGTH;
      if (mayBeGreeting && !hold(input, Greeting.LENGTH)) {
        return false;
      }
      Greeting theirs = mayBeGreeting ? Greeting.parse(ByteBuffer.wrap(held.array())) : null;
      if (theirs == null) {
        stayStock(context);
        return true;
      }
      packets = answer(context, theirs);
    }
    if (!readUntilMark(input)) {
      return false;
    }
    packets.fireChannelRead(unchecked);
    return true;
  }

  /** Every later release speaks version 1 too, so the client's version does not matter yet. */
  private ChannelHandlerContext answer(ChannelHandlerContext context, Greeting theirs) {
    plainChecksum.update(takeHeld().nioBuffer());
    context.writeAndFlush(mark(plainChecksum));
    Runnable giveUp = () -> fail(context, new CorruptDataException(0, "the handshake never ends"));
    deadline = context.executor().schedule(giveUp, PATIENCE.toNanos(), TimeUnit.NANOSECONDS);
    Codec codec = network.codec.between(network.greeting, theirs);
    LOG.info("Spillpack sends to {} with the codec {}", context.channel().remoteAddress(), codec);
    return startPackets(context, codec);
  }

  private boolean readUntilMark(ByteBuf input) throws CorruptDataException {
    while (input.isReadable()) {
      if (bytesToCome > 0) {
        keep(input.readSlice(Math.min(bytesToCome, input.readableBytes())));
      } else if (!hold(input, FlinkMessages.PREFIX_LENGTH)) {
        return false;
      } else if (holdsMessageOfFlinks()) {
        bytesToCome = held.getInt(0);
        if (bytesToCome <= FlinkMessages.PREFIX_LENGTH
            || bytesToCome > MAX_UNCHECKED - unchecked.readableBytes()) {
          throw new CorruptDataException(
              0, "a message of " + bytesToCome + " bytes in the handshake");
        }
        keep(takeHeld());
      } else {
        return readMark(input, plainChecksum);
      }
    }
    return false;
  }

  private void keep(ByteBuf bytes) {
    bytesToCome -= bytes.readableBytes();
    plainChecksum.update(bytes.nioBuffer());
    unchecked.writeBytes(bytes);
  }

  @Override
  public void handlerRemoved(ChannelHandlerContext context) {
    if (deadline != null) {
      deadline.cancel(false);
    }
  }
}
