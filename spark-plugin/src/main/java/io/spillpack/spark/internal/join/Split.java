package io.spillpack.spark.internal.join;

import static io.spillpack.spark.internal.rows.RowPages.NONE;

import io.spillpack.spark.internal.rows.RowFiles;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/**
 * Divides the rows of a pass whose build side does not fit into batches, by a hash of their keys. A
 * batch is in memory until it is spilled, and from then on all its rows go to its files.
 */
final class Split {
  private static final int MOST_BATCHES = 64;

  /** Blocks shrink to let there be this many batches, since a second split costs more than that. */
  private static final int WANTED_BATCHES = 16;

  /** The codec pools no smaller buffer. */
  private static final int SMALLEST_BLOCK = 8 * 1024;

  /** One file of the pass is being read, or two in the passes of a hot key. */
  private static final int READERS = 2;

  private final JoinDefinition join;
  private final boolean buildsLeft;
  private final int depth;
  private final RowFiles files;
  private final int blockSize;
  private final Batch[] batches;
  private final boolean[] spilled;
  private final KeyFilter filter;
  private final UnsafeRow buildRow;

  /** Makes as many batches as the reserve has buffers for. None is spilled yet. */
  Split(JoinDefinition join, boolean buildsLeft, int depth, RowFiles files, long reserve) {
    this(join, buildsLeft, depth, files, reserve, blockSize(files, reserve));
  }

  private Split(
      JoinDefinition join,
      boolean buildsLeft,
      int depth,
      RowFiles files,
      long reserve,
      int blockSize) {
    this.join = join;
    this.buildsLeft = buildsLeft;
    this.depth = depth;
    this.files = files;
    this.blockSize = blockSize;
    this.buildRow = new UnsafeRow(join.side(buildsLeft).fields);
    this.batches = new Batch[batchCount(reserve, blockSize)];
    for (int batch = 0; batch < batches.length; batch++) {
      batches[batch] = Batch.empty(join, files, blockSize, depth + 1);
    }
    this.spilled = new boolean[batches.length];
    this.filter =
        new KeyFilter(reserve - (long) (batches.length + READERS) * (blockSize + BatchFile.PIECE));
  }

  /** Returns the memory that the files of the widest split need. */
  static long mostBuffers(RowFiles files) {
    return (long) (MOST_BATCHES + READERS) * (files.largestBlock() + BatchFile.PIECE);
  }

  /** Returns a power of two, as the codec's buffers are. */
  static int blockSize(RowFiles files, long reserve) {
    long affordable = Long.highestOneBit(reserve / 4 * 3 / (WANTED_BATCHES + READERS));
    long largest = Long.highestOneBit(2L * files.largestBlock() - 1);
    return (int) Math.max(SMALLEST_BLOCK, Math.min(affordable, largest));
  }

  boolean isSpilled(long code) {
    return spilled[batchOf(code)];
  }

  boolean isAllSpilled() {
    for (boolean isSpilled : spilled) {
      if (!isSpilled) {
        return false;
      }
    }
    return true;
  }

  /** Returns whether a reserve has buffers for so many batches that widening is worth a copy. */
  boolean gainsFrom(long reserve) {
    return batchCount(reserve, blockSize) >= 2 * batches.length;
  }

  /** Moves the build rows, which must all be spilled, to a split with more batches. */
  Split widen(long reserve, JoinKey buildKey) throws IOException {
    finishBuildSide();
    Split wider = new Split(join, buildsLeft, depth, files, reserve, blockSize);
    Arrays.fill(wider.spilled, true);
    for (Batch batch : batches) {
      BatchFile file = batch.side(buildsLeft);
      for (UnsafeRow row; (row = file.next()) != null; ) {
        buildKey.read(row);
        wider.writeBuildRow(buildKey.code(), row, file.ordinal(), file.matched());
      }
    }
    return wider;
  }

  void writeBuildRow(long code, UnsafeRow row, long ordinal, boolean matched) throws IOException {
    filter.add(code);
    batches[batchOf(code)].side(buildsLeft).add(code, row, ordinal, matched);
  }

  /** Writes a row of a spilled batch, or returns false if it can have no match there. */
  boolean writeProbeRow(long code, UnsafeRow row, long ordinal, boolean matched)
      throws IOException {
    if (!filter.mayContain(code)) {
      return false;
    }
    batches[batchOf(code)].side(!buildsLeft).add(code, row, ordinal, matched);
    return true;
  }

  /**
   * Spills the largest batches of a table, until a third of its bytes are out. Smaller steps would
   * keep a little more in memory, but each step moves all the rows that stay.
   */
  void spillSome(JoinTable table) throws IOException {
    BuildRows rows = table.rows();
    long[] sizes = new long[batches.length];
    long total = 0;
    for (long address = rows.first(); address != NONE; address = rows.after(address)) {
      sizes[batchOf(rows.key(address))] += rows.length(address);
      total += rows.length(address);
    }
    for (long freed = 0; freed * 3 < total; ) {
      int largest = 0;
      for (int batch = 1; batch < sizes.length; batch++) {
        largest = sizes[batch] > sizes[largest] ? batch : largest;
      }
      spilled[largest] = true;
      freed += sizes[largest];
      sizes[largest] = 0;
    }
    table.retain(
        address -> {
          boolean stays = !isSpilled(rows.key(address));
          if (!stays) {
            writeRecord(rows, address);
          }
          return stays;
        });
  }

  /** Spills every batch, and writes the records from one on. It leaves the table as it is. */
  void spillAll(BuildRows rows, long from) throws IOException {
    Arrays.fill(spilled, true);
    for (long address = from; address != NONE; address = rows.after(address)) {
      writeRecord(rows, address);
    }
    finishBuildSide();
  }

  void dropFilter() {
    filter.drop();
  }

  void finishBuildSide() throws IOException {
    for (Batch batch : batches) {
      batch.side(buildsLeft).finish();
    }
  }

  void finishProbeSide() throws IOException {
    for (Batch batch : batches) {
      batch.side(!buildsLeft).finish();
    }
  }

  /** Hands over the batches, whose files must be finished. */
  void addBatchesTo(Collection<Batch> waiting) {
    Collections.addAll(waiting, batches);
  }

  private static int batchCount(long reserve, int blockSize) {
    long buffers = reserve / 4 * 3 / (blockSize + BatchFile.PIECE);
    return (int) Math.max(2, Math.min(buffers - READERS, MOST_BATCHES));
  }

  private void writeRecord(BuildRows rows, long address) throws IOException {
    writeBuildRow(
        rows.key(address),
        rows.point(buildRow, address),
        rows.ordinal(address),
        rows.isMarked(address));
  }

  /** Each depth has a seed of its own, since all rows of a batch agree under the one before. */
  private int batchOf(long code) {
    return JoinKey.below(batches.length, JoinKey.scatter(code, depth + 1));
  }
}
