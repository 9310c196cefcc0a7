package io.spillpack.flink.internal.network;

import io.spillpack.CorruptDataException;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import org.apache.flink.shaded.netty4.io.netty.buffer.ByteBuf;
import org.apache.flink.shaded.netty4.io.netty.buffer.ByteBufUtil;
import org.apache.flink.shaded.netty4.io.netty.buffer.Unpooled;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelDuplexHandler;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelHandlerContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The start of a connection, after which this handler leaves the pipeline.
 *
 * <p>The client greets, and goes on in Flink's protocol, since a stock server will never answer. A
 * server with Spillpack answers with a <i>mark</i>, and sends packets from then on. The client then
 * sends a mark and packets too. Each mark has the checksum of all that the client sent before it,
 * so even those bytes are checked before Flink gets them.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Flink notices a connection that has failed.
abstract class Handshake extends ChannelDuplexHandler {
  static final int MARK_LENGTH = 13;

  /** "SPKN", where a message of Flink's has its magic number. */
  private static final int MARK_MAGIC = 0x53504B4E;

  private static final Logger LOG = LoggerFactory.getLogger(Handshake.class);

  final Network network;

  /** Of the client's bytes in Flink's protocol. */
  final CRC32C plainChecksum = new CRC32C();

  /** The start of a message, until there is enough of it to tell what it is. */
  final ByteBuffer held = ByteBuffer.allocate(Greeting.LENGTH);

  private boolean failed;

  Handshake(Network network) {
    this.network = network;
  }

  /** Takes bytes from the input, and returns true once the handshake is over. */
  abstract boolean advance(ChannelHandlerContext context, ByteBuf input)
      throws CorruptDataException;

  @Override
  public final void channelRead(ChannelHandlerContext context, Object read) {
    ByteBuf input = (ByteBuf) read;
    try {
      if (!failed && advance(context, input)) {
        context.pipeline().remove(this);
        if (input.isReadable()) {
          context.fireChannelRead(input.retain());
        }
      }
    } catch (CorruptDataException damage) {
      fail(context, damage);
    } finally {
      input.release();
    }
  }

  final void fail(ChannelHandlerContext context, CorruptDataException damage) {
    failed = true;
    PacketHandler.fail(context, network, damage);
    // This early, Flink's client may not be ready to close the connection itself.
    context.close();
  }

  /** Moves bytes to {@link #held} until it has {@code length}, and returns whether it has. */
  final boolean hold(ByteBuf input, int length) {
    while (held.position() < length && input.isReadable()) {
      held.put(input.readByte());
    }
    return held.position() >= length;
  }

  final boolean holdsMessageOfFlinks() {
    return held.getInt(Integer.BYTES) == FlinkMessages.MAGIC;
  }

  /** Empties {@link #held}, and returns what it had. */
  final ByteBuf takeHeld() {
    ByteBuf bytes = Unpooled.copiedBuffer(held.flip());
    held.clear();
    return bytes;
  }

  final ByteBuf mark(CRC32C checksum) {
    return Unpooled.buffer(MARK_LENGTH)
        .writeInt(MARK_LENGTH)
        .writeInt(MARK_MAGIC)
        .writeByte(Greeting.VERSION)
        .writeInt((int) checksum.getValue());
  }

  /** Returns false until the whole mark is there. Its first wrong byte is damage. */
  final boolean readMark(ByteBuf input, CRC32C checksum) throws CorruptDataException {
    boolean isWhole = hold(input, MARK_LENGTH);
    ByteBuf expected = mark(checksum);
    ByteBuf found = Unpooled.wrappedBuffer(held.array(), 0, held.position());
    if (!found.equals(expected.slice(0, found.readableBytes()))) {
      throw new CorruptDataException(
          0,
          String.format(
              "handshake mismatch: expected %s, found %s",
              ByteBufUtil.hexDump(expected), ByteBufUtil.hexDump(found)));
    }
    return isWhole;
  }

  /** From here on, what Flink writes leaves in packets. Returns the place of the new handler. */
  final ChannelHandlerContext startPackets(ChannelHandlerContext context, Codec codec) {
    PacketHandler packets = new PacketHandler(network, codec);
    context.pipeline().addAfter(context.name(), null, packets);
    return context.pipeline().context(packets);
  }

  /** Hands Flink what was held back from it. */
  final void stayStock(ChannelHandlerContext context) {
    LOG.info(
        "The connection with {} stays uncompressed and unchecked: that TaskManager does not have"
            + " Spillpack's network codec on",
        context.channel().remoteAddress());
    network.traffic.stockConnections.increment();
    context
        .channel()
        .closeFuture()
        .addListener(closed -> network.traffic.stockConnections.decrement());
    context.fireChannelRead(takeHeld());
  }
}
