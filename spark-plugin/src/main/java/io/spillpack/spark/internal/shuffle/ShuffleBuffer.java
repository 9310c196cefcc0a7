package io.spillpack.spark.internal.shuffle;

import io.spillpack.Statistics;
import io.spillpack.frame.Compression;
import io.spillpack.frame.internal.BlockEncoder;
import io.spillpack.internal.Bytes;
import io.spillpack.spark.internal.memory.OperatorMemory;
import io.spillpack.spark.internal.memory.SpillThresholds;
import io.spillpack.spark.internal.shuffle.PartitionEncoder.Cut;
import io.spillpack.stream.internal.SizeEstimator;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.memory.MemoryMode;
import org.apache.spark.shuffle.ShuffleWriteMetricsReporter;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;

/**
 * All that a map task has been given and has not yet written to its data file. A partition's bytes
 * lie, from oldest to newest, in spills, among the finished frames, and among the pending rows.
 *
 * <p>Between two calls it gives its memory to any operator that asks, on that operator's thread.
 */
final class ShuffleBuffer implements Closeable {
  /** A block for each partition may take this much. Beyond it, rows are gathered in pages. */
  private static final long MOST_IN_BLOCKS = 64 << 20;

  /** What gathered rows are expected to get, until a refusal has shown how much there is. */
  private static final long LIKELY_IN_PAGES = 128 << 20;

  private final RowExchange exchange;
  private final TaskContext task;
  private final int blockSize;
  private final SpillThresholds thresholds;
  private final OperatorMemory operator;
  private final ShuffleMemory memory;
  private final SpillRuns runs;
  private final FinishedFrames frames;
  private final PartitionHistories histories;
  private final PartitionEncoder encoder;

  private PendingRows rows;
  private byte @Nullable [] piece;

  // Since the last spill of all.
  private long addedRows;
  private long addedBytes;

  ShuffleBuffer(
      RowExchange exchange,
      TaskContext task,
      Compression compression,
      Statistics statistics,
      SizeEstimator estimator,
      ShuffleWriteMetricsReporter metrics) {
    this.exchange = exchange;
    this.task = task;
    this.blockSize = compression.blockSize();
    this.thresholds =
        exchange.replacesBypassWriter()
            ? SpillThresholds.NONE
            : SpillThresholds.of(SparkEnv.get().conf());
    this.operator =
        new OperatorMemory(
            task.taskMemoryManager(), (bytes, requester) -> giveWay(requester.getMode()));
    this.memory = new ShuffleMemory(operator, task, !exchange.replacesBypassWriter());
    this.runs = new SpillRuns(metrics);
    this.frames = new FinishedFrames(memory, exchange.partitions(), runs, this::spillFrames);
    this.histories = new PartitionHistories(memory);
    this.encoder = new PartitionEncoder(exchange, compression, statistics, estimator, histories);
    long allBlocks = (long) exchange.partitions() * blockSize;
    this.rows =
        allBlocks <= MOST_IN_BLOCKS && memory.hasPagesOnHeap()
            ? new PartitionBlocks(memory, exchange.partitions(), blockSize)
            : new GatheredRows(memory, exchange.partitions(), blockSize, LIKELY_IN_PAGES);
  }

  /** Copies a row, which the caller may then reuse. */
  void add(int partition, UnsafeRow row) throws IOException {
    operator.enter();
    try {
      if (thresholds.areReachedBy(addedRows, addedBytes)) {
        spillAll(/* isForced= */ true);
      }
      int length = Integer.BYTES + row.getSizeInBytes();
      if (length > blockSize - rows.length(partition) || !rows.add(partition, row)) {
        makeRoomAndAdd(partition, row, length);
      }
      addedRows++;
      addedBytes += length;
    } finally {
      operator.leave();
    }
  }

  /**
   * Writes a partition's whole stream, which is nothing if it has no rows. Partitions must rise.
   */
  void writePartition(int partition, DataFile file) throws IOException {
    operator.enter();
    try {
      long finished = encoder.storedBytes(partition);
      if (finished == 0 && rows.length(partition) == 0) {
        file.skip(partition);
        return;
      }
      try (OutputStream sink = file.open(partition)) {
        if (frames.moveAll(partition, sink) != finished) {
          throw new IOException("a spill of the shuffle is damaged at partition " + partition);
        }
        encodeRows(partition, Cut.EARLY, sink);
        encoder.end(partition, sink);
      }
    } finally {
      operator.leave();
    }
  }

