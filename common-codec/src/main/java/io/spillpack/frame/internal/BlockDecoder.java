package io.spillpack.frame.internal;

import io.spillpack.CorruptDataException;
import io.spillpack.Statistics;
import io.spillpack.TargetTooSmallException;
import io.spillpack.codec.BlockCodec;
import io.spillpack.codec.internal.history.History;
import io.spillpack.codec.internal.history.LinkedCodec;
import io.spillpack.codec.internal.history.ReadHistory;
import io.spillpack.internal.count.Counters;
import io.spillpack.internal.pool.Lease;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Turns frames back into blocks, and checks each against its checksum. It holds no buffer between
 * calls. Not thread-safe. Offsets in its exceptions count from the start of the frame, and after
 * one the target's contents are undefined.
 */
public final class BlockDecoder {
  private final FrameHeader ownHeader = new FrameHeader();
  private final Counters counters;

  /** Makes a decoder that counts its time in {@code statistics}. */
  public BlockDecoder(Statistics statistics) {
    this.counters = Counters.of(statistics);
  }

  /**
   * Reads the payload that follows {@code header}, and puts its block at {@code offset}, where
   * there must be room for it.
   *
   * @param place the place that the encoder was given
   * @param history that of the frame's stream
   */
  public void decode(
      FrameHeader header,
      InputStream source,
      long place,
      ReadHistory history,
      byte[] target,
      int offset)
      throws IOException {
    Objects.checkFromIndexSize(offset, header.rawLength(), target.length);
    try (Lease<Workspace> lease = Workspace.borrow()) {
      Workspace workspace = lease.get();
      byte[] payload = workspace.payload.atLeast(header.payloadLength());
      checkPayload(header, source.readNBytes(payload, 0, header.payloadLength()));
      if (!header.isKept()) {
        history.end();
      }
      decode(
          workspace,
          header,
          payload,
          header.isKept() ? history.get() : null,
          place,
          target,
          offset);
    }
  }

  /** As {@code FrameDecoder.decode}. */
  public int decode(ByteBuffer source, long place, ByteBuffer target) throws CorruptDataException {
    FrameHeader header = ownHeader;
    header.read(source);
    int start = source.position();
    int headerLength = header.frameLength() - header.payloadLength();
    int rawLength = header.rawLength();
    checkPayload(header, source.remaining() - headerLength);
    try (Lease<Workspace> lease = Workspace.borrow()) {
      Workspace workspace = lease.get();
      byte[] payload = workspace.payload.atLeast(header.payloadLength());
      source.position(start + headerLength).get(payload, 0, header.payloadLength()).position(start);
      if (target.hasArray() && rawLength <= target.remaining()) {
        decode(
            workspace,
            header,
            payload,
            null,
            place,
            target.array(),
            target.arrayOffset() + target.position());
        target.position(target.position() + rawLength);
      } else {
        byte[] block = workspace.block.atLeast(rawLength);
        decode(workspace, header, payload, null, place, block, 0);
        // Only the checksum can tell a long block from a damaged length, so this comes after it.
        if (rawLength > target.remaining()) {
          throw new TargetTooSmallException(rawLength, target.remaining());
        }
        target.put(block, 0, rawLength);
      }
    }
    source.position(start + header.frameLength());
    return rawLength;
  }

  private void decode(
      Workspace workspace,
      FrameHeader header,
      byte[] payload,
      @Nullable History history,
      long place,
      byte[] target,
      int offset)
      throws CorruptDataException {
    long start = counters.startClock();
    BlockCodec method =
        history != null && header.method() == LinkedCodec.UNBOUND
            ? LinkedCodec.forReading(history)
            : header.method();
    try {
      method.decompress(payload, 0, header.payloadLength(), target, offset, header.rawLength());
    } catch (CorruptDataException failure) {
      // The whole frame is lost, wherever in the payload the method noticed.
      throw failure.movedBy(-failure.offset());
    } catch (RuntimeException failure) {
      // Spark recomputes a map output after an IOException, but rereads the same bytes after this.
      throw new CorruptDataException(
          0, header.methodName() + " block does not decode: " + failure, failure);
    }
    int checksum = workspace.checksum(target, offset, header.rawLength(), place);
    if (checksum != header.checksum()) {
      throw new CorruptDataException(
          0,
          String.format(
              "checksum mismatch in %s block %d: expected 0x%08x, found 0x%08x",
              header.methodName(), place, header.checksum(), checksum));
    }
    if (history != null) {
      history.keep(target, offset, header.rawLength());
    }
    counters.countDecoded(counters.nanosSince(start));
  }

  private static void checkPayload(FrameHeader header, int available) throws CorruptDataException {
    if (available < header.payloadLength()) {
      throw new CorruptDataException(
          0, "truncated payload: found " + available + " of " + header.payloadLength() + " bytes");
    }
  }
}
