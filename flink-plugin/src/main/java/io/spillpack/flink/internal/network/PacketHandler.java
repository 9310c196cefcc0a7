package io.spillpack.flink.internal.network;

import io.spillpack.CorruptDataException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.WritableByteChannel;
import java.util.Objects;
import org.apache.flink.shaded.netty4.io.netty.buffer.ByteBuf;
import org.apache.flink.shaded.netty4.io.netty.buffer.ByteBufOutputStream;
import org.apache.flink.shaded.netty4.io.netty.buffer.Unpooled;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelDuplexHandler;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelHandlerContext;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelPromise;
import org.apache.flink.shaded.netty4.io.netty.channel.FileRegion;
import org.apache.flink.shaded.netty4.io.netty.util.ReferenceCountUtil;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Joins an {@link Endpoint} to a connection's pipeline. */
@SuppressWarnings("FutureReturnValueIgnored") // Flink notices a connection that has failed.
final class PacketHandler extends ChannelDuplexHandler {
  private static final Logger LOG = LoggerFactory.getLogger(PacketHandler.class);

  private final Network network;
  private final Codec codec;
  private final IdleTimer idleTimer = new IdleTimer();

  /** Null until this handler is in a pipeline. */
  private @Nullable Endpoint endpoint;

  /** The head of a message, until its body is written, which is within the same call of Flink's. */
  private @Nullable ByteBuf head;

  private boolean failed;

  PacketHandler(Network network, Codec codec) {
    this.network = network;
    this.codec = codec;
  }

  /**
   * Flink fails every channel of a connection that has an exception, with the exception as the
   * cause, and closes it. A server sends the cause to its client first.
   */
  static void fail(ChannelHandlerContext context, Network network, CorruptDataException damage) {
    network.traffic.damagedConnections.increment();
    IOException failure =
        new IOException(
            "Spillpack found damage on the connection with "
                + context.channel().remoteAddress()
                + ": "
                + damage.getMessage(),
            damage);
    LOG.warn(failure.getMessage());
    context.fireExceptionCaught(failure);
  }

  @Override
  public void handlerAdded(ChannelHandlerContext context) {
    Endpoint opened =
        new Endpoint(
            network,
            codec,
            context.alloc(),
            context::fireChannelRead,
            packets -> context.writeAndFlush(packets));
    endpoint = opened;
    idleTimer.start(context.executor(), opened::rest);
    network.traffic.checkedConnections.increment();
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object read) {
    ByteBuf input = (ByteBuf) read;
    try {
      if (!failed) {
        Objects.requireNonNull(endpoint).unpack(input);
      }
    } catch (CorruptDataException damage) {
      failed = true;
      fail(context, network, damage);
    } catch (RuntimeException | Error failure) {
      // Such as a lack of memory. The place in the input is lost, so nothing more can be read.
      failed = true;
      throw failure;
    } finally {
      input.release();
    }
  }

  /** Netty fails the promise with any exception from here, and Flink then ends the connection. */
  @Override
  public void write(ChannelHandlerContext context, Object written, ChannelPromise promise)
      throws IOException {
    if (head == null && FlinkMessages.isHead(written)) {
      head = (ByteBuf) written;
      // Flink watches only the promise of the body.
      promise.trySuccess();
      return;
    }
    ByteBuf start = head == null ? Unpooled.EMPTY_BUFFER : head;
    head = null;
    ByteBuf packets;
    try {
      Endpoint open = Objects.requireNonNull(endpoint);
      ByteBuffer body =
          written instanceof FileRegion
              ? read((FileRegion) written)
              : ((ByteBuf) written).nioBuffer();
      if (start.isReadable() && FlinkMessages.isRawData(written)) {
        idleTimer.touch();
        packets = open.packData(start.nioBuffer(), body);
      } else {
        packets = open.packAsItIs(start.nioBuffer(), body);
      }
    } finally {
      start.release();
      ReferenceCountUtil.release(written);
    }
    context.write(packets, promise);
  }

  /** Stock Flink has the kernel send the files of its hash shuffle, but they need a checksum. */
  private static ByteBuffer read(FileRegion region) throws IOException {
    ByteBuf bytes = Unpooled.buffer(Math.toIntExact(region.count()));
    WritableByteChannel target = Channels.newChannel(new ByteBufOutputStream(bytes));
    while (bytes.writerIndex() < region.count()) {
      // This throws if the file is shorter than the region.
      region.transferTo(target, bytes.writerIndex());
    }
    return bytes.nioBuffer();
  }

  @Override
  public void handlerRemoved(ChannelHandlerContext context) {
    network.traffic.checkedConnections.decrement();
    idleTimer.stop();
    Objects.requireNonNull(endpoint).close();
    ReferenceCountUtil.release(head);
    head = null;
  }
}
