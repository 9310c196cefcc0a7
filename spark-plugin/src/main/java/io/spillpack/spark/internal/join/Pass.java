package io.spillpack.spark.internal.join;

import static io.spillpack.spark.internal.rows.RowPages.NONE;

import java.io.IOException;
import java.util.Collection;
import java.util.function.BiPredicate;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.errors.QueryExecutionErrors;
import org.jspecify.annotations.Nullable;

/**
 * Loads build rows into a table, probes it with the rows of the other side, and at last returns the
 * build rows that the join wants on their own. A subclass decides what becomes of the rows for
 * which memory is lacking.
 *
 * <p>A row is settled when it has met every row that it could match. Only then may it be returned
 * on its own, so a row that goes to a file takes along whether it has matched.
 */
abstract class Pass implements Result {
  enum Phase {
    BUILD,
    PROBE,
    SETTLE
  }

  final JoinDefinition join;
  final boolean buildsLeft;
  final JoinTable table;
  final BuildRows rows;
  final JoinKey buildKey;
  final JoinKey probeKey;
  final JoinMemory memory;

  private final RowSource buildRows;
  private final RowSource probeRows;
  private final UnsafeRow record;
  private final @Nullable BiPredicate<UnsafeRow, UnsafeRow> condition;
  private final boolean returnsPairs;
  private final boolean marksRecords;

  Phase phase = Phase.BUILD;

  /** The next record to try: of the probe row's key, or of the whole table when settling. */
  long cursor = NONE;

  /** The record that the current result points into, if any. */
  long shown = NONE;

  // The current result. The probe row also stays here while its matches are returned.
  @Nullable UnsafeRow probeRow;
  long probeOrdinal;
  private @Nullable UnsafeRow buildRow;
  private boolean matched;
  private boolean pairing;

  Pass(
      JoinDefinition join,
      boolean buildsLeft,
      RowSource buildRows,
      RowSource probeRows,
      JoinMemory memory,
      JoinTable.Indexing indexing) {
    this.join = join;
    this.buildsLeft = buildsLeft;
    this.buildRows = buildRows;
    this.probeRows = probeRows;
    this.memory = memory;
    boolean distinct = join.oneRightRowPerKey && !buildsLeft;
    this.table = new JoinTable(join, memory, distinct ? JoinTable.Indexing.DISTINCT : indexing);
    this.rows = table.rows();
    this.buildKey = join.side(buildsLeft).key;
    this.probeKey = join.side(!buildsLeft).key;
    this.record = new UnsafeRow(join.side(buildsLeft).fields);
    this.condition = join.condition;
    this.returnsPairs = join.kind.returnsPairs();
    this.marksRecords = join.kind.returnsAlone(buildsLeft);
  }

  /** Takes a build row whose key has been read, or returns false to end the building before it. */
  abstract boolean load(UnsafeRow row, long ordinal, boolean hasMatched) throws IOException;

  /** Makes the table ready for probing. */
  abstract void finishBuilding() throws IOException;

  /**
   * Takes a probe row that has met the table's rows, and whose key has been read. Returns true if
   * it was put aside to meet other build rows later, and false if it is settled.
   */
  abstract boolean defer(UnsafeRow row, long ordinal, boolean hasMatched) throws IOException;

  /** Returns false if the table is known to hold no row with the probe key. */
  abstract boolean mayHold(long code);

  abstract void finishProbing() throws IOException;

  /** Moves rows from memory to disk for another consumer's sake, if there are any that can go. */
  abstract void giveWay() throws IOException;

  /** Returns whether rows have gone to disk, in this pass or on the way to it. */
  abstract boolean followsSpill();

  /** Frees what the pass has on the heap and can do without. */
  abstract void dropFilter();

  /** Hands over the batches that are left to join, once {@link #next} has returned false. */
  abstract void addBatchesTo(Collection<Batch> waiting);

  /** Moves to the next result, and returns false if there is none. */
  final boolean next() throws IOException {
    shown = NONE;
    return (phase == Phase.BUILD && build()) || (phase == Phase.PROBE && probe()) || settle();
  }

