package io.spillpack.codec.internal.rows.column;

/**
 * Works out from a few rows what a schema would tell. A wrong answer costs bytes and never
 * correctness, since whatever does not fit the shape is stored as it is.
 */
public interface Shape {
  /** The shape of Spark's UnsafeRow and Flink's BinaryRowData. */
  Shape ENGINE_ROWS = new EngineRowShape();

  /** Returns how many words the fixed part of the rows has, null bits included: one or more. */
  int fixedWords(byte[] bytes, long[] rows, int count);

  /** Returns how many bits come before the first field's null bit: 0 in Spark and 8 in Flink. */
  int nullBitOffset(byte[] bytes, long[] rows, int count, int fixedWords);

  /** Returns whether a value of whole words has null bits that agree with its fields. */
  boolean looksLikeRow(byte[] bytes, long value);
}
