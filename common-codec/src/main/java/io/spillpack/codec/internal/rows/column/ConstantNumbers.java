package io.spillpack.codec.internal.rows.column;

import io.spillpack.CorruptDataException;
import java.util.Arrays;

/** One number for the whole column. Variant 0 is zero, and takes no more bytes. */
final class ConstantNumbers extends NumberEncoding {
  static final int ZERO = 0;

  ConstantNumbers(int firstTag) {
    super("constant", firstTag, 2);
  }

  @Override
  boolean tryWrite(NumberColumn column, ColumnWriter writer) {
    if (column.width > 0) {
      return false;
    }
    writer.writeTag(this, column.min == 0 ? ZERO : 1);
    if (column.min != 0) {
      writer.writeSigned(column.min);
    }
    return true;
  }

  @Override
  void read(ColumnReader reader, int variant, long[] numbers, int count)
      throws CorruptDataException {
    Arrays.fill(numbers, 0, count, variant == ZERO ? 0 : reader.readSigned());
  }
}
