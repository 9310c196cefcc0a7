package io.spillpack.frame.internal;

/** Decides which streams may keep history. The thread that writes a stream calls it. */
public interface HistoryBudget {
  /**
   * Returns whether {@code stream} may hold {@link StreamHistory#BYTES} until it gives them back.
   */
  boolean take(StreamHistory stream);

  /** Ends what {@link #take} has granted. */
  void giveBack(StreamHistory stream);
}
