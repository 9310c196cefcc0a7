package io.spillpack.spark.internal.sort;

import io.spillpack.spark.internal.rows.RowPages;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/**
 * Notices rows that arrive in order, or in reverse, and so need no sorting. It compares each with
 * the one before while both are in the cache, and stops at the first pair that rules out both.
 */
final class ArrivalOrder {
  private final SortKeys keys;
  private final SortPages pages;
  private final UnsafeRow previousRow;
  private long previous = RowPages.NONE;
  private long previousWord;
  private boolean isSorted = true;

  /** Strictly so, since reversing equal rows would not be stable. */
  private boolean isReversed = true;

  ArrivalOrder(SortKeys keys, SortPages pages, int fields) {
    this.keys = keys;
    this.pages = pages;
    this.previousRow = new UnsafeRow(fields);
  }

  boolean needsSorting() {
    return !isSorted && !isReversed;
  }

  boolean isSorted() {
    return isSorted;
  }

  /** Sees a row that has just been added at this address. */
  void observe(UnsafeRow row, long firstWord, long address) {
    if (previous != RowPages.NONE) {
      int order =
          previousWord == firstWord
              ? keys.breakTie(pages.point(previousRow, previous), row, firstWord)
              : Long.compare(previousWord, firstWord);
      isSorted &= order <= 0;
      isReversed &= order > 0;
    }
    previous = address;
    previousWord = firstWord;
  }

  /** Fills the entries with all rows of the pages, last first. */
  void listBackwards(Entries entries) {
    int count = pages.count();
    long address = pages.first();
    for (int index = 0; index < count; index++, address = pages.after(address)) {
      entries.set(count - 1 - index, address, 0);
    }
  }
}
