package io.spillpack.spark.internal.dryrun;

/**
 * The heap for the blocks that dry runs copy. The more a task holds, the emptier the budget must be
 * for it to get more, so that the first tasks leave something for the last. Thread-safe.
 */
final class SampleBudget {
  /** The least that makes a fair sample of a long stream, and the default size of a block. */
  static final int FAIR_SAMPLE = 128 << 10;

  /** Enough for 48 tasks to follow two streams each, or for 128 to follow one. */
  static final SampleBudget OF_JVM = new SampleBudget(16 << 20);

  private static final int MOST_FOR_A_TASK = 16 * FAIR_SAMPLE;

  private final long total;
  private long used;

  SampleBudget(long total) {
    this.total = total;
  }

  /** Returns whether a task that already holds some bytes has got more. */
  synchronized boolean take(int bytes, int held) {
    if (used + bytes > limitFor(held + bytes)) {
      return false;
    }
    used += bytes;
    return true;
  }

  synchronized void giveBack(int bytes) {
    used -= bytes;
  }

  synchronized long used() {
    return used;
  }

  private long limitFor(int holding) {
    if (holding <= FAIR_SAMPLE) {
      return total;
    }
    if (holding <= 2 * FAIR_SAMPLE) {
      return total * 3 / 4;
    }
    return holding <= MOST_FOR_A_TASK ? total / 4 : 0;
  }
}
