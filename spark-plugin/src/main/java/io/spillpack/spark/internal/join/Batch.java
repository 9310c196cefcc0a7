package io.spillpack.spark.internal.join;

import io.spillpack.spark.internal.rows.RowFiles;
import java.io.IOException;

/** The left and right rows on disk that share a range of hashes, and so match no others. */
final class Batch {
  /** How many splits have led to it. */
  final int depth;

  private final BatchFile left;
  private final BatchFile right;

  Batch(int depth, BatchFile left, BatchFile right) {
    this.depth = depth;
    this.left = left;
    this.right = right;
  }

  static Batch empty(JoinDefinition join, RowFiles files, int blockSize, int depth) {
    return new Batch(
        depth,
        new BatchFile(join, /* isLeft= */ true, files, blockSize),
        new BatchFile(join, /* isLeft= */ false, files, blockSize));
  }

  BatchFile side(boolean isLeft) {
    return isLeft ? left : right;
  }

  /** Returns false if the batch can add nothing to the answer. */
  boolean matters(JoinKind kind) {
    return (!left.isEmpty() && (!right.isEmpty() || kind.returnsAlone(true)))
        || (!right.isEmpty() && kind.returnsAlone(false));
  }

  /**
   * Chooses the side to hold in memory: the smaller, whichever the planner chose. So a hot key
   * needs several passes only if it is hot on both sides.
   *
   * @param passBytes how much of one key's rows a pass can hold
   */
  boolean buildsLeft(JoinKind kind, long passBytes) {
    if (kind == JoinKind.LEFT_SINGLE) {
      return false;
    }
    // A left row that probes is done at its first match, but a right row would be in every pass.
    if (!kind.returnsPairs() && left.hasOneCode() && left.tableBytes() > passBytes) {
      return false;
    }
    return left.tableBytes() < right.tableBytes();
  }

  void delete() throws IOException {
    left.delete();
    right.delete();
  }
}
