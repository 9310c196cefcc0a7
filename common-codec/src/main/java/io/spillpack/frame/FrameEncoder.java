package io.spillpack.frame;

import io.spillpack.Statistics;
import io.spillpack.frame.internal.BlockEncoder;
import io.spillpack.frame.internal.FrameHeader;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * Turns blocks into frames. Use one for each stream of blocks: it keeps a few numbers about the
 * earlier ones as a hint, and holds no buffer between calls. Not thread-safe.
 *
 * <p>A block's <i>place</i> is a number that goes into its checksum and that the reader must know,
 * such as its index in a file. A block that turns up in another place is then seen to be damage.
 */
public final class FrameEncoder {
  private final BlockEncoder encoder;

  /** Makes an encoder that counts each frame that it delivers in {@code statistics}. */
  public FrameEncoder(Compression compression, Statistics statistics) {
    this.encoder = new BlockEncoder(compression, statistics);
  }

  /** Returns the length of the longest frame that a block of {@code rawLength} bytes can give. */
  public static int maxFrameLength(int rawLength) {
    return FrameHeader.MAX_LENGTH + rawLength;
  }

  /**
   * Encodes all that remains of {@code source} as one frame, and advances both positions. Either
   * buffer may be direct, and the source may be read-only.
   *
   * @return the length of the frame; or -1 if {@code target} has no room for it, and then nothing
   *     has moved or been counted
   * @throws IOException if the block was verified and did not decode
   */
  public int encode(ByteBuffer source, long place, ByteBuffer target) throws IOException {
    return encoder.encode(source, place, target);
  }
}
