package io.spillpack.flink.internal.network;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import org.apache.flink.shaded.netty4.io.netty.buffer.ByteBuf;
import org.apache.flink.shaded.netty4.io.netty.buffer.Unpooled;
import org.jspecify.annotations.Nullable;

/**
 * What a client says first. To Flink it is a request to cancel a channel that does not exist, which
 * a stock server ignores. The sixteen bytes of that channel's id tell a server with Spillpack what
 * the client can read.
 */
final class Greeting {
  static final int LENGTH = 25;

  /** The newest version of the protocol that this release speaks. */
  static final int VERSION = 1;

  private static final byte[] START =
      ByteBuffer.allocate(16)
          .putInt(LENGTH)
          .putInt(FlinkMessages.MAGIC)
          .put(FlinkMessages.CANCEL_PARTITION_REQUEST)
          .put("Spillpk".getBytes(US_ASCII))
          .array();

  private static final int NO_ZONE = 0;

  private final int version;
  private final int release;
  private final int zone;

  Greeting(int version, String release, @Nullable String zone) {
    this(version, hash(release), zone == null ? NO_ZONE : hash(zone) | 1);
  }

  private Greeting(int version, int release, int zone) {
    this.version = version;
    this.release = release;
    this.zone = zone;
  }

  /** Returns the greeting of this release. */
  static Greeting of(@Nullable String zone) {
    String release = Greeting.class.getPackage().getImplementationVersion();
    return new Greeting(VERSION, String.valueOf(release), zone);
  }

  /** Reads a message of {@link #LENGTH} bytes, and returns null if it is one of Flink's own. */
  static @Nullable Greeting parse(ByteBuffer message) {
    if (!message.duplicate().limit(START.length).equals(ByteBuffer.wrap(START))) {
      return null;
    }
    ByteBuffer fields = message.duplicate().position(START.length);
    return new Greeting(Byte.toUnsignedInt(fields.get()), fields.getInt(), fields.getInt());
  }

  ByteBuf toBytes() {
    return Unpooled.buffer(LENGTH)
        .writeBytes(START)
        .writeByte(version)
        .writeInt(release)
        .writeInt(zone);
  }

  boolean sharesReleaseWith(Greeting other) {
    return release == other.release;
  }

  boolean sharesZoneWith(Greeting other) {
    return zone != NO_ZONE && zone == other.zone;
  }

  private static int hash(String text) {
    CRC32C crc = new CRC32C();
    crc.update(text.getBytes(UTF_8));
    return (int) crc.getValue();
  }
}
