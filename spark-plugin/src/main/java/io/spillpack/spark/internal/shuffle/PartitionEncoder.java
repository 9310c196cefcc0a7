package io.spillpack.spark.internal.shuffle;

import io.spillpack.Statistics;
import io.spillpack.frame.Compression;
import io.spillpack.frame.internal.BlockEncoder;
import io.spillpack.stream.internal.EndMark;
import io.spillpack.stream.internal.SizeEstimator;
import java.io.IOException;
import java.io.OutputStream;

/**
 * Makes one stream of frames of each partition's blocks, whenever they come and wherever they go
 * first. It also learns what the user's codec would have made of each partition.
 */
final class PartitionEncoder {
  /** What a block holds, and why it ends where it does. */
  enum Cut {
    /** Whole rows, and the next did not fit. */
    FULL,

    /** Whole rows, which are all that the partition had when memory or the input ran out. */
    EARLY,

    /** A piece of a row that was not buffered. */
    WITHIN_ROW
  }

  private final BlockEncoder rows;
  private final BlockEncoder pieces;
  private final PartitionHistories histories;
  private final Statistics statistics;
  private final SizeEstimator estimator;
  private final int[] blocks;
  private final long[] storedBytes;
  private final double[] stockBytes;

  PartitionEncoder(
      RowExchange exchange,
      Compression compression,
      Statistics statistics,
      SizeEstimator estimator,
      PartitionHistories histories) {
    this.rows = BlockEncoder.ofSparkRows(exchange.fields(), compression, statistics);
    this.pieces = new BlockEncoder(compression, statistics);
    this.histories = histories;
    this.statistics = statistics;
    this.estimator = estimator;
    this.blocks = new int[exchange.partitions()];
    this.storedBytes = new long[exchange.partitions()];
    this.stockBytes = new double[exchange.partitions()];
  }

  void encode(int partition, byte[] block, int length, Cut cut, OutputStream sink)
      throws IOException {
    BlockEncoder encoder = cut == Cut.WITHIN_ROW ? pieces : rows;
    boolean moreFollows = cut != Cut.EARLY;
    int frameLength =
        encoder.encode(
            block,
            0,
            length,
            blocks[partition]++,
            moreFollows ? histories.start(partition) : histories.find(partition),
            moreFollows,
            sink);
    storedBytes[partition] += frameLength;
    stockBytes[partition] += estimator.estimate(block, 0, length, frameLength);
  }

  /** Ends the stream of a partition that has had a block. */
  void end(int partition, OutputStream sink) throws IOException {
    storedBytes[partition] += EndMark.write(blocks[partition], sink, statistics);
    stockBytes[partition] += (double) estimator.framing();
  }

  /** Returns the bytes that it has written for a partition. */
  long storedBytes(int partition) {
    return storedBytes[partition];
  }

  /** Returns how many more bytes the user's codec would have written, which may be negative. */
  long saving(int partition) {
    return Math.round(stockBytes[partition]) - storedBytes[partition];
  }
}
