package io.spillpack.codec.internal.history;

import io.spillpack.Statistics;
import io.spillpack.internal.count.Counters;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * The reader's side of a stream's history, which it holds for as long as the frames say that their
 * blocks are kept. One thread may read at a time.
 */
public final class ReadHistory {
  private final Statistics statistics;

  /** For whichever of the reader and a thread that closes its stream gives it up first. */
  private final AtomicReference<@Nullable History> held = new AtomicReference<>();

  /** Counts the history among the block buffers. */
  public ReadHistory(Statistics statistics) {
    this.statistics = statistics;
  }

  public boolean isHeld() {
    return held.get() != null;
  }

  /** Returns the history, which starts empty if there was none. */
  public History get() {
    History history = held.get();
    if (history == null) {
      history = History.forReading();
      Counters.of(statistics).countBuffer(History.LENGTH);
      held.set(history);
    }
    return history;
  }

  /** Gives up the history. Only the thread that reads may call this. */
  public void end() {
    History history = held.get() == null ? null : take();
    if (history != null) {
      history.recycle();
    }
  }

  /** Leaves the history to the collector, as another thread may still be reading it. */
  public void abandon() {
    take();
  }

  private @Nullable History take() {
    History history = held.getAndSet(null);
    if (history != null) {
      Counters.of(statistics).countBuffer(-History.LENGTH);
    }
    return history;
  }
}
