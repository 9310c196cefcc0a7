package io.spillpack.frame.internal;

import io.spillpack.codec.BlockCodec;
import io.spillpack.codec.internal.history.History;
import java.io.IOException;

/**
 * The codec {@code auto}. A {@link RowChooser} stores each block alone, and so misses whatever
 * repeats an earlier block, as the output of a cross join does. History finds those repeats, but
 * costs memory at both ends. So a stream that may keep history is in one of two states:
 *
 * <ul>
 *   <li><b>Watching.</b> Blocks are stored alone, and a {@link RepeatWatch} samples them. The block
 *       in which it sees repeats is the first to be kept, if there is room for a history.
 *   <li><b>Racing.</b> Every block is kept, and a {@link LinkRace} stores it as links where those
 *       win. Once the race is lost, a block that is not kept tells the reader that the history has
 *       ended, and the watch starts again after a pause.
 * </ul>
 *
 * <p>The state is in each stream's {@link StreamHistory}, so one chooser can serve many streams.
 */
final class LinkChooser implements MethodChooser {
  private final RowChooser alone;
  private final BlockCodec zstd;
  private final boolean blocksSuitHistory;

  /** Makes a chooser that leaves the literals of linked blocks to {@code zstd}. */
  LinkChooser(RowChooser alone, BlockCodec zstd, int blockSize) {
    this.alone = alone;
    this.zstd = zstd;
    this.blocksSuitHistory =
        blockSize >= RepeatProbe.SHORTEST_BLOCK && blockSize <= History.LONGEST_BLOCK;
  }

  @Override
  public void choose(Candidates candidates) throws IOException {
    alone.choose(candidates);
  }

  @Override
  public boolean chooseLinked(Candidates candidates, StreamHistory history, boolean moreFollows)
      throws IOException {
    boolean mayBeKept = blocksSuitHistory && candidates.blockLength() <= History.LONGEST_BLOCK;
    LinkRace race = history.race();
    if (race != null && mayBeKept && !race.isLost()) {
      race.run(candidates, alone, zstd);
      return true;
    }
    alone.choose(candidates);
    if (race != null) {
      history.close();
      history.watch.pause();
      return false;
    }
    return mayBeKept
        && moreFollows
        && history.watch.showsRepeats(candidates, alone.foundLookups())
        && startRace(candidates, history);
  }

  @Override
  public int preferredLength(byte[] source, int offset, int length) {
    return alone.preferredLength(source, offset, length);
  }

  /** Makes a block that has been stored alone the first of a history, if there is room for one. */
  private boolean startRace(Candidates candidates, StreamHistory history) throws IOException {
    LinkRace race = history.start();
    if (race == null) {
      return false;
    }
    race.noteTrial(candidates, alone);
    if (history.watch.sawOneBlock()) {
      // Repeats within one block need no time to show again.
      race.allowOneLoss();
    }
    if (alone.hasMetRepeats()) {
      race.finder.remember(candidates.block(), candidates.blockOffset(), candidates.blockLength());
    } else {
      race.offerLinked(candidates, zstd);
    }
    history.watch.release();
    return true;
  }
}
