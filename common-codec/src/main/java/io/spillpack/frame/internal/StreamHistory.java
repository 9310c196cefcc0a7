package io.spillpack.frame.internal;

import io.spillpack.Statistics;
import io.spillpack.codec.internal.history.MatchFinder;
import io.spillpack.internal.count.Counters;
import org.jspecify.annotations.Nullable;

/**
 * Lets the codec {@code auto} write linked blocks to one stream, which must only ever be read from
 * its start. It takes no history until the stream shows distant repeats, and gives that back when
 * it is closed. Not thread-safe.
 */
public final class StreamHistory implements AutoCloseable {
  /** What a history takes from its budget. */
  public static final int BYTES = MatchFinder.BYTES;

  /** What it may hold beside that, and without asking, while it looks for repeats. */
  public static final int WATCH_BYTES = RepeatProbe.BYTES;

  final RepeatWatch watch = new RepeatWatch();

  private final HistoryBudget budget;
  private final Counters counters;
  private @Nullable LinkRace race;

  /** Takes its history from {@code budget}, and counts it among the block buffers. */
  public StreamHistory(HistoryBudget budget, Statistics statistics) {
    this.budget = budget;
    this.counters = Counters.of(statistics);
  }

  /** Returns the race that holds the history, or null while none is kept. */
  @Nullable LinkRace race() {
    return race;
  }

  /** Starts an empty history, or returns null if there is no room for one. */
  @Nullable LinkRace start() {
    if (budget.take(this)) {
      counters.countBuffer(BYTES);
      race = new LinkRace(new MatchFinder());
    }
    return race;
  }

  /** Gives up all memory. The stream may go on, and its next block is then not a kept one. */
  @Override
  public void close() {
    watch.release();
    if (race != null) {
      counters.countBuffer(-BYTES);
      race.finder.recycle();
      race = null;
      budget.giveBack(this);
    }
  }
}
