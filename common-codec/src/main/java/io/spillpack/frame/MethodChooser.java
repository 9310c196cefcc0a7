package io.spillpack.frame;

import java.io.IOException;

/**
 * Decides which methods to try on each block of one stream. It may learn from the stream's earlier
 * blocks and from nothing else, so that the same input always gives the same bytes.
 */
interface MethodChooser {
  /** Offers the block to the methods that are worth trying. */
  void choose(Candidates candidates) throws IOException;

  /** Returns where a full buffer is best cut. See {@link FrameEncoder#preferredLength}. */
  default int preferredLength(byte[] source, int offset, int length) {
    return length;
  }
}
