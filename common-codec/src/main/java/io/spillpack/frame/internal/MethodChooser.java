package io.spillpack.frame.internal;

import java.io.IOException;

/**
 * Decides which methods to try on each block of one stream. It may learn from the stream's earlier
 * blocks and from nothing else, so that the same input always gives the same bytes.
 */
interface MethodChooser {
  /** Offers the block to the methods that are worth trying. */
  void choose(Candidates candidates) throws IOException;

  /**
   * As {@link #choose}, for a stream that may keep history. Whether it gets any depends on the
   * other streams of the JVM, and so then do its bytes.
   *
   * @return whether the block is kept for later ones to refer to
   */
  default boolean chooseLinked(Candidates candidates, StreamHistory history, boolean moreFollows)
      throws IOException {
    choose(candidates);
    return false;
  }

  /** Returns where a full buffer is best cut. See {@link BlockEncoder#preferredLength}. */
  default int preferredLength(byte[] source, int offset, int length) {
    return length;
  }
}
