package io.spillpack.spark.internal.sort;

import java.util.Arrays;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/**
 * The first few numeric keys in one word, each in as many bits as its range in these rows needs. A
 * customer, a day and a line number then take one round of sorting, and not three.
 */
final class PackedKeys {
  private static final int MOST_COLUMNS = 6;

  private final KeyColumn[] columns;

  // Over the words that are not a NULL's.
  private final long[] least;
  private final long[] most;

  private final int[] bits;

  /** How many columns can still be packed, and after {@link #plan} how many are. */
  private int count;

  PackedKeys(SortKeys keys) {
    int numbers = 0;
    while (numbers < Math.min(keys.columns.length, MOST_COLUMNS)
        && !keys.columns[numbers].isBytes()
        && !keys.columns[numbers].isComputed()) {
      numbers++;
    }
    this.columns = keys.columns;
    this.count = numbers < 2 ? 0 : numbers;
    this.least = new long[count];
    this.most = new long[count];
    this.bits = new int[count];
    Arrays.fill(least, Long.MAX_VALUE);
    Arrays.fill(most, Long.MIN_VALUE);
  }

  /** Catches up with the rows that it has not been shown. */
  void observeAll(SortPages pages, UnsafeRow row) {
    for (long address = pages.first();
        count > 0 && address != SortPages.NONE;
        address = pages.after(address)) {
      observe(pages.point(row, address));
    }
  }

  void observe(UnsafeRow row) {
    for (int index = 0; index < count; index++) {
      KeyColumn column = columns[index];
      long word = column.word(row, KeyColumn.START);
      if (column.after(word, KeyColumn.START) == KeyColumn.END) {
        least[index] = Math.min(least[index], word);
        most[index] = Math.max(most[index], word);
      } else if (!column.isNull(row)) {
        // This value needs more than one word.
        count = index;
      }
    }
  }

  /** Returns how many keys {@link #word} settles, once all rows are seen. It may be none. */
  int plan() {
    int free = Long.SIZE - 1;
    for (int index = 0; index < count; index++) {
      least[index] = Math.min(least[index], most[index]);
      long range = most[index] - least[index];
      // A NULL takes the code just below the range or the one just above it.
      bits[index] = range < 0 ? Long.SIZE : Long.SIZE - Long.numberOfLeadingZeros(range + 2);
      free -= bits[index];
      if (free < 0) {
        count = index;
      }
    }
    count = count < 2 ? 0 : count;
    return count;
  }

  long word(UnsafeRow row) {
    long packed = 0;
    for (int index = 0; index < count; index++) {
      long word = columns[index].word(row, KeyColumn.START);
      long code = word == Long.MIN_VALUE ? 0 : Math.min(word, most[index] + 1) - least[index] + 1;
      packed = (packed << bits[index]) | code;
    }
    return packed;
  }
}
