package io.spillpack.flink.internal.network;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillpack.flink.internal.FlinkSettings;
import io.spillpack.internal.settings.Settings;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.runtime.io.network.buffer.Buffer;
import org.apache.flink.runtime.io.network.buffer.Buffer.DataType;
import org.apache.flink.runtime.io.network.buffer.NetworkBuffer;
import org.apache.flink.shaded.netty4.io.netty.buffer.ByteBuf;
import org.apache.flink.shaded.netty4.io.netty.buffer.ByteBufUtil;
import org.apache.flink.shaded.netty4.io.netty.buffer.Unpooled;
import org.apache.flink.shaded.netty4.io.netty.buffer.UnpooledByteBufAllocator;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelHandler;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelHandlerContext;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelInboundHandlerAdapter;
import org.apache.flink.shaded.netty4.io.netty.channel.embedded.EmbeddedChannel;
import org.apache.flink.shaded.netty4.io.netty.util.ReferenceCountUtil;

/**
 * A connection in memory, with Spillpack's handlers at its ends and the test in Flink's place. It
 * checks that each end gets the other's exact bytes at once, and that nothing leaks.
 */
@SuppressWarnings("FutureReturnValueIgnored") // The bytes that arrive are checked instead.
final class Connection implements AutoCloseable {
  /** That of a credit. */
  static final int REQUEST_LENGTH = 29;

  /** Held here, since a logger that nobody holds forgets its level. */
  private static final Logger LOG = Logger.getLogger(Connection.class.getPackageName());

  private final UnpooledByteBufAllocator allocator = new UnpooledByteBufAllocator(true, true);
  private final AtomicInteger unrecycled = new AtomicInteger();
  private int sequenceNumber;

  final End server;
  final End client;

  /** One TaskManager's side. */
  final class End {
    final EmbeddedChannel channel = new EmbeddedChannel();

    /** What Flink wrote here, what left for the socket, and what Flink got here. */
    final ByteBuf written = Unpooled.buffer();

    final ByteBuf sent = Unpooled.buffer();
    final ByteBuf received = Unpooled.buffer();
    final List<Throwable> failures = new ArrayList<>();

    /** The offset in {@link #sent} of a bit that is flipped on its way, or -1. */
    long bitToFlip = -1;

    /** The most bytes that this end gets in one read. */
    int readLength = Integer.MAX_VALUE;

    End(List<ChannelHandler> handlers) {
      channel.config().setAllocator(allocator);
      channel.freezeTime();
      handlers.forEach(channel.pipeline()::addLast);
      channel.pipeline().addLast(new InFlinksPlace());
      channel.pipeline().fireChannelActive();
    }

    void write(byte[] bytes) {
      written.writeBytes(bytes);
      channel.writeAndFlush(allocator.directBuffer(bytes.length).writeBytes(bytes));
    }

    void read(ByteBuf bytes) {
      while (bytes.isReadable() && channel.isOpen()) {
        int length = Math.min(readLength, bytes.readableBytes());
        channel.writeInbound(allocator.directBuffer(length).writeBytes(bytes, length));
      }
    }

    /** Takes what waits at the socket. */
    ByteBuf takeOutput() {
      ByteBuf output = Unpooled.buffer();
      for (ByteBuf next; (next = channel.readOutbound()) != null; next.release()) {
        output.writeBytes(next);
      }
      long index = bitToFlip / 8 - sent.writerIndex();
      sent.writeBytes(output.duplicate());
      if (bitToFlip >= 0 && index >= 0 && index < output.readableBytes()) {
        output.setByte((int) index, output.getByte((int) index) ^ (1 << (bitToFlip % 8)));
      }
      return output;
    }

    private final class InFlinksPlace extends ChannelInboundHandlerAdapter {
      @Override
      public void channelRead(ChannelHandlerContext context, Object bytes) {
        received.writeBytes((ByteBuf) bytes);
        ReferenceCountUtil.release(bytes);
      }

