package io.spillpack.flink.internal.network;

import io.spillpack.CorruptDataException;
import io.spillpack.flink.internal.network.Packet.Kind;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.flink.shaded.netty4.io.netty.buffer.ByteBuf;
import org.apache.flink.shaded.netty4.io.netty.buffer.ByteBufAllocator;
import org.apache.flink.shaded.netty4.io.netty.buffer.Unpooled;

/** One end of a connection that speaks in packets. It knows nothing of pipelines or sockets. */
final class Endpoint implements AutoCloseable {
  private final Network network;
  private final ByteBufAllocator allocator;
  private final Consumer<ByteBuf> toFlink;
  private final Consumer<ByteBuf> toPeer;
  private final PacketWriter writer = new PacketWriter();
  private final RecentMessages sent = new RecentMessages();
  private final RecentMessages received = new RecentMessages();
  private final PacketReader reader;
  private final OutgoingStream stream;
  private final Compressor compressor;
  private final Decompressor decompressor;

  private long nextComplaint;

  /**
   * Both consumers take over the buffers that they are given.
   *
   * @param toFlink gets the bytes that Flink wrote at the other end
   * @param toPeer must send the packets that this end makes of its own accord, before any later one
   */
  Endpoint(
      Network network,
      Codec codec,
      ByteBufAllocator allocator,
      Consumer<ByteBuf> toFlink,
      Consumer<ByteBuf> toPeer) {
    this.network = network;
    this.allocator = allocator;
    this.toFlink = toFlink;
    this.toPeer = toPeer;
    this.reader = new PacketReader(allocator, this::receive);
    this.stream = new OutgoingStream(network);
    this.compressor = new Compressor(network, codec, stream);
    this.decompressor = new Decompressor(network.budget);
    this.nextComplaint = network.load.now();
  }

  /** Returns the packets for a message whose body is a buffer of records. It only reads both. */
  ByteBuf packData(ByteBuffer head, ByteBuffer body) {
    network.traffic.buffers.increment();
    if (!body.hasRemaining() || head.remaining() > Compressor.MAX_HEAD) {
      return packAsItIs(head, body);
    }
    long channel = FlinkMessages.channelOf(head);
    int parts = partsOf(body.remaining());
    int partLength = (body.remaining() + parts - 1) / parts;
    int room = Packet.HEADER_LENGTH + PacketWriter.SIGNAL_LENGTH + Compressor.roomFor(partLength);
    ByteBuf packets = allocator.directBuffer(parts * room);
    try {
      for (int start = body.position(); start < body.limit(); start += partLength) {
        ByteBuffer part = body.duplicate().position(start);
        packPart(channel, head, part.limit(Math.min(body.limit(), start + partLength)), packets);
        head = head.duplicate().position(head.limit());
      }
      // What waits for a full socket should take the memory that Netty's watermarks count.
      return packets.readableBytes() > packets.capacity() / 2 ? packets.retain() : packets.copy();
    } finally {
      packets.release();
    }
  }

  private void packPart(long channel, ByteBuffer head, ByteBuffer part, ByteBuf packets) {
    ByteBuffer payload = writer.begin(packets);
    Kind kind = compressor.compress(channel, head, part, payload);
    if (kind == Kind.STORED) {
      store(packets, payload.clear().put(head.duplicate()).put(part));
    } else {
      writer.end(packets, kind, payload, head, part);
    }
    stream.appendSignals(writer, packets);
  }

  /** Returns the packets for any other bytes, which are checked but not compressed. */
  ByteBuf packAsItIs(ByteBuffer head, ByteBuffer body) {
    int length = head.remaining() + body.remaining();
    ByteBuf packets = allocator.directBuffer(length + partsOf(length) * Packet.HEADER_LENGTH);
    while (head.hasRemaining() || body.hasRemaining()) {
      ByteBuffer payload = writer.begin(packets);
      move(head, payload);
      move(body, payload);
      store(packets, payload);
    }
    return packets;
  }

