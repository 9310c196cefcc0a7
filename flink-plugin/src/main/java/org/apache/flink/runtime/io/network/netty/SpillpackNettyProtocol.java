package org.apache.flink.runtime.io.network.netty;

import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.flink.shaded.netty4.io.netty.channel.ChannelHandler;
import org.jspecify.annotations.NullMarked;

/**
 * Puts Spillpack's handlers between the socket, or TLS, and Flink's own. Not for users. It is in
 * Flink's package only because the constructor of its superclass is package-private.
 */
@NullMarked
public final class SpillpackNettyProtocol extends NettyProtocol {
  private final NettyProtocol stock;
  private final Supplier<List<ChannelHandler>> serverHandlers;
  private final Supplier<List<ChannelHandler>> clientHandlers;

  /** Each supplier gives the handlers for one new connection, the nearest to the socket first. */
  public SpillpackNettyProtocol(
      NettyProtocol stock,
      Supplier<List<ChannelHandler>> serverHandlers,
      Supplier<List<ChannelHandler>> clientHandlers) {
    // Only the two methods that are overridden here read these.
    super(null, null);
    this.stock = stock;
    this.serverHandlers = serverHandlers;
    this.clientHandlers = clientHandlers;
  }

  /** Returns a protocol that serves no partition, for a check that this class can be linked. */
  public static NettyProtocol unconnected() {
    return new SpillpackNettyProtocol(new NettyProtocol(null, null), List::of, List::of);
  }

  @Override
  public ChannelHandler[] getServerChannelHandlers() {
    return join(serverHandlers.get(), stock.getServerChannelHandlers());
  }

  @Override
  public ChannelHandler[] getClientChannelHandlers() {
    return join(clientHandlers.get(), stock.getClientChannelHandlers());
  }

  private static ChannelHandler[] join(List<ChannelHandler> ours, ChannelHandler[] flinks) {
    return Stream.concat(ours.stream(), Stream.of(flinks)).toArray(ChannelHandler[]::new);
  }
}