      @Override
      public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
        failures.add(failure);
      }
    }
  }

  Connection(List<ChannelHandler> serverHandlers, List<ChannelHandler> clientHandlers) {
    // Thousands of connections would flood the console.
    LOG.setLevel(Level.SEVERE);
    server = new End(serverHandlers);
    client = new End(clientHandlers);
  }

  /** Returns a connection whose client has asked for a partition. */
  static Connection between(Network server, Network client) {
    Connection connection = new Connection(server.serverHandlers(), client.clientHandlers());
    connection.request();
    connection.assertIntact();
    return connection;
  }

  static Network network(String codec) {
    return network(codec, Greeting.of(null), Long.MAX_VALUE, new Clocks());
  }

  static Network network(String codec, Greeting greeting, long budget, Clocks clocks) {
    Settings settings = FlinkSettings.parse(Map.of("spillpack.network.codec", codec));
    return new Network(
        Codec.of(settings).orElseThrow(), greeting, new StreamBudget(budget), new Load(clocks));
  }

  /** Sends a message of the client's, such as a credit. */
  void request() {
    ByteBuffer message = ByteBuffer.allocate(REQUEST_LENGTH);
    client.write(message.putInt(REQUEST_LENGTH).putInt(FlinkMessages.MAGIC).put((byte) 6).array());
    pump();
  }

  /** Sends a buffer of records, and returns the bytes that it took. */
  int send(byte[] records) {
    return send(1, records, DataType.DATA_BUFFER, false);
  }

  int send(long channel, byte[] body, DataType type, boolean isCompressed) {
    int before = server.sent.writerIndex();
    write(channel, body, type, isCompressed);
    pump();
    return server.sent.writerIndex() - before;
  }

  /** Writes a buffer as Flink does: a head, and a read-only slice of a network buffer. */
  void write(long channel, byte[] body, DataType type, boolean isCompressed) {
    MemorySegment segment = MemorySegmentFactory.allocateUnpooledOffHeapMemory(body.length + 3);
    segment.put(3, body);
    unrecycled.incrementAndGet();
    NetworkBuffer whole = new NetworkBuffer(segment, unused -> unrecycled.decrementAndGet(), type);
    whole.setAllocator(allocator);
    whole.setSize(segment.size());
    Buffer slice = whole.readOnlySlice(3, body.length);
    slice.setCompressed(isCompressed);
    writeHead(channel, body.length);
    server.written.writeBytes(body);
    server.channel.writeAndFlush(slice.asByteBuf());
  }

  void writeHead(long channel, int bodyLength) {
    ByteBuf head = allocator.directBuffer().writeInt(43 + bodyLength).writeInt(FlinkMessages.MAGIC);
    head.writeByte(0).writeLong(channel).writeLong(-1).writeLong(0);
    head.writeInt(sequenceNumber++).writeShort(0).writeInt(bodyLength);
    server.written.writeBytes(head.duplicate());
    server.channel.write(head);
  }

  /** Carries bytes both ways until there are no more. */
  void pump() {
    for (boolean moved = true; moved; ) {
      ByteBuf toServer = client.takeOutput();
      ByteBuf toClient = server.takeOutput();
      moved = toServer.isReadable() || toClient.isReadable();
      server.read(toServer);
      client.read(toClient);
    }
  }

  void letPass(Duration duration) {
    for (End end : List.of(server, client)) {
      end.channel.advanceTimeBy(duration.toNanos(), TimeUnit.NANOSECONDS);
      end.channel.runScheduledPendingTasks();
    }
    pump();
  }

  List<Throwable> failures() {
    return Stream.concat(server.failures.stream(), client.failures.stream()).toList();
  }

  void assertIntact() {
    assertThat(failures()).isEmpty();
    assertThat(ByteBufUtil.equals(client.received, server.written)).as("to the client").isTrue();
    assertThat(ByteBufUtil.equals(server.received, client.written)).as("to the server").isTrue();
  }

  @Override
  public void close() {
    server.channel.finishAndReleaseAll();
    client.channel.finishAndReleaseAll();
    assertThat(unrecycled).as("Flink's buffers that were not recycled").hasValue(0);
    assertThat(allocator.metric().usedDirectMemory()).as("leaked bytes").isZero();
  }
}
