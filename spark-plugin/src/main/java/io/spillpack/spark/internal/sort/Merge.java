package io.spillpack.spark.internal.sort;

import java.io.IOException;
import java.util.List;
import java.util.Objects;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.jspecify.annotations.Nullable;

/**
 * Merges runs through a tree of losers. Of equal rows, the one from the earlier run comes first.
 * Each run's current row keeps the words that comparisons have needed, so none is computed twice.
 */
final class Merge implements SortedRows {
  private final SortKeys keys;
  private final Head[] heads;

  // Beside the heads, since these decide most comparisons. An ended run has the highest of both.
  private final long[] firstWords;
  private final long[] secondWords;

  /** Run {@code r} is the leaf {@code heads.length + r}, and node 0 holds the winner. */
  private final int[] losers;

  private boolean started;

  Merge(SortKeys keys, List<? extends SortedRows> runs) {
    this.keys = keys;
    this.heads = runs.stream().map(Head::new).toArray(Head[]::new);
    this.firstWords = new long[heads.length];
    this.secondWords = new long[heads.length];
    this.losers = new int[heads.length];
  }

  @Override
  public @Nullable UnsafeRow next() throws IOException {
    losers[0] = started ? replay(losers[0]) : play(1);
    started = true;
    return heads[losers[0]].row;
  }

  @Override
  public long firstWord() {
    return firstWords[losers[0]];
  }

  /** Reads the first row of each run below a node, and returns their winner. */
  private int play(int node) throws IOException {
    if (node >= heads.length) {
      advance(node - heads.length);
      return node - heads.length;
    }
    int left = play(2 * node);
    int right = play(2 * node + 1);
    boolean leftWins = precedes(left, right) != 0;
    losers[node] = leftWins ? right : left;
    return leftWins ? left : right;
  }

  /** Reads the next row of the last winner, and returns the new one. */
  private int replay(int run) throws IOException {
    advance(run);
    int winner = run;
    for (int node = (heads.length + run) / 2; node > 0; node /= 2) {
      int rival = losers[node];
      // Who wins is a toss-up, so the two are swapped through a mask and not in a branch.
      int difference = (rival ^ winner) & precedes(rival, winner);
      losers[node] = rival ^ difference;
      winner ^= difference;
    }
    return winner;
  }

  /** Returns all ones if {@code left < right}, or else zero. */
  private static int below(long left, long right) {
    long difference = left - right;
    return (int) ((difference ^ ((left ^ right) & (difference ^ left))) >> (Long.SIZE - 1));
  }

  private void advance(int run) throws IOException {
    Head head = heads[run];
    UnsafeRow row = head.run.next();
    head.row = row;
    head.known = 0;
    firstWords[run] = row == null ? Long.MAX_VALUE : head.run.firstWord();
    secondWords[run] = row == null ? Long.MAX_VALUE : keys.secondWord(row, firstWords[run]);
  }

  /** Returns all ones if a run's row comes before another's, or else zero. */
  private int precedes(int run, int other) {
    if (firstWords[run] != firstWords[other]) {
      return below(firstWords[run], firstWords[other]);
    }
    if (secondWords[run] != secondWords[other]) {
      return below(secondWords[run], secondWords[other]);
    }
    int order = breakTie(heads[run], heads[other], firstWords[run]);
    return below(order == 0 ? run - other : order, 0);
  }

  private int breakTie(Head left, Head right, long firstWord) {
    if (left.row == null || right.row == null) {
      return Boolean.compare(left.row == null, right.row == null);
    }
    // While their words are equal, both rows have their next at the same place, or neither has one.
    int index = 1;
    for (; left.reaches(index, firstWord) && right.reaches(index, firstWord); index++) {
      if (left.words[index] != right.words[index]) {
        return Long.compare(left.words[index], right.words[index]);
      }
    }
    boolean areEqual = keys.wordsDecide && index < SortKeys.MOST_WORDS;
    return areEqual ? 0 : keys.compareAsSpark(left.row, right.row);
  }

  private final class Head {
    final SortedRows run;
    final long[] words = new long[SortKeys.MOST_WORDS];
    @Nullable UnsafeRow row;

    /** How many of the row's words have been computed. */
    int known;

    // Where its next word is.
    private int column;
    private int position;

    Head(SortedRows run) {
      this.run = run;
    }

    /** Returns whether the row has this word, which is at most one past those that are known. */
    boolean reaches(int index, long firstWord) {
      if (index < known) {
        return true;
      }
      if (known == 0) {
        column = 0;
        position = KeyColumn.START;
        if (keys.columns.length > 0) {
          append(firstWord);
        }
      }
      if (column == keys.columns.length || index == words.length) {
        return false;
      }
      append(keys.columns[column].word(Objects.requireNonNull(row), position));
      return true;
    }

    private void append(long word) {
      words[known++] = word;
      position = keys.columns[column].after(word, position);
      if (position == KeyColumn.END) {
        column++;
        position = KeyColumn.START;
      }
    }
  }
}
