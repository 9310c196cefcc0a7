package io.spillpack.codec.internal.rows.column;

import io.spillpack.CorruptDataException;

/** A way to store a column of numbers. Stateless. */
abstract class NumberEncoding extends Encoding {
  NumberEncoding(String name, int firstTag, int variants) {
    super(name, firstTag, variants);
  }

  /** Writes the column, tag first, if this encoding suits it. Otherwise it writes nothing. */
  abstract boolean tryWrite(NumberColumn column, ColumnWriter writer);

  /**
   * Reads what follows the tag into the first {@code count} numbers, of which there is one or more.
   */
  abstract void read(ColumnReader reader, int variant, long[] numbers, int count)
      throws CorruptDataException;
}
