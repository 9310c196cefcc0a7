package io.spillpack.spark.internal.join;

/** The join of Spark's that ours stands in for, and whose habits queries have come to rely on. */
public enum StockJoin {
  /** Meets a key's rows newest first, and never gives its memory to another operator. */
  HASH(16),

  /** Meets a key's rows oldest first, and its sorts give their memory to whoever asks. */
  MERGE(4);

  /**
   * How often another operator is made to spill so that the table can stay. A table is dearer to
   * spill than a sort, but Spark's sort merges all its spills at once, with megabytes of heap for
   * each. So it must not get many more than beside Spark's own join.
   */
  final int patience;

  StockJoin(int patience) {
    this.patience = patience;
  }
}
