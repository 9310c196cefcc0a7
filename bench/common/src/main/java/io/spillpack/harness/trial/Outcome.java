package io.spillpack.harness.trial;

/**
 * What a query returned and wrote.
 *
 * @param digest a hash of every value of every row, whatever the order of the rows
 * @param codecMemoryBytes the peak of Spillpack's buffers, by its own metric; 0 under other codecs
 */
public record Outcome(
    long rows,
    long digest,
    long shuffleBytes,
    long spillBytes,
    long codecMemoryBytes,
    Estimate ofStock) {
  public Outcome(
      long rows, long digest, long shuffleBytes, long spillBytes, long codecMemoryBytes) {
    this(rows, digest, shuffleBytes, spillBytes, codecMemoryBytes, Estimate.NONE);
  }

  public boolean sameAnswerAs(Outcome other) {
    return rows == other.rows && digest == other.digest;
  }

  public long bytes() {
    return shuffleBytes + spillBytes;
  }
}
