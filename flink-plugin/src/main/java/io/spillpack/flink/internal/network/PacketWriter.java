package io.spillpack.flink.internal.network;

import io.spillpack.flink.internal.network.Packet.Kind;
import java.nio.ByteBuffer;
import org.apache.flink.shaded.netty4.io.netty.buffer.ByteBuf;

/** Appends the packets of one direction to buffers, which must be sent in the same order. */
final class PacketWriter {
  static final int SIGNAL_LENGTH = Packet.HEADER_LENGTH + 1;

  private final Packet.Checks checks = new Packet.Checks();

  /** Returns the room for the payload of the next packet. */
  ByteBuffer begin(ByteBuf packets) {
    int room = Math.min(packets.writableBytes() - Packet.HEADER_LENGTH, Packet.MAX_LENGTH);
    return packets.nioBuffer(packets.writerIndex() + Packet.HEADER_LENGTH, room).slice();
  }

  /**
   * Completes the packet whose payload has been put into what {@link #begin} returned.
   *
   * @param decoded what a compressed payload stands for
   */
  void end(ByteBuf packets, Kind kind, ByteBuffer payload, ByteBuffer... decoded) {
    int length = payload.flip().remaining();
    short headerCheck = checks.ofHeader(kind.id, length);
    checks.add(payload);
    for (ByteBuffer part : decoded) {
      checks.add(part);
    }
    packets.writeByte(kind.id).writeShort(length).writeShort(headerCheck);
    packets.writeInt(checks.checksum()).writerIndex(packets.writerIndex() + length);
  }

  /** Appends a packet that is for the peer's endpoint, and not for Flink. */
  void signal(ByteBuf packets, Kind kind, int value) {
    end(packets, kind, begin(packets).put((byte) value));
  }
}
