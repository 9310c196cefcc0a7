package io.spillpack.codec.internal.rows.column;

import io.spillpack.CorruptDataException;

/** A way to store a column of byte strings. Stateless. */
abstract class ValueEncoding extends Encoding {
  ValueEncoding(String name, int firstTag, int variants) {
    super(name, firstTag, variants);
  }

  /** Writes the column, tag first, if this encoding suits it. Otherwise it writes nothing. */
  abstract boolean tryWrite(ValueColumn column, ColumnWriter writer);

  /** Reads what follows the tag, and gives {@code count} spans of {@link ColumnReader#arena}. */
  abstract void read(ColumnReader reader, int variant, long[] spans, int count)
      throws CorruptDataException;
}
