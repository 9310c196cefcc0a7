package io.spillpack.spark.internal.sort;

import java.util.Arrays;

/**
 * Sorts entries by their words, stably, from the highest bit in which they differ. Each level takes
 * at least five bits, so no input needs more than 13 levels.
 */
final class RadixSort {
  /** Up to this many entries are sorted by insertion. */
  private static final int FEW = 24;

  /** More buckets than this would not keep their ends in the processor's cache. */
  private static final int MOST_BITS = 11;

  private static final int MOST_LEVELS = 13;

  private final Entries entries;
  private final int[][] endsByLevel = new int[MOST_LEVELS][0];

  RadixSort(Entries entries) {
    this.entries = entries;
  }

  void sort(int from, int to) {
    if (to - from <= FEW) {
      insertEach(from, to);
    } else {
      sort(from, to, 0);
    }
  }

  private void sort(int from, int to, int level) {
    long least = entries.word(from);
    long most = least;
    long previous = least;
    int falls = 0;
    for (int index = from + 1; index < to; index++) {
      long word = entries.word(index);
      least = Math.min(least, word);
      most = Math.max(most, word);
      falls += word < previous ? 1 : 0;
      previous = word;
    }
    if (falls == to - from - 1) {
      reverse(from, to);
    } else if (falls > 0) {
      int width = Long.SIZE - Long.numberOfLeadingZeros(most - least);
      int bits = Math.min(Integer.SIZE - Integer.numberOfLeadingZeros(to - from), MOST_BITS);
      int shift = Math.max(0, width - bits);
      int buckets = (int) ((most - least) >>> shift) + 1;
      int[] ends = count(from, to, least, shift, buckets, level);
      scatter(from, to, least, shift, ends);
      if (shift > 0) {
        sortBuckets(from, ends, buckets, level);
      }
    }
  }

  /** Returns where each bucket starts, counted from the start of the range. */
  private int[] count(int from, int to, long least, int shift, int buckets, int level) {
    if (endsByLevel[level].length <= buckets) {
      endsByLevel[level] = new int[2 * Integer.highestOneBit(buckets)];
    }
    int[] starts = endsByLevel[level];
    Arrays.fill(starts, 0, buckets + 1, 0);
    for (int index = from; index < to; index++) {
      starts[(int) ((entries.word(index) - least) >>> shift) + 1]++;
    }
    for (int bucket = 1; bucket < buckets; bucket++) {
      starts[bucket] += starts[bucket - 1];
    }
    return starts;
  }

  /** Turns each bucket's start into its end. */
  private void scatter(int from, int to, long least, int shift, int[] places) {
    Entries scratch = entries.scratch();
    for (int index = from; index < to; index++) {
      long word = entries.word(index);
      scratch.set(places[(int) ((word - least) >>> shift)]++, entries.address(index), word);
    }
    entries.copyFrom(scratch, from, to);
  }

  /** Neighbouring small buckets go through one insertion, in which no entry leaves its bucket. */
  private void sortBuckets(int from, int[] ends, int buckets, int level) {
    int firstSmall = from;
    int start = from;
    for (int bucket = 0; bucket < buckets; bucket++) {
      int end = from + ends[bucket];
      if (end - start > FEW) {
        insertEach(firstSmall, start);
        sort(start, end, level + 1);
        firstSmall = end;
      }
      start = end;
    }
    insertEach(firstSmall, start);
  }

  private void insertEach(int from, int to) {
    for (int index = from + 1; index < to; index++) {
      long word = entries.word(index);
      if (entries.word(index - 1) > word) {
        long address = entries.address(index);
        int place = index;
        do {
          entries.set(place, entries.address(place - 1), entries.word(place - 1));
        } while (--place > from && entries.word(place - 1) > word);
        entries.set(place, address, word);
      }
    }
  }

  private void reverse(int from, int to) {
    for (int low = from, high = to - 1; low < high; low++, high--) {
      long address = entries.address(low);
      long word = entries.word(low);
      entries.set(low, entries.address(high), entries.word(high));
      entries.set(high, address, word);
    }
  }
}
