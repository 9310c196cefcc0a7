package io.spillpack.flink.internal.network;

import io.spillpack.flink.internal.network.Codec.Level;
import java.util.List;

/**
 * How hard one connection compresses. It falls by a small step in each period in which the load is
 * high at either end, and otherwise rises. Between two levels, the buffers are shared out among
 * them. So it settles where the processors just keep up, and does not swing from a codec that is
 * too slow to one that leaves the link as the limit.
 */
final class Effort {
  private static final Level[] LEVELS = Level.values();
  private static final int STEPS_PER_LEVEL = 16;

  /** To slow a job is worse than to save less, so it falls faster than it rises. */
  private static final int STEPS_DOWN = 2;

  private final Load load;
  private final int most;
  private int steps;
  private int remainder;
  private boolean peerIsBusy;
  private long nextStep;

  Effort(Level strongest, Load load) {
    this.load = load;
    this.most = List.of(LEVELS).indexOf(strongest) * STEPS_PER_LEVEL;
    this.steps = most;
    this.nextStep = load.now();
  }

  /** Returns the level for the next buffer. */
  Level next() {
    long now = load.now();
    if (now - nextStep >= 0) {
      nextStep = now + Load.PERIOD;
      boolean isHigh = load.isHigh() || peerIsBusy;
      peerIsBusy = false;
      steps = isHigh ? Math.max(0, steps - STEPS_DOWN) : Math.min(most, steps + 1);
    }
    int sum = steps + remainder;
    remainder = sum % STEPS_PER_LEVEL;
    return LEVELS[sum / STEPS_PER_LEVEL];
  }

  void peerIsBusy() {
    peerIsBusy = true;
  }

  void reset() {
    steps = most;
  }
}
