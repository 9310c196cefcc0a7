package io.spillpack.flink.internal.network;

import io.spillpack.CorruptDataException;
import io.spillpack.flink.internal.network.Packet.Kind;
import org.apache.flink.shaded.netty4.io.netty.buffer.ByteBuf;
import org.apache.flink.shaded.netty4.io.netty.buffer.ByteBufAllocator;
import org.apache.flink.shaded.netty4.io.netty.buffer.ByteBufUtil;
import org.apache.flink.shaded.netty4.io.netty.buffer.Unpooled;
import org.apache.flink.shaded.netty4.io.netty.util.ReferenceCountUtil;
import org.jspecify.annotations.Nullable;

/** Cuts the bytes of one direction into packets. It holds memory only for one that is not whole. */
final class PacketReader implements AutoCloseable {
  /** Takes each packet, whose payload is direct and valid only during the call. */
  interface Receiver {
    /** Must call {@link PacketReader#verify} before it acts on the packet. */
    void receive(Kind kind, ByteBuf payload) throws CorruptDataException;
  }

  private final ByteBufAllocator allocator;
  private final Receiver receiver;
  private final Packet.Checks checks = new Packet.Checks();
  private final ByteBuf header = Unpooled.buffer(Packet.HEADER_LENGTH, Packet.HEADER_LENGTH);

  /** Where the current packet starts, counted from the first. */
  private long offset;

  // Of the current packet, once its header is whole.
  private Kind kind = Kind.STORED;
  private int length;
  private int checksum;
  private @Nullable ByteBuf partial;

  PacketReader(ByteBufAllocator allocator, Receiver receiver) {
    this.allocator = allocator;
    this.receiver = receiver;
  }

  /** Takes all of the input. After an exception, this reader can only be closed. */
  void read(ByteBuf input) throws CorruptDataException {
    try {
      while (input.isReadable()) {
        if (header.isWritable()) {
          readHeader(input);
        } else {
          readPayload(input);
        }
      }
    } catch (CorruptDataException damage) {
      throw new CorruptDataException(offset, damage.check(), damage.getCause());
    }
  }

  /** Checks the current packet, given its payload and whatever that decodes to. */
  void verify(ByteBuf... parts) throws CorruptDataException {
    for (ByteBuf part : parts) {
      checks.add(part.nioBuffer());
    }
    if (checks.checksum() != checksum) {
      throw new CorruptDataException(
          0,
          String.format(
              "checksum mismatch in a %s packet: expected 0x%08x, found 0x%08x",
              kind, checksum, checks.checksum()));
    }
  }

  private void readHeader(ByteBuf input) throws CorruptDataException {
    fill(header, input);
    if (header.isWritable()) {
      return;
    }
    int id = header.readUnsignedByte();
    length = header.readUnsignedShort();
    if (header.readShort() != checks.ofHeader(id, length) || length == 0) {
      throw new CorruptDataException(
          0, "damaged packet header " + ByteBufUtil.hexDump(header.array()));
    }
    kind = Kind.of(id);
    checksum = header.readInt();
  }

  private void readPayload(ByteBuf input) throws CorruptDataException {
    ByteBuf payload;
    if (partial == null && input.isReadable(length) && isOneDirectBuffer(input)) {
      payload = input.readRetainedSlice(length);
    } else {
      payload = partial == null ? allocator.directBuffer(length, length) : partial;
      fill(payload, input);
      partial = payload.isWritable() ? payload : null;
      if (partial != null) {
        return;
      }
    }
    try {
      receiver.receive(kind, payload);
    } finally {
      payload.release();
    }
    offset += Packet.HEADER_LENGTH + length;
    header.clear();
  }

  private static boolean isOneDirectBuffer(ByteBuf bytes) {
    return bytes.isDirect() && bytes.nioBufferCount() == 1;
  }

  private static void fill(ByteBuf target, ByteBuf source) {
    target.writeBytes(source, Math.min(target.writableBytes(), source.readableBytes()));
  }

  @Override
  public void close() {
    ReferenceCountUtil.release(partial);
    partial = null;
  }
}
