package io.spillpack.spark.internal.shuffle;

import java.io.IOException;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/** The rows of each partition that are not yet in a frame: one block at most, in arrival order. */
interface PendingRows {
  /** Takes a block that starts its array. The array is only lent for the call. */
  interface BlockConsumer {
    void accept(byte[] block, int length) throws IOException;
  }

  /** Copies a row, or returns false if there is no memory for it. The block must have room. */
  boolean add(int partition, UnsafeRow row);

  /** Returns the bytes of a partition's rows, with their lengths. */
  int length(int partition);

  /** Hands on a partition's rows, of which there must be some, and forgets them. */
  void drain(int partition, BlockConsumer consumer) throws IOException;

  /** Returns whether it could get no more memory even if Spark had some. */
  boolean isAtCap();

  /** Drops all rows and gives back all memory. It is not used again. */
  void free();
}
