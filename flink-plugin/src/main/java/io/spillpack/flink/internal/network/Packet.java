package io.spillpack.flink.internal.network;

import io.spillpack.CorruptDataException;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/**
 * The layout of a packet: its kind, the length of its payload, a check of those two, a checksum,
 * and the payload. docs/format.md has the bytes.
 *
 * <p>The header has a check of its own because a damaged length would otherwise make the reader
 * wait for bytes that the peer, which waits for credit, never sends.
 */
final class Packet {
  static final int HEADER_LENGTH = 9;

  /** What the length field can say, and so the most that a reader ever allocates at once. */
  static final int MAX_LENGTH = 0xFFFF;

  /** A longer body is cut, which leaves room for a head and for a codec that makes it grow. */
  static final int MAX_PART = 60 * 1024;

  /** The ids must never change. */
  enum Kind {
    /** Flink's bytes as they are. */
    STORED(1),
    /** The length of a head in one byte, the head, and a frame that holds the body. */
    FRAME(2),
    /** The next part of the zstd stream. */
    STREAM(3),
    /** Asks for the memory to read a stream. The one byte is the logarithm of its window. */
    STREAM_REQUEST(4),
    /** Answers with that window, a smaller one, or 0 for none. */
    STREAM_GRANT(5),
    /** Ends the stream, so that its memory is free again. */
    STREAM_END(6),
    /** Says that decoding is slowing the reader down. */
    BUSY(7),
    /** The slot of a short message that was stored before, in one byte. */
    REPEAT(8);

    private static final Kind[] ALL = values();

    final int id;

    Kind(int id) {
      this.id = id;
    }

    static Kind of(int id) throws CorruptDataException {
      for (Kind kind : ALL) {
        if (kind.id == id) {
          return kind;
        }
      }
      throw new CorruptDataException(0, "unknown kind of packet " + id);
    }
  }

  private Packet() {}

  /** The checks for the packets of one direction. They cover each packet's number, too. */
  static final class Checks {
    private final CRC32C crc = new CRC32C();
    private final ByteBuffer start = ByteBuffer.allocate(Long.BYTES + 3);
    private long number;

    /** Begins the next packet, and returns the check of its header. */
    short ofHeader(int kind, int length) {
      start.clear().putLong(number++).put((byte) kind).putShort((short) length);
      crc.reset();
      crc.update(start.array());
      return (short) crc.getValue();
    }

    /** Adds the payload, and then whatever it decodes to. The buffer does not move. */
    void add(ByteBuffer bytes) {
      int position = bytes.position();
      crc.update(bytes);
      bytes.position(position);
    }

    int checksum() {
      return (int) crc.getValue();
    }
  }
}
