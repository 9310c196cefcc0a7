package io.spillpack.flink.internal.network;

import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelHandler;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelHandlerContext;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelOutboundHandlerAdapter;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelPromise;

/** What the connections of one TaskManager share, and the handlers for each. Thread-safe. */
final class Network {
  final Codec codec;
  final Greeting greeting;
  final StreamBudget budget;
  final Load load;
  final Traffic traffic = new Traffic();

  Network(Codec codec, Greeting greeting, StreamBudget budget, Load load) {
    this.codec = codec;
    this.greeting = greeting;
    this.budget = budget;
    this.load = load;
  }

  /** The server is the end that has the partitions, and sends their buffers. */
  List<ChannelHandler> serverHandlers() {
    return counted(new ServerHandshake(this));
  }

  List<ChannelHandler> clientHandlers() {
    return counted(new ClientHandshake(this));
  }

  List<ChannelHandler> dryRunHandlers() {
    return counted(new DryRunHandler(this));
  }

  private List<ChannelHandler> counted(ChannelHandler handler) {
    return List.of(new ByteCounter(traffic.sentBytes), handler, new ByteCounter(traffic.rawBytes));
  }

  private static final class ByteCounter extends ChannelOutboundHandlerAdapter {
    private final LongAdder bytes;

    ByteCounter(LongAdder bytes) {
      this.bytes = bytes;
    }

    @Override
    public void write(ChannelHandlerContext context, Object written, ChannelPromise promise)
        throws Exception {
      bytes.add(FlinkMessages.lengthOf(written));
      super.write(context, written, promise);
    }
  }
}
