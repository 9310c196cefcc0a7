package io.spillpack.flink.internal.network;

import java.nio.ByteBuffer;
import org.apache.flink.runtime.io.network.buffer.Buffer;
import org.apache.flink.shaded.netty4.io.netty.buffer.ByteBuf;
import org.apache.flink.shaded.netty4.io.netty.channel.FileRegion;

/**
 * The little that Spillpack knows of Flink's protocol. A message starts with its length, a magic
 * number and its type. One that carries a buffer is written as two objects, a head and a body, and
 * the head goes on with the id of the receiving channel.
 */
final class FlinkMessages {
  static final int MAGIC = 0xBADC0FFE;

  /** The length and the magic number. */
  static final int PREFIX_LENGTH = 8;

  static final byte CANCEL_PARTITION_REQUEST = 4;

  private static final byte BUFFER_RESPONSE = 0;
  private static final int CHANNEL_OFFSET = PREFIX_LENGTH + 1;
  private static final int CHANNEL_END = CHANNEL_OFFSET + 16;

  private FlinkMessages() {}

  /** Returns whether this is the head of a message whose body is written next. */
  static boolean isHead(Object written) {
    if (!(written instanceof ByteBuf)) {
      return false;
    }
    ByteBuf bytes = (ByteBuf) written;
    return bytes.readableBytes() >= CHANNEL_END
        && bytes.getByte(bytes.readerIndex() + PREFIX_LENGTH) == BUFFER_RESPONSE;
  }

  /** Returns a number that tells the channels of one connection apart. */
  static long channelOf(ByteBuffer head) {
    return head.getLong(head.position() + CHANNEL_OFFSET)
        ^ head.getLong(head.position() + CHANNEL_OFFSET + Long.BYTES);
  }

  /** Returns false for events, such as barriers, and for what a batch shuffle has compressed. */
  static boolean isRawData(Object body) {
    return body instanceof ByteBuf
        && body instanceof Buffer
        && ((Buffer) body).isBuffer()
        && !((Buffer) body).isCompressed();
  }

  static long lengthOf(Object written) {
    return written instanceof FileRegion
        ? ((FileRegion) written).count()
        : ((ByteBuf) written).readableBytes();
  }
}
