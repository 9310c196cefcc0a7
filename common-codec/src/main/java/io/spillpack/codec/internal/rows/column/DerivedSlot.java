package io.spillpack.codec.internal.rows.column;

import io.spillpack.CorruptDataException;

/**
 * A slot that follows from earlier ones, as a delivery date does from an order date, or a total
 * from a price and a quantity. Only the difference from that prediction is stored.
 */
final class DerivedSlot extends SlotEncoding {
  private static final int NEAR = 0;
  private static final int SUM = 1;
  private static final int DIFFERENCE = 2;
  private static final int PRODUCT = 3;

  /** How many slots back the search goes for one operand, and for two. */
  private static final int NEAR_WINDOW = 48;

  private static final int PAIR_WINDOW = 14;
  private static final int SAMPLES = 8;

  DerivedSlot(int firstTag) {
    super("derived", firstTag, 4);
  }

  @Override
  boolean tryWrite(Table table, ColumnWriter writer) {
    if (table.presentCount < SAMPLES
        || table.slotBits >>> 4 == 0
        || table.slot == table.nullWords) {
      return false;
    }
    long[] rows = writer.stack.take(SAMPLES);
    long[] words = table.words[table.slot];
    int steps = 0;
    int spread = 0;
    for (int sample = 0; sample < SAMPLES; sample++) {
      int index =
          NumberColumn.sampleIndex(sample + 1, table.presentCount - 1) % (table.presentCount - 1);
      rows[sample] = table.present[index + 1];
      steps +=
          NumberColumn.magnitude(words[(int) rows[sample]] - words[(int) table.present[index]]);
    }
    for (int sample = 0; sample < SAMPLES; sample++) {
      spread +=
          NumberColumn.magnitude(
              words[(int) rows[sample]] - words[(int) rows[(sample + 1) % SAMPLES]]);
    }
    if (spread == 0) {
      return false;
    }
    int ownBits = Math.min(steps, spread);
    if (table.presentCount >= 64 && ownBits >= 4 * SAMPLES && tryPairs(table, writer, rows)) {
      return true;
    }
    // A copy is always worth taking. Anything else must save over a bit a row.
    int bestBits = Math.max(1, ownBits - SAMPLES * 3 / 2);
    int best = -1;
    for (int other = table.slot - 1;
        other >= Math.max(table.nullWords, table.slot - NEAR_WINDOW);
        other--) {
      int bits =
          table.hasData(other) ? bestBits : residualBits(words, table.words[other], rows, bestBits);
      if (bits < bestBits) {
        bestBits = bits;
        best = other;
      }
    }
    return best >= 0 && write(table, writer, NEAR, best, best);
  }

  /**
   * Returns the bits by which the differences from another slot vary in the sample, up to a limit.
   */
  private static int residualBits(long[] words, long[] others, long[] rows, int limit) {
    int row = (int) rows[SAMPLES - 1];
    long previous = words[row] - others[row];
    int bits = 0;
    for (int sample = 0; sample < SAMPLES; sample++) {
      row = (int) rows[sample];
      long residual = words[row] - others[row];
      bits += NumberColumn.magnitude(residual - previous);
      previous = residual;
      if (sample == 2 && bits * SAMPLES > limit * 4) {
        return limit;
      }
    }
    return bits;
  }

  /** Looks for two slots that give this one exactly, first in a single row, as most pairs fail. */
  private boolean tryPairs(Table table, ColumnWriter writer, long[] rows) {
    long[] words = table.words[table.slot];
    int probe = (int) rows[0];
    for (int sample = 1; sample < SAMPLES; sample++) {
      probe =
          Math.abs(words[(int) rows[sample]]) > Math.abs(words[probe]) ? (int) rows[sample] : probe;
    }
    int first = Math.max(table.nullWords, table.slot - PAIR_WINDOW);
    long[] operands = writer.stack.take(PAIR_WINDOW);
    for (int slot = first; slot < table.slot; slot++) {
      operands[slot - first] = table.words[slot][probe];
    }
    long wanted = words[probe];
    for (int left = table.slot - 1; left >= first; left--) {
      for (int right = table.slot - 1; right >= first; right--) {
        long leftWord = operands[left - first];
        long rightWord = operands[right - first];
        if (leftWord + rightWord != wanted
            && leftWord - rightWord != wanted
            && leftWord * rightWord != wanted) {
          continue;
        }
        for (int operation = SUM; operation <= PRODUCT; operation++) {
          if (holds(table, operation, left, right, rows)) {
            return write(table, writer, operation, left, right);
          }
        }
      }
    }
    return false;
  }

  /** Allows one miss, since an operand may be NULL. */
  private static boolean holds(Table table, int operation, int left, int right, long[] rows) {
    int misses = table.hasData(left) || table.hasData(right) ? SAMPLES : 0;
    for (int sample = 0; sample < SAMPLES && misses < 2; sample++) {
      int row = (int) rows[sample];
      misses +=
          table.words[table.slot][row]
                  == predict(operation, table.words[left][row], table.words[right][row])
              ? 0
              : 1;
    }
    return misses < 2;
  }

  private boolean write(Table table, ColumnWriter writer, int operation, int left, int right) {
    writer.writeTag(this, operation);
    writer.writeVarint(table.slot - left);
    if (operation != NEAR) {
      writer.writeVarint(table.slot - right);
    }
    long[] words = table.words[table.slot];
    long[] lefts = table.words[left];
    long[] rights = table.words[right];
    long[] residuals = writer.stack.take(table.count);
    for (int row = 0; row < table.count; row++) {
      residuals[row] = words[row] - predict(operation, lefts[row], rights[row]);
    }
    writer.writeNumbers(table.gather(residuals, writer.stack), table.presentCount, Encodings.TYPED);
    return true;
  }

  private static long predict(int operation, long left, long right) {
    return operation == NEAR
        ? left
        : operation == SUM ? left + right : operation == DIFFERENCE ? left - right : left * right;
  }

  @Override
  void read(ColumnReader reader, int operation, Table table, long[] data)
      throws CorruptDataException {
    long[] lefts = table.words[table.readEarlierSlot(reader)];
    long[] rights = operation == NEAR ? lefts : table.words[table.readEarlierSlot(reader)];
    long[] words = table.words[table.slot];
    reader.readNumbers("differences", words, table.presentCount);
    for (int index = 0; index < table.presentCount; index++) {
      int row = (int) table.present[index];
      words[index] += predict(operation, lefts[row], rights[row]);
    }
    table.spread(words, reader.stack);
  }
}
