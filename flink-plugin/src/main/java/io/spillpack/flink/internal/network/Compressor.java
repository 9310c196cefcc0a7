package io.spillpack.flink.internal.network;

import io.spillpack.flink.internal.network.Codec.Level;
import io.spillpack.flink.internal.network.Packet.Kind;
import io.spillpack.frame.FrameEncoder;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Chooses a method for each buffer of one connection, and makes the payload of its packet. */
final class Compressor {
  /** A frame's packet gives the length of its head in one byte. */
  static final int MAX_HEAD = 0xFF;

  /** Below this, a stream is both smaller and cheaper than columns, even on the rows of SQL. */
  private static final int LARGE = 4096;

  /** Only the channels that send large buffers are remembered, and they are the few busy ones. */
  private static final int REMEMBERED_CHANNELS = 256;

  private static final Logger LOG = LoggerFactory.getLogger(Compressor.class);
  private static final AtomicBoolean FAILURE_LOGGED = new AtomicBoolean();

  private final Network network;
  private final Codec codec;
  private final OutgoingStream stream;
  private final Effort effort;
  private final FrameEncoder lz4;
  private final FrameEncoder zstd;

  /** The one that was used last comes last. */
  private final Map<Long, ChannelRecord> channels = new LinkedHashMap<>(16, 0.75f, true);

  Compressor(Network network, Codec codec, OutgoingStream stream) {
    this.network = network;
    this.codec = codec;
    this.stream = stream;
    this.effort = new Effort(codec.strongest, network.load);
    this.lz4 = codec.newEncoder("lz4", network.traffic.frames);
    this.zstd = codec.newEncoder("zstd", network.traffic.frames);
  }

  /** Returns the most that any method makes of a head and a body of this length. */
  static int roomFor(int bodyLength) {
    // zstd adds at most a 256th and 64 bytes, which is more than the header of a frame.
    int length = 1 + MAX_HEAD + bodyLength;
    return length + length / 256 + 64;
  }

  /**
   * Puts a payload into the target, and leaves the head and the body as they are.
   *
   * @return {@link Kind#STORED} if the caller is to store them instead
   */
  Kind compress(long channel, ByteBuffer head, ByteBuffer body, ByteBuffer target) {
    Level level = effort.next();
    int length = head.remaining() + body.remaining();
    if (level != codec.strongest) {
      network.traffic.steppedDownBytes.add(length);
    }
    if (level == Level.NONE) {
      return Kind.STORED;
    }
    ChannelRecord record = body.remaining() < LARGE ? null : recordOf(channel);
    if (record != null && record.skipsNext()) {
      return Kind.STORED;
    }
    long start = network.load.startWork();
    try {
      Kind kind =
          level == Level.LZ4
              ? frame(lz4, head, body.duplicate(), target)
              : strongest(record, head.duplicate(), body.duplicate(), target);
      // What lz4 cannot shrink, the entropy coder of zstd still may.
      if (record != null && level == codec.strongest) {
        record.count(kind, (double) target.position() / length);
      }
      return kind == Kind.FRAME && target.position() >= length ? Kind.STORED : kind;
    } catch (IOException | RuntimeException failure) {
      countFailure(failure);
      return Kind.STORED;
    } finally {
      network.traffic.encodeNanos.add(network.load.endWork(start));
    }
  }

  private Kind strongest(
      @Nullable ChannelRecord record, ByteBuffer head, ByteBuffer body, ByteBuffer target)
      throws IOException {
    stream.request();
    boolean canStream = stream.isOpen() && head.isDirect() && body.isDirect();
    if (record != null && codec.triesRows && (!canStream || record.framesNext())) {
      return frame(record.encoder, head, body, target);
    }
    if (!canStream) {
      return frame(zstd, head, body, target);
    }
    stream.write(head, body, target);
    network.traffic.streamedBuffers.increment();
    return Kind.STREAM;
  }

  private static Kind frame(
      FrameEncoder encoder, ByteBuffer head, ByteBuffer body, ByteBuffer target)
      throws IOException {
    target.put((byte) head.remaining()).put(head.duplicate());
    if (encoder.encode(body, 0, target) < 0) {
      throw new IllegalStateException("a frame is longer than its bound");
    }
    return Kind.FRAME;
  }

  private ChannelRecord recordOf(long channel) {
    ChannelRecord record = channels.get(channel);
    if (record == null) {
      if (channels.size() == REMEMBERED_CHANNELS) {
        channels.remove(channels.keySet().iterator().next());
      }
      record = new ChannelRecord(codec.newEncoder("auto", network.traffic.frames));
      channels.put(channel, record);
    }
    return record;
  }

  private void countFailure(Exception failure) {
    network.traffic.fallbacks.increment();
    if (FAILURE_LOGGED.compareAndSet(false, true)) {
      LOG.warn(
          "A codec failed on a network buffer, which was sent uncompressed. No data is lost."
              + " Further failures are only counted.",
          failure);
    }
  }

  void peerIsBusy() {
    effort.peerIsBusy();
  }

  /** Drops what was learned, since the next data will be another job's. */
  void forget() {
    channels.clear();
    effort.reset();
  }
}
