package io.spillpack.cli.formats;

import io.spillpack.CorruptDataException;
import io.spillpack.Statistics;
import io.spillpack.cli.io.Input;
import io.spillpack.frame.internal.FrameHeader;
import io.spillpack.stream.internal.FrameReader;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Reads Spillpack streams block by block, with what SpillpackInputStream keeps to itself. */
public final class FrameScanner implements BlockScanner {
  private final Input input;
  private final FrameReader frames;
  private long streams;

  public FrameScanner(Input input) {
    this.input = input;
    this.frames = new FrameReader(input, Statistics.disabled());
  }

  @Override
  public boolean hasStream() throws IOException {
    return input.peek(1).length > 0;
  }

  @Override
  public @Nullable Block next() throws IOException {
    try {
      if (frames.nextPart() == FrameReader.Part.FRAME) {
        FrameHeader header = frames.header();
        long place = frames.place();
        long offset = frames.offset();
        byte[] raw = new byte[header.rawLength()];
        byte[] payload = frames.decodeKeepingPayload(raw);
        return new Block(
            streams, place, offset, header.methodName(), header.frameLength(), raw, payload);
      }
      streams++;
      return null;
    } catch (CorruptDataException damage) {
      throw damage.in(input.name());
    }
  }

  @Override
  public long soundLength() {
    return frames.offset();
  }
}
