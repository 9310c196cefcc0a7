/**
 * The column encodings of the row codec.
 *
 * <p>A column is a {@code long[]} and a count. It holds <i>numbers</i>, or <i>values</i>: byte
 * strings, each as a {@link io.spillpack.codec.internal.rows.column.Span}. An encoding turns a
 * column into smaller ones and hands those back to the writer, so encodings nest. A row is a value
 * too, and its encoding makes a column of each <i>slot</i>. {@code Encodings} lists them all.
 */
@NullMarked
package io.spillpack.codec.internal.rows.column;

import org.jspecify.annotations.NullMarked;
