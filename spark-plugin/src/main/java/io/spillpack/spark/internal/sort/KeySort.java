package io.spillpack.spark.internal.sort;

import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.util.collection.Sorter;
import org.apache.spark.util.collection.unsafe.sort.UnsafeSortDataFormat;

/** Puts the rows that are in memory in order: by one word, and each group of ties by the next. */
final class KeySort {
  /** A killed task is noticed at the next group of this many rows. */
  private static final int MANY_ROWS = 1024;

  private final SortKeys keys;
  private final SortPages pages;
  private final Entries entries;
  private final RadixSort radix;
  private final Runnable cancellationCheck;
  private final UnsafeRow row;
  private final UnsafeRow otherRow;

  KeySort(SortKeys keys, SortPages pages, Entries entries, int fields, Runnable cancellationCheck) {
    this.keys = keys;
    this.pages = pages;
    this.entries = entries;
    this.radix = new RadixSort(entries);
    this.cancellationCheck = cancellationCheck;
    this.row = new UnsafeRow(fields);
    this.otherRow = new UnsafeRow(fields);
  }

  /** Fills the entries with all rows of the pages, in order. */
  void sort(PackedKeys packed) {
    int count = pages.count();
    int packedColumns = packed.plan();
    long address = pages.first();
    for (int index = 0; index < count; index++, address = pages.after(address)) {
      long word = packedColumns > 0 ? packed.word(pages.point(row, address)) : pages.key(address);
      entries.set(index, address, word);
    }
    if (keys.columns.length == 0) {
      sortAsSpark(0, count);
    } else if (packedColumns == 0) {
      sortByWords(0, count, 0, KeyColumn.START, 1);
    } else {
      radix.sort(0, count);
      for (int from = 0, to; from < count && !decide(packedColumns); from = to) {
        to = endOfTies(from, count);
        if (to - from > 1) {
          sortTies(from, to, packedColumns, KeyColumn.START, 1);
        }
      }
    }
  }

  /** The entries hold this column's words at this position. */
  private void sortByWords(int start, int end, int column, int position, int depth) {
    KeyColumn key = keys.columns[column];
    radix.sort(start, end);
    for (int from = start, to; from < end; from = to) {
      to = endOfTies(from, end);
      if (to - from > 1) {
        int next = key.after(entries.word(from), position);
        if (next == KeyColumn.END) {
          sortTies(from, to, column + 1, KeyColumn.START, depth);
        } else {
          boolean mayShareMore = to - from == end - start && key.isBytes() && !key.isComputed();
          sortTies(from, to, column, mayShareMore ? skipCommon(from, to, key, next) : next, depth);
        }
      }
    }
  }

  /** Sorts rows that are equal up to this position of this column. */
  private void sortTies(int from, int to, int column, int position, int depth) {
    if (decide(column)) {
      return;
    }
    if (to - from >= MANY_ROWS) {
      cancellationCheck.run();
    }
    if (column == keys.columns.length || depth == SortKeys.MOST_WORDS) {
      sortAsSpark(from, to);
      return;
    }
    KeyColumn key = keys.columns[column];
    for (int batch = from; batch < to; batch += SortPages.TOUCHED_AT_ONCE) {
      int end = Math.min(to, batch + SortPages.TOUCHED_AT_ONCE);
      pages.touch(entries, batch, end);
      for (int index = batch; index < end; index++) {
        entries.setWord(index, key.word(pages.point(row, entries.address(index)), position));
      }
    }
    sortByWords(from, to, column, position, depth + 1);
  }

  /** A word that told no rows apart is likely the start of a long prefix, as in URLs. */
  private int skipCommon(int from, int to, KeyColumn key, int position) {
    pages.point(otherRow, entries.address(from));
    int common = Integer.MAX_VALUE;
    for (int index = to - 1; index > from && common > position; index--) {
      pages.point(row, entries.address(index));
      common = key.endOfCommonBytes(row, otherRow, position, common);
    }
    return common;
  }

  /** Returns whether rows are equal if they tie on this many columns. */
  private boolean decide(int columns) {
    return columns == keys.columns.length && keys.wordsDecide;
  }

  private int endOfTies(int from, int end) {
    long word = entries.word(from);
    int to = from + 1;
    while (to < end && entries.word(to) == word) {
      to++;
    }
    return to;
  }

  /** This is the stable TimSort that Spark's sorter runs. */
  private void sortAsSpark(int from, int to) {
    new Sorter<>(new UnsafeSortDataFormat(entries.scratch().asSparks()))
        .sort(
            entries.asSparks(),
            from,
            to,
            (left, right) -> {
              cancellationCheck.run();
              return keys.compareAsSpark(
                  pages.point(row, left.recordPointer), pages.point(otherRow, right.recordPointer));
            });
  }
}
