package io.spillpack.flink.internal.network;

import io.spillpack.CorruptDataException;
import io.spillpack.codec.internal.jni.ZstdStream;
import io.spillpack.flink.internal.network.Packet.Kind;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Objects;
import org.apache.flink.shaded.netty4.io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;

/**
 * The zstd stream that a connection may have. It takes native memory at both ends, so it is asked
 * for when it is first wanted, and opens when the peer has granted it. Nothing waits for that.
 */
final class OutgoingStream implements AutoCloseable {
  /** After a refusal, here or at the peer. */
  static final Duration RETRY = Duration.ofSeconds(10);

  private enum State {
    CLOSED,
    TO_BE_REQUESTED,
    REQUESTED,
    OPEN,
    TO_BE_ENDED
  }

  private final Network network;
  private final StreamBudget.Share share;
  private State state = State.CLOSED;
  private long nextRequest;
  private ZstdStream.@Nullable Writer writer;

  OutgoingStream(Network network) {
    this.network = network;
    this.share = network.budget.newWritersShare();
    this.nextRequest = network.load.now();
  }

  boolean isOpen() {
    return state == State.OPEN;
  }

  /** Begins to open the stream, if it is closed and there is memory for it. */
  void request() {
    if (state == State.CLOSED && network.load.now() - nextRequest >= 0) {
      nextRequest = network.load.now() + RETRY.toNanos();
      if (share.take(StreamBudget.WIDE) != StreamBudget.NONE) {
        state = State.TO_BE_REQUESTED;
      }
    }
  }

  /** Tells the peer what it has to know before the next packet of data. */
  void appendSignals(PacketWriter packetWriter, ByteBuf packets) {
    if (state == State.TO_BE_REQUESTED) {
      packetWriter.signal(packets, Kind.STREAM_REQUEST, share.windowLog());
      state = State.REQUESTED;
    } else if (state == State.TO_BE_ENDED) {
      packetWriter.signal(packets, Kind.STREAM_END, 0);
      state = State.CLOSED;
    }
  }

  void granted(int windowLog) throws CorruptDataException {
    if (state != State.REQUESTED
        || (windowLog != StreamBudget.NONE
            && (windowLog < StreamBudget.NARROW || windowLog > share.windowLog()))) {
      throw new CorruptDataException(0, "a stream with window " + windowLog + " was not requested");
    }
    if (windowLog == StreamBudget.NONE) {
      close();
    } else {
      share.shrinkTo(windowLog);
      writer = ZstdStream.newWriter(windowLog);
      state = State.OPEN;
    }
  }

  /** After an exception, the peer has not seen all that the stream has, so the stream ends. */
  void write(ByteBuffer head, ByteBuffer body, ByteBuffer target) {
    try {
      Objects.requireNonNull(writer).write(head, body, target);
    } catch (RuntimeException failure) {
      close();
      state = State.TO_BE_ENDED;
      throw failure;
    }
  }

  /** Frees this end's memory. The stream may be requested again. */
  @Override
  public void close() {
    if (writer != null) {
      writer.close();
      writer = null;
    }
    share.shrinkTo(StreamBudget.NONE);
    state = State.CLOSED;
  }
}
