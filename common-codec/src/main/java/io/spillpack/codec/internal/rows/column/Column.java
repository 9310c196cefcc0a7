package io.spillpack.codec.internal.rows.column;

/**
 * Something that is about to be written in the first encoding that takes it.
 *
 * <p>All three kinds are written through one call in {@link ColumnWriter}, which the JIT therefore
 * does not inline. Inlined, the choice was compiled again into each encoding that nests another,
 * and the codec took twice as long to reach its speed.
 *
 * <p>For the same reason, an encoding keeps its hot loops in small methods of their own. The JIT
 * compiles a method as soon as a loop in it is hot, with all else that the method calls.
 */
abstract class Column {
  abstract void write(ColumnWriter writer);
}