  /** Returns how many more bytes the user's codec would need for a partition that is written. */
  long saving(int partition) {
    return encoder.saving(partition);
  }

  /** Gives back all memory and deletes the spills. */
  @Override
  public void close() throws IOException {
    operator.close(
        () -> {
          freeMemory();
          task.taskMetrics().incPeakExecutionMemory(operator.peak());
          runs.close();
        });
  }

  private void makeRoomAndAdd(int partition, UnsafeRow row, int length) throws IOException {
    if (length > blockSize - rows.length(partition)) {
      encodeRows(partition, Cut.FULL, frames.sinkOf(partition));
    }
    if (length > blockSize) {
      addInPieces(partition, row, length);
    } else if (!rows.add(partition, row)) {
      boolean isForced = !rows.isAtCap();
      long held = operator.held();
      spillAll(isForced);
      if (isForced) {
        // The frames may have taken what the rows need, and the chunks may be too long for it.
        startAgainWithin(held);
      }
      if (!rows.add(partition, row)) {
        throw new IllegalStateException("no room for a row of " + length + " bytes after a spill");
      }
    }
  }

  /** A row that is longer than a block is never buffered. */
  private void addInPieces(int partition, UnsafeRow row, int length) throws IOException {
    if (piece == null) {
      piece = new byte[blockSize + BlockEncoder.SLACK];
    }
    Bytes.putBigEndianInt(piece, 0, row.getSizeInBytes());
    for (int done = 0, count; done < length; done += count) {
      count = Math.min(blockSize, length - done);
      int skipped = done == 0 ? Integer.BYTES : 0;
      Platform.copyMemory(
          row.getBaseObject(),
          row.getBaseOffset() + done + skipped - Integer.BYTES,
          piece,
          Platform.BYTE_ARRAY_OFFSET + (long) skipped,
          count - skipped);
      encoder.encode(partition, piece, count, Cut.WITHIN_ROW, frames.sinkOf(partition));
    }
  }

  private void encodeRows(int partition, Cut cut, OutputStream sink) throws IOException {
    if (rows.length(partition) > 0) {
      rows.drain(partition, (block, length) -> encoder.encode(partition, block, length, cut, sink));
    }
  }

  /**
   * On the heap history goes first, as that costs no spill. Spark asks again if it was not enough.
   */
  private void giveWay(MemoryMode wanted) throws IOException {
    long held = operator.held();
    if (wanted == MemoryMode.ON_HEAP) {
      histories.free();
    }
    if (operator.held() == held) {
      spillAll(/* isForced= */ true);
      startAgainWithin(held);
    }
  }

  /** Pending rows stay, so that their blocks can still fill. */
  private void spillFrames() throws IOException {
    spill(!frames.isAtCap(), /* withRows= */ false);
  }

  private void spillAll(boolean isForced) throws IOException {
    spill(isForced, /* withRows= */ true);
    addedRows = 0;
    addedBytes = 0;
  }

  /**
   * Writes a run. Spark's bypass writer puts every row in a temporary file and calls that no spill,
   * so in its place it is none to pass a cap of our own.
   */
  private void spill(boolean isForced, boolean withRows) throws IOException {
    long[] memoryBytes = {0};
    long diskBytes =
        runs.add(
            run -> {
              for (int partition = 0; partition < exchange.partitions(); partition++) {
                memoryBytes[0] += frames.moveFromMemory(partition, run.of(partition));
                if (withRows) {
                  memoryBytes[0] += rows.length(partition);
                  encodeRows(partition, Cut.EARLY, run);
                }
              }
            });
    if (isForced || !exchange.replacesBypassWriter()) {
      task.taskMetrics().incMemoryBytesSpilled(memoryBytes[0]);
      task.taskMetrics().incDiskBytesSpilled(diskBytes);
    }
  }

  /** Follows a spill of all. Once memory has been short, rows are gathered for good. */
  private void startAgainWithin(long likelyBytes) {
    freeMemory();
    rows = new GatheredRows(memory, exchange.partitions(), blockSize, likelyBytes);
  }

  private void freeMemory() {
    rows.free();
    frames.free();
    histories.free();
  }
}
