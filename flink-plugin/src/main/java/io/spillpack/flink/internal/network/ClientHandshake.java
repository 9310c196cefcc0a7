package io.spillpack.flink.internal.network;

import io.spillpack.CorruptDataException;
import java.util.zip.CRC32C;
import org.apache.flink.shaded.netty4.io.netty.buffer.ByteBuf;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelHandlerContext;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelPromise;

/** Greets, and learns from the server's first bytes whether it has Spillpack. */
@SuppressWarnings("FutureReturnValueIgnored") // Flink notices a connection that has failed.
final class ClientHandshake extends Handshake {
  /** The server answers at once, so its mark covers the greeting alone. */
  private final CRC32C greetingChecksum = new CRC32C();

  ClientHandshake(Network network) {
    super(network);
  }

  /** Flink's first request waits in the event loop's queue, so the greeting is always first. */
  @Override
  public void channelActive(ChannelHandlerContext context) {
    ByteBuf greeting = network.greeting.toBytes();
    greetingChecksum.update(greeting.nioBuffer());
    plainChecksum.update(greeting.nioBuffer());
    context.fireChannelActive();
    context.writeAndFlush(greeting);
  }

  @Override
  public void write(ChannelHandlerContext context, Object written, ChannelPromise promise) {
    plainChecksum.update(((ByteBuf) written).nioBuffer());
    context.write(written, promise);
  }

  @Override
  boolean advance(ChannelHandlerContext context, ByteBuf input) throws CorruptDataException {
    if (!hold(input, FlinkMessages.PREFIX_LENGTH)) {
      return false;
    }
    if (holdsMessageOfFlinks()) {
      stayStock(context);
      return true;
    }
    if (!readMark(input, greetingChecksum)) {
      return false;
    }
    context.write(mark(plainChecksum));
    startPackets(context, network.codec);
    context.flush();
    return true;
  }
}
