package io.spillpack.codec.internal.rows.column;

import io.spillpack.CorruptDataException;

/** The first number, and the step from each to the next. */
final class DeltaNumbers extends NumberEncoding {
  /** The bits that it must save on each number to be worth its time. */
  private static final float LEAST_GAIN = 1.5f;

  DeltaNumbers(int firstTag) {
    super("delta", firstTag, 1);
  }

  @Override
  boolean tryWrite(NumberColumn column, ColumnWriter writer) {
    int count = column.count;
    // Wide steps between doubles save less than splitting the doubles does.
    boolean wideSteps = column.width > 52 && column.deltaBits > 36;
    if (count < 8 || column.width < 3 || wideSteps) {
      return false;
    }
    float gain = column.centeredBits - column.deltaBits;
    if (gain < LEAST_GAIN || gain * count < 24) {
      return false;
    }
    long[] numbers = column.numbers;
    long[] steps = writer.stack.take(count);
    for (int index = 1; index < count; index++) {
      steps[index - 1] = numbers[index] - numbers[index - 1];
    }
    writer.writeTag(this, 0);
    writer.writeSigned(numbers[0]);
    writer.writeNumbers(
        steps,
        count - 1,
        column.excluded
            | bit
            | Encodings.DECIMAL.bit
            | Encodings.SIGNED.bit
            | Encodings.SCALED.bit);
    return true;
  }

  @Override
  void read(ColumnReader reader, int variant, long[] numbers, int count)
      throws CorruptDataException {
    long number = reader.readSigned();
    reader.readNumbers("steps", numbers, count - 1);
    for (int index = 0; index < count; index++) {
      long step = numbers[index];
      numbers[index] = number;
      number += step;
    }
  }
}
