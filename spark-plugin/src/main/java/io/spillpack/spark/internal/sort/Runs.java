package io.spillpack.spark.internal.sort;

import io.spillpack.spark.internal.rows.RowFile;
import io.spillpack.spark.internal.rows.RowFiles;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/**
 * The runs that a sort has spilled, oldest first. Only neighbours are ever merged, which keeps
 * equal rows in the order in which they came.
 */
final class Runs {
  /**
   * A run has about this many blocks, so that a merge in little memory can still read many runs.
   */
  private static final int BLOCKS_IN_RUN = 256;

  private static final int SMALLEST_BLOCK = 32 * 1024;
  private static final int ROWS_BETWEEN_CHECKS = 4096;

  private final SortKeys keys;
  private final int fields;
  private final RowFiles files;
  private final StockSpills stock;
  private final Runnable cancellationCheck;
  private final List<FileRun> waiting = new ArrayList<>();
  private int blockSize = SMALLEST_BLOCK;
  private int written;
  private long spilledBytes;

  Runs(SortKeys keys, int fields, RowFiles files, StockSpills stock, Runnable cancellationCheck) {
    this.keys = keys;
    this.fields = fields;
    this.files = files;
    this.stock = stock;
    this.cancellationCheck = cancellationCheck;
  }

  /** Returns how many runs have left memory. Those that a merge made do not count. */
  int written() {
    return written;
  }

  /** Returns the memory that those runs had taken, which is what Spark calls the spill size. */
  long spilledBytes() {
    return spilledBytes;
  }

  int count() {
    return waiting.size();
  }

  /**
   * Returns, at each index, the most that so many runs hold while they are read, be they these or
   * merged from these. A run holds a block and its longest row, and nothing until it is read.
   */
  long[] bytesToRead(int mostRuns) {
    int[] rows = waiting.stream().mapToInt(run -> run.longestRow).sorted().toArray();
    long[] bytes = new long[mostRuns + 1];
    for (int count = 1; count <= mostRuns; count++) {
      int row = rows[Math.max(0, rows.length - count)];
      bytes[count] = bytes[count - 1] + blockSize + RowFile.READ_BUFFER + row;
    }
    return bytes;
  }

  /** For runs that end before memory does, and so say nothing of how much there is. */
  void useLargestBlocks() {
    blockSize = files.largestBlock();
  }

  void add(FileRun run) {
    waiting.add(run);
  }

  /** Writes rows that held this much memory. The caller adds the run, or reads it itself. */
  FileRun write(SortedRows rows, long memoryBytes) throws IOException {
    written++;
    spilledBytes += memoryBytes;
    long suitable = Long.highestOneBit(memoryBytes / BLOCKS_IN_RUN);
    blockSize = (int) Math.min(files.largestBlock(), Math.max(blockSize, suitable));
    return copy(rows, /* isOnStockToo= */ true);
  }

  /** Merges as few runs as leave {@code fanIn} of them, reading no more than that many at once. */
  void reduceTo(int fanIn) throws IOException {
    for (int first = 0; waiting.size() > fanIn; first++) {
      first = first + 1 < waiting.size() ? first : 0;
      int count = Math.min(fanIn, waiting.size() - fanIn + 1);
      List<FileRun> group = waiting.subList(first, Math.min(waiting.size(), first + count));
      FileRun merged = copy(new Merge(keys, group), /* isOnStockToo= */ false);
      group.clear();
      waiting.add(first, merged);
    }
  }

  /** Returns all spilled rows merged with the newest ones, which are still in memory. */
  SortedRows mergeWith(MemoryRun newest) throws IOException {
    List<SortedRows> all = new ArrayList<>(waiting);
    all.add(newest);
    waiting.clear();
    return new Merge(keys, all);
  }

  private FileRun copy(SortedRows rows, boolean isOnStockToo) throws IOException {
    RowFile file = new RowFile(files, blockSize, fields, keys.isFirstWordComputed());
    int longestRow = 0;
    for (UnsafeRow row = rows.next(); row != null; row = rows.next()) {
      if (file.unreadRows() % ROWS_BETWEEN_CHECKS == 0) {
        cancellationCheck.run();
      }
      file.write(rows.firstWord(), row, /* mark= */ false);
      longestRow = Math.max(longestRow, row.getSizeInBytes());
      if (isOnStockToo) {
        stock.add(rows.firstWord(), row);
      }
    }
    file.finish();
    return new FileRun(file, keys, longestRow);
  }
}
