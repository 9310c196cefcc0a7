package io.spillpack.stream.internal;

import io.spillpack.CorruptDataException;
import io.spillpack.Statistics;
import io.spillpack.codec.internal.history.ReadHistory;
import io.spillpack.frame.internal.BlockDecoder;
import io.spillpack.frame.internal.FrameHeader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;

/**
 * The one parser of the stream grammar: any number of streams, each of frames and an end mark. It
 * gives each frame its place, and each error its offset in the source.
 *
 * <p>After it has found a frame, the caller must decode that frame before it asks for more. It
 * reads no byte ahead and holds no buffer, but for the history of blocks that say they are kept.
 * Not thread-safe.
 */
public final class FrameReader {
  /** What the source may have next. */
  public enum Part {
    FRAME,
    END_MARK,
    END_OF_INPUT
  }

  private final InputStream source;
  private final FrameHeader header = new FrameHeader();
  private final BlockDecoder decoder;
  private final ReadHistory history;
  private long offset;
  private long place;

  /** Reads from the start of a stream, and counts the time to decode in {@code statistics}. */
  public FrameReader(InputStream source, Statistics statistics) {
    this.source = source;
    this.decoder = new BlockDecoder(statistics);
    this.history = new ReadHistory(statistics);
  }

  /** Reads the next frame's header, passing over end marks. Returns false at a clean end. */
  public boolean nextFrame() throws IOException {
    Part part = nextPart();
    while (part == Part.END_MARK) {
      part = nextPart();
    }
    return part == Part.FRAME;
  }

  /** Reads a frame's header or a whole end mark, or finds that the input ends between streams. */
  public Part nextPart() throws IOException {
    try {
      int marker = source.read();
      if (marker == EndMark.MARKER) {
        offset += EndMark.read(source, place);
        place = 0;
        history.end();
        return Part.END_MARK;
      }
      if (marker >= 0) {
        header.read(marker, source);
        return Part.FRAME;
      }
      if (place > 0) {
        throw new CorruptDataException(0, "truncated: no end mark after " + place + " blocks");
      }
      return Part.END_OF_INPUT;
    } catch (CorruptDataException damage) {
      throw damage.movedBy(offset);
    }
  }

  /**
   * Reads the header of a frame that an index knows of, once the caller has moved the source there.
   * A linked block decodes only if the kept blocks before it were the last to be decoded, in order.
   *
   * @param offset where the frame starts, as errors should give it
   * @param rawLength the length that its block must have
   */
  public void frameAt(long offset, long place, int rawLength) throws IOException {
    this.offset = offset;
    this.place = place;
    try {
      int marker = source.read();
      if (marker < 0) {
        throw new CorruptDataException(0, "truncated: the input ends before block " + place);
      }
      header.read(marker, source);
      if (header.rawLength() != rawLength) {
        throw new CorruptDataException(
            0,
            "block " + place + " claims " + header.rawLength() + " bytes, expected " + rawLength);
      }
    } catch (CorruptDataException damage) {
      throw damage.movedBy(offset);
    }
  }

  /** Returns the header of the frame that was found last. */
  public FrameHeader header() {
    return header;
  }

  /** Returns how much of the source has passed its checks, which is where the next frame starts. */
  public long offset() {
    return offset;
  }

  /** Returns the index in its stream of the frame that will be decoded next. */
  public long place() {
    return place;
  }

  /** Reads the rest of the frame, and puts its checked block at the start of {@code target}. */
  public void decode(byte[] target) throws IOException {
    decode(source, target, 0);
  }

  void decode(byte[] target, int targetOffset) throws IOException {
    decode(source, target, targetOffset);
  }

  /** As {@link #decode(byte[])}, and returns the frame's payload. */
  public byte[] decodeKeepingPayload(byte[] target) throws IOException {
    byte[] payload = source.readNBytes(header.payloadLength());
    decode(new ByteArrayInputStream(payload), target, 0);
    return payload;
  }

  /** Returns whether the block that was decoded last is kept for later ones to refer to. */
  public boolean keptLastBlock() {
    return history.isHeld();
  }

  /** Lets go of any history, once no more will be read. Any thread may call this at any time. */
  public void abandon() {
    history.abandon();
  }

  private void decode(InputStream payload, byte[] target, int targetOffset) throws IOException {
    try {
      decoder.decode(header, payload, place, history, target, targetOffset);
    } catch (CorruptDataException damage) {
      throw damage.movedBy(offset);
    }
    offset += header.frameLength();
    place++;
  }
}
