package io.spillpack.frame;

import io.spillpack.CorruptDataException;
import io.spillpack.Statistics;
import io.spillpack.TargetTooSmallException;
import io.spillpack.frame.internal.BlockDecoder;
import java.nio.ByteBuffer;

/**
 * Turns frames back into blocks, and checks each against its checksum. It holds no buffer between
 * calls. Not thread-safe. Offsets in its exceptions count from the start of the frame, and after
 * one the target's contents are undefined.
 */
public final class FrameDecoder {
  private final BlockDecoder decoder;

  /** Makes a decoder that counts its time in {@code statistics}. */
  public FrameDecoder(Statistics statistics) {
    this.decoder = new BlockDecoder(statistics);
  }

  /**
   * Decodes the frame at the position of {@code source}, and advances both positions. Either buffer
   * may be direct, and the source may be read-only. After an exception neither has moved.
   *
   * @param place the place that the encoder was given
   * @return the length of the block
   * @throws TargetTooSmallException if the frame is sound, but {@code target} has no room for it
   */
  public int decode(ByteBuffer source, long place, ByteBuffer target) throws CorruptDataException {
    return decoder.decode(source, place, target);
  }
}
