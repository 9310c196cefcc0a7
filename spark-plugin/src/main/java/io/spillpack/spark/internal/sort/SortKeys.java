package io.spillpack.spark.internal.sort;

import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.jspecify.annotations.Nullable;

/** The order of one sort: words for as many of its first keys as have them, and Spark's for all. */
public final class SortKeys {
  /**
   * Rows that tie for this many words are left to Spark's comparator. That bounds the depth of the
   * sort, and how often a key is computed.
   */
  static final int MOST_WORDS = 32;

  final KeyColumn[] columns;

  /** Whether rows are equal if all their words are. */
  final boolean wordsDecide;

  private final Supplier<Comparator<InternalRow>> makeComparator;
  private @Nullable Comparator<InternalRow> comparator;

  /** Calls {@code makeComparator}, which generates code, only if it comes to need the result. */
  public SortKeys(
      List<KeyColumn> columns,
      boolean wordsDecide,
      Supplier<Comparator<InternalRow>> makeComparator) {
    this.columns = columns.toArray(new KeyColumn[0]);
    this.wordsDecide = wordsDecide;
    this.makeComparator = makeComparator;
  }

  long firstWord(UnsafeRow row) {
    return columns.length == 0 ? 0 : columns[0].word(row, KeyColumn.START);
  }

  /**
   * Returns the word after this first one, or zero if there is none. It is zero for a computed key
   * too, which may be computed only for rows that tie.
   */
  long secondWord(UnsafeRow row, long firstWord) {
    int position =
        columns.length == 0 ? KeyColumn.END : columns[0].after(firstWord, KeyColumn.START);
    int column = position == KeyColumn.END ? 1 : 0;
    if (column >= columns.length || columns[column].isComputed()) {
      return 0;
    }
    return columns[column].word(row, column == 0 ? position : KeyColumn.START);
  }

  /** Returns whether the first word is worth storing in a run, as Spark stores its prefix. */
  boolean isFirstWordComputed() {
    return columns.length > 0 && columns[0].isComputed();
  }

  /** Compares two rows whose first words are both this one. */
  int breakTie(UnsafeRow left, UnsafeRow right, long firstWord) {
    long leftWord = firstWord;
    long rightWord = firstWord;
    int column = 0;
    int position = KeyColumn.START;
    for (int words = 1; leftWord == rightWord; words++) {
      if (column < columns.length) {
        position = columns[column].after(leftWord, position);
      }
      if (position == KeyColumn.END) {
        column++;
        position = KeyColumn.START;
      }
      if (column == columns.length || words == MOST_WORDS) {
        return column == columns.length && wordsDecide ? 0 : compareAsSpark(left, right);
      }
      leftWord = columns[column].word(left, position);
      rightWord = columns[column].word(right, position);
    }
    return Long.compare(leftWord, rightWord);
  }

  int compareAsSpark(UnsafeRow left, UnsafeRow right) {
    if (comparator == null) {
      comparator = makeComparator.get();
    }
    return comparator.compare(left, right);
  }
}