  @Override
  public final @Nullable UnsafeRow row(boolean left) {
    return left == buildsLeft ? buildRow : probeRow;
  }

  @Override
  public final long ordinal(boolean left) {
    return left == buildsLeft ? rows.ordinal(shown) : probeOrdinal;
  }

  @Override
  public final boolean matched() {
    return matched;
  }

  /** Returns whether the probe row matches a record with its key, and marks that record if so. */
  final boolean meet(UnsafeRow row, long address, UnsafeRow view) {
    rows.point(view, address);
    if (condition != null
        && !(buildsLeft ? condition.test(view, row) : condition.test(row, view))) {
      return false;
    }
    if (matched && join.kind == JoinKind.LEFT_SINGLE) {
      throw QueryExecutionErrors.scalarSubqueryReturnsMultipleRows();
    }
    if (marksRecords) {
      rows.mark(address);
    }
    return true;
  }

  private boolean build() throws IOException {
    for (UnsafeRow row; (row = buildRows.next()) != null; memory.honourRequests()) {
      if (buildKey.read(row)) {
        if (!load(row, buildRows.ordinal(), buildRows.matched())) {
          break;
        }
      } else if (join.kind.returnsAlone(buildsLeft, false)) {
        buildRow = row;
        return true;
      }
    }
    finishBuilding();
    boolean isEmpty = rows.count() == 0 && !followsSpill();
    phase = isEmpty && join.kind.needsRows(buildsLeft) ? Phase.SETTLE : Phase.PROBE;
    return false;
  }

  private boolean probe() throws IOException {
    while (true) {
      UnsafeRow row = probeRow;
      boolean hasKey = true;
      if (!pairing || row == null) {
        memory.honourRequests();
        row = probeRows.next();
        if (row == null) {
          break;
        }
        matched = probeRows.matched();
        probeOrdinal = probeRows.ordinal();
        hasKey = probeKey.read(row);
        cursor = hasKey && mayHold(probeKey.code()) ? table.find(probeKey) : NONE;
        probeRow = row;
      }
      pairing = returnsPairs && nextPair(row);
      if (pairing) {
        return true;
      }
      if (cursor != NONE) {
        seekMatches(row);
      }
      if (!(hasKey && defer(row, probeOrdinal, matched))
          && join.kind.returnsAlone(!buildsLeft, matched)) {
        buildRow = null;
        return true;
      }
    }
    probeRow = null;
    finishProbing();
    phase = Phase.SETTLE;
    cursor = marksRecords ? rows.first() : NONE;
    return false;
  }

  private boolean nextPair(UnsafeRow row) {
    while (cursor != NONE) {
      long address = cursor;
      cursor = rows.link(address);
      if (meet(row, address, record)) {
        matched = true;
        buildRow = record;
        shown = address;
        return true;
      }
    }
    return false;
  }

  /** Finds out which left rows have a match, for a join that returns no pairs. */
  private void seekMatches(UnsafeRow row) {
    if (buildsLeft) {
      // Records that have matched leave their chain, or each probe row would walk past them again.
      // The first stays, since the index points to it.
      long previous = cursor;
      for (long address = cursor; address != NONE; address = rows.link(address)) {
        if (!rows.isMarked(address) && !meet(row, address, record)) {
          previous = address;
        } else if (address != cursor) {
          rows.setLink(previous, rows.link(address));
        }
      }
    } else {
      for (long address = cursor; address != NONE && !matched; address = rows.link(address)) {
        matched = meet(row, address, record);
      }
    }
    cursor = NONE;
  }

  private boolean settle() {
    while (cursor != NONE) {
      long address = cursor;
      cursor = rows.after(address);
      matched = rows.isMarked(address);
      if (join.kind.returnsAlone(buildsLeft, matched)) {
        buildRow = rows.point(record, address);
        shown = address;
        return true;
      }
    }
    return false;
  }
}
