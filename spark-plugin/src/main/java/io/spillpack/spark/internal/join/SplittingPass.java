package io.spillpack.spark.internal.join;

import static io.spillpack.spark.internal.rows.RowPages.NONE;

import io.spillpack.spark.internal.rows.RowFiles;
import java.io.IOException;
import java.util.Collection;
import java.util.Objects;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.jspecify.annotations.Nullable;

/** The ordinary pass: it keeps as many batches in memory as fit, and spills the others. */
final class SplittingPass extends Pass {
  private final RowFiles files;
  private final int depth;

  /** There is none as long as everything fits. */
  private @Nullable Split split;

  /** The matches that one probe row had yet to return when the table had to go. */
  private @Nullable Batch interrupted;

  /** Whether the current probe row belongs to a batch that was on disk when the row came. */
  private boolean probeRowWaits;

  SplittingPass(
      JoinDefinition join,
      boolean buildsLeft,
      RowSource buildRows,
      RowSource probeRows,
      JoinMemory memory,
      RowFiles files,
      int depth) {
    super(join, buildsLeft, buildRows, probeRows, memory, JoinTable.Indexing.AT_END);
    this.files = files;
    this.depth = depth;
  }

  @Override
  boolean load(UnsafeRow row, long ordinal, boolean hasMatched) throws IOException {
    boolean shrank = false;
    while (split == null || !split.isSpilled(buildKey.code())) {
      if (table.add(buildKey, row, ordinal, hasMatched)) {
        return true;
      }
      shrink();
      shrank = true;
    }
    split.writeBuildRow(buildKey.code(), row, ordinal, hasMatched);
    if (shrank && split.isAllSpilled()) {
      split = widened(split);
    }
    return true;
  }

  @Override
  void finishBuilding() throws IOException {
    while (!table.seal()) {
      shrink();
    }
    if (split != null) {
      split.finishBuildSide();
    }
    if (followsSpill()) {
      memory.keepSpare();
    }
  }

  @Override
  boolean mayHold(long code) {
    probeRowWaits = split != null && split.isSpilled(code);
    return !probeRowWaits;
  }

  @Override
  boolean defer(UnsafeRow row, long ordinal, boolean hasMatched) throws IOException {
    return probeRowWaits
        && Objects.requireNonNull(split).writeProbeRow(probeKey.code(), row, ordinal, hasMatched);
  }

  @Override
  void finishProbing() throws IOException {
    if (split != null) {
      split.finishProbeSide();
      memory.restoreReserve();
    }
  }

  /**
   * Once probing has begun, the caller may be looking at a record, so none may move and the whole
   * table goes. Its rows have met the probe rows so far, and will meet the rest in their batches.
   */
  @Override
  void giveWay() throws IOException {
    if (rows.count() == 0) {
      return;
    }
    if (phase == Phase.BUILD) {
      shrink();
      return;
    }
    if (phase == Phase.PROBE && cursor != NONE) {
      saveRemainingPairs(Objects.requireNonNull(probeRow));
    }
    split().spillAll(rows, phase == Phase.PROBE ? rows.first() : cursor);
    cursor = NONE;
    table.clear(shown);
  }

  @Override
  boolean followsSpill() {
    return split != null || depth > 0;
  }

  @Override
  void dropFilter() {
    if (split != null) {
      split.dropFilter();
    }
  }

  @Override
  void addBatchesTo(Collection<Batch> waiting) {
    if (split != null) {
      split.addBatchesTo(waiting);
    }
    if (interrupted != null) {
      waiting.add(interrupted);
    }
  }

  /** The copies are marked as matched, so that their batch returns its pairs and nothing else. */
  private void saveRemainingPairs(UnsafeRow row) throws IOException {
    Batch batch = Batch.empty(join, files, Split.blockSize(files, 0), depth + 1);
    UnsafeRow view = new UnsafeRow(join.side(buildsLeft).fields);
    // Like all build rows, they are written in the order in which they came.
    long oldest = join.meetsOldestFirst() ? cursor : rows.reverseChain(cursor);
    for (long address = oldest; address != NONE; address = rows.link(address)) {
      if (meet(row, address, view)) {
        batch.side(buildsLeft).add(probeKey.code(), view, rows.ordinal(address), true);
      }
    }
    batch.side(buildsLeft).finish();
    batch.side(!buildsLeft).add(probeKey.code(), row, probeOrdinal, true);
    batch.side(!buildsLeft).finish();
    interrupted = batch;
  }

  private void shrink() throws IOException {
    memory.lowerCeiling();
    split().spillSome(table);
  }

  /**
   * Not even one batch has fitted, so each would have to be split again, with its probe rows. The
   * empty table's memory can buffer more batches instead, which costs a copy of the rows so far.
   */
  private Split widened(Split narrow) throws IOException {
    if (narrow.gainsFrom(memory.largestReserve())) {
      memory.enlargeReserve();
      if (narrow.gainsFrom(memory.reserve())) {
        return narrow.widen(memory.reserve(), buildKey);
      }
      memory.restoreReserve();
    }
    return narrow;
  }

  private Split split() {
    if (split == null) {
      split = new Split(join, buildsLeft, depth, files, memory.reserve());
    }
    return split;
  }
}
