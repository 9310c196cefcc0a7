package io.spillpack.frame.internal;

import io.spillpack.codec.BlockCodec;
import io.spillpack.codec.internal.history.LinkedCodec;
import io.spillpack.codec.internal.history.MatchFinder;
import java.io.IOException;

/**
 * One spell of a stream's history, in which linked blocks race the methods that store a block
 * alone. Running both on every block would double the cost, so the others run now and then, and
 * their last result stands for them in between. A <i>share</i> is a payload's length over its
 * block's.
 */
final class LinkRace {
  /** How often linked blocks must beat the other methods again, as the data may have changed. */
  private static final int BLOCKS_PER_TRIAL = 32;

  /** Links that take this much more than the others last did may be losing, so those run too. */
  private static final float FALLING_BEHIND = 1.1f;

  /** Links that save less than a tenth do not pay for the history at both ends. */
  private static final float WORTH_KEEPING = 0.9f;

  /** With a larger share of literals, a linked block is only zstd with extra steps. */
  private static final float MOST_LITERALS = 0.875f;

  /** zstd seldom shrinks literals further, so longer ones are sure to lose and are not tried. */
  private static final float BEST_RATIO_OF_LITERALS = 4;

  /** Links get as many poor blocks in a row as it takes to fill the history. */
  private static final int PATIENCE = RepeatWatch.WATCHED_BLOCKS;

  final MatchFinder finder;

  private float shareAlone;
  private int blocksUntilTrial;
  private int lossesInARow;
  private int smallGainsInARow;

  LinkRace(MatchFinder finder) {
    this.finder = finder;
  }

  /** Returns whether links have done poorly for so long that the history should end. */
  boolean isLost() {
    return Math.max(lossesInARow, smallGainsInARow) >= PATIENCE;
  }

  /** Ends the race unless links win the next block. */
  void allowOneLoss() {
    lossesInARow = PATIENCE - 1;
  }

  /** Offers a block as links, and alone if a trial is due, and adds it to the history. */
  void run(Candidates candidates, RowChooser alone, BlockCodec zstd) throws IOException {
    BlockCodec linked = offerLinked(candidates, zstd);
    if (--blocksUntilTrial <= 0 || bestShare(candidates) >= shareAlone * FALLING_BEHIND) {
      alone.choose(candidates);
      noteTrial(candidates, alone);
    }
    lossesInARow = candidates.method() == linked ? 0 : lossesInARow + 1;
    smallGainsInARow =
        bestShare(candidates) < shareAlone * WORTH_KEEPING ? 0 : smallGainsInARow + 1;
  }

  /** Takes what {@code alone} has just made of the block as the mark to beat. */
  void noteTrial(Candidates candidates, RowChooser alone) {
    shareAlone = (float) alone.shortest() / candidates.blockLength();
    blocksUntilTrial = BLOCKS_PER_TRIAL;
  }

  /** Offers a block as links, adds it to the history, and returns the method that was offered. */
  BlockCodec offerLinked(Candidates candidates, BlockCodec zstd) throws IOException {
    float mostLiterals = Math.min(MOST_LITERALS, BEST_RATIO_OF_LITERALS * shareAlone);
    BlockCodec linked =
        LinkedCodec.forWriting(finder, zstd, (int) (mostLiterals * candidates.blockLength()));
    candidates.offer(linked);
    finder.keep(candidates.blockLength());
    return linked;
  }

  private static float bestShare(Candidates candidates) {
    return (float) candidates.payloadLength() / candidates.blockLength();
  }
}
