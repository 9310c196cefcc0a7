package io.spillpack.harness.trial;

/**
 * What Spillpack estimates that the stock engine would have written.
 *
 * @param millis the time that elapsed in making the estimate, added up over all threads
 */
public record Estimate(long shuffleBytes, long spillBytes, long millis) {
  /** Stands for a run that reports no estimate. */
  public static final Estimate NONE = new Estimate(0, 0, 0);
}
