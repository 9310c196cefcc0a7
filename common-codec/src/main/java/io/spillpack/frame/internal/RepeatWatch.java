package io.spillpack.frame.internal;

import org.jspecify.annotations.Nullable;

/**
 * Looks for distant repeats in a stream that keeps no history. Most streams never have any, so it
 * watches a few blocks and then pauses, each time for twice as long.
 */
final class RepeatWatch {
  /** The blocks that fill a history, and so how long it may take a repeat to show. */
  static final int WATCHED_BLOCKS = 6;

  private static final int FIRST_PAUSE = 16;

  /** Data that starts to repeat late in a stream is noticed within 32 MiB. */
  private static final int LONGEST_PAUSE = 256;

  /** Links can save no more than a block still takes, so one part in 64 is not worth a probe. */
  private static final int WORTH_PROBING = 64;

  /** A dictionary is only a sign of repeats, so it takes more to gain, to skip the probe. */
  private static final int WORTH_HISTORY_UNPROBED = 40;

  /** Counts up through a pause to zero, and then through a watch. */
  private int watched;

  private int pause = FIRST_PAUSE;
  private @Nullable RepeatProbe probe;

  /**
   * Returns whether the stream should keep history, now that its next block is compressed.
   *
   * @param foundLookups whether the block's columns were mostly the entries of dictionaries, which
   *     each later block would store again
   */
  boolean showsRepeats(Candidates candidates, boolean foundLookups) {
    if (++watched > WATCHED_BLOCKS) {
      pause();
    }
    if (watched <= 0 || !candidates.takesOneIn(WORTH_PROBING)) {
      return false;
    }
    if (foundLookups && candidates.takesOneIn(WORTH_HISTORY_UNPROBED)) {
      return true;
    }
    if (probe == null) {
      probe = new RepeatProbe();
    }
    return probe.findsRepeats(candidates);
  }

  /** Returns whether the last block was the first of its watch. */
  boolean sawOneBlock() {
    return watched == 1;
  }

  void pause() {
    watched = -pause;
    pause = Math.min(2 * pause, LONGEST_PAUSE);
    release();
  }

  /** Gives up the fingerprints of the blocks that it has seen. */
  void release() {
    if (probe != null) {
      probe.recycle();
      probe = null;
    }
  }
}
