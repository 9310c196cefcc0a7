package io.spillpack.flink.internal.network;

import io.spillpack.CorruptDataException;
import io.spillpack.Statistics;
import io.spillpack.codec.internal.jni.ZstdStream;
import io.spillpack.flink.internal.network.Packet.Kind;
import io.spillpack.frame.FrameDecoder;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Restores the payloads that a peer's {@link Compressor} made. */
final class Decompressor implements AutoCloseable {
  private final FrameDecoder frames = new FrameDecoder(Statistics.disabled());
  private final StreamBudget.Share share;
  private ZstdStream.@Nullable Reader stream;

  Decompressor(StreamBudget budget) {
    this.share = budget.newReadersShare();
  }

  /** Returns the window that the peer may use, which is at most the one that it asked for. */
  int openStream(int windowLog) throws CorruptDataException {
    if (stream != null) {
      throw new CorruptDataException(0, "a second stream was requested");
    }
    if (share.take(windowLog) != StreamBudget.NONE) {
      stream = ZstdStream.newReader(share.windowLog());
    }
    return share.windowLog();
  }

  /** The payload has not been checked yet, so it may hold anything. */
  void decompress(Kind kind, ByteBuffer payload, ByteBuffer target) throws CorruptDataException {
    if (kind == Kind.FRAME) {
      decodeFrame(payload, target);
    } else if (stream != null) {
      stream.read(payload, target);
    } else {
      throw new CorruptDataException(0, "a packet of a stream that is not open");
    }
  }

  private void decodeFrame(ByteBuffer payload, ByteBuffer target) throws CorruptDataException {
    int headLength = Byte.toUnsignedInt(payload.get());
    if (headLength >= payload.remaining()) {
      throw new CorruptDataException(
          0, "a head of " + headLength + " bytes leaves no frame in " + payload.remaining());
    }
    int frameStart = payload.position() + headLength;
    target.put(payload.duplicate().limit(frameStart));
    frames.decode(payload.position(frameStart), 0, target);
    if (payload.hasRemaining()) {
      throw new CorruptDataException(0, payload.remaining() + " bytes follow a packet's frame");
    }
  }

  /** Ends the stream, if there is one. Another may be opened. */
  @Override
  public void close() {
    if (stream != null) {
      stream.close();
      stream = null;
    }
    share.shrinkTo(StreamBudget.NONE);
  }
}