  /** Completes a packet whose payload is Flink's own bytes. */
  private void store(ByteBuf packets, ByteBuffer payload) {
    int slot = sent.remember(payload.duplicate().flip());
    if (slot == RecentMessages.NOT_RECENT) {
      writer.end(packets, Kind.STORED, payload);
    } else {
      ByteBuffer message = Objects.requireNonNull(sent.recall(slot));
      writer.end(packets, Kind.REPEAT, payload.clear().put((byte) slot), message);
    }
  }

  private static int partsOf(int length) {
    return (length - 1) / Packet.MAX_PART + 1;
  }

  private static void move(ByteBuffer source, ByteBuffer target) {
    int limit = source.limit();
    target.put(source.limit(source.position() + Math.min(source.remaining(), target.remaining())));
    source.limit(limit);
  }

  /** Takes any number of the peer's bytes. Flink gets none of a packet before it is checked. */
  void unpack(ByteBuf input) throws CorruptDataException {
    reader.read(input);
  }

  private void receive(Kind kind, ByteBuf payload) throws CorruptDataException {
    switch (kind) {
      case STORED:
        reader.verify(payload);
        received.remember(payload.nioBuffer());
        toFlink.accept(payload.retain());
        break;
      case REPEAT:
        repeat(payload);
        break;
      case FRAME:
      case STREAM:
        decode(kind, payload);
        break;
      default:
        reader.verify(payload);
        obey(kind, payload.getUnsignedByte(0));
    }
  }

  private void obey(Kind signal, int value) throws CorruptDataException {
    switch (signal) {
      case STREAM_REQUEST:
        signal(Kind.STREAM_GRANT, decompressor.openStream(value));
        break;
      case STREAM_GRANT:
        stream.granted(value);
        break;
      case STREAM_END:
        decompressor.close();
        break;
      case BUSY:
        compressor.peerIsBusy();
        break;
      default:
        throw new IllegalArgumentException(signal + " is no signal");
    }
  }

  private void repeat(ByteBuf payload) throws CorruptDataException {
    ByteBuffer recent = received.recall(payload.getUnsignedByte(0));
    if (recent == null) {
      throw new CorruptDataException(0, "a REPEAT packet has no message to repeat");
    }
    ByteBuf message = Unpooled.copiedBuffer(recent);
    reader.verify(payload, message);
    toFlink.accept(message);
  }

  private void decode(Kind kind, ByteBuf payload) throws CorruptDataException {
    ByteBuf decoded = allocator.directBuffer(Packet.MAX_LENGTH);
    try {
      long start = network.load.startWork();
      ByteBuffer target = decoded.nioBuffer(0, Packet.MAX_LENGTH).slice();
      decompressor.decompress(kind, payload.nioBuffer(), target);
      reader.verify(payload, decoded.writerIndex(target.position()));
      network.traffic.decodeNanos.add(network.load.endWork(start));
      toFlink.accept(decoded.retain());
    } finally {
      decoded.release();
    }
    // A sender cannot see this by itself: to it, a slow reader looks like a slow link.
    long now = network.load.now();
    if (now - nextComplaint >= 0) {
      nextComplaint = now + Load.PERIOD;
      if (network.load.isHigh()) {
        signal(Kind.BUSY, 0);
      }
    }
  }

  private void signal(Kind kind, int value) {
    ByteBuf packet = allocator.directBuffer(PacketWriter.SIGNAL_LENGTH);
    writer.signal(packet, kind, value);
    toPeer.accept(packet);
  }

  /** Frees the memory that sending takes, at both ends, until there is data again. */
  void rest() {
    compressor.forget();
    if (stream.isOpen()) {
      stream.close();
      signal(Kind.STREAM_END, 0);
    }
  }

  @Override
  public void close() {
    reader.close();
    stream.close();
    decompressor.close();
  }
}
