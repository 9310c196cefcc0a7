/**
 * The column encodings of the row codec.
 *
 * <p>A column is a {@code long[]} and a count. It holds <i>numbers</i>, or <i>values</i>: byte
 * strings, each as a {@link io.spillpack.codec.internal.rows.column.Span}. An encoding turns a
 * column into smaller ones and hands those back to the writer, so encodings nest. A row is a value
 * too, and its encoding makes a column of each <i>slot</i>, which is a word of its fixed part.
 *
 * <p>The encodings call one another through the writer and the reader, which is why they share one
 * package. Start with {@code ColumnWriter}, then read {@code RowValues}. This is the map:
 *
 * <dl>
 *   <dt>The way in and out
 *   <dd>{@code ColumnWriter} and {@code ColumnReader} hold the state of one block. The reader is a
 *       {@code PayloadReader}, and rebuilds values in an {@code Arena}. {@code ColumnStack} lends
 *       them scratch columns, and {@code Limits} bounds what a block may ask of a reader. {@code
 *       ReadTrail} knows which columns a reader is in, for errors and reports. A {@code RowTarget}
 *       lets a reader rebuild rows in the block itself.
 *   <dt>The list of encodings
 *   <dd>{@code Encodings} gives each {@code Encoding} its tags, and its place in the order in which
 *       a writer tries them.
 *   <dt>What an encoding is shown
 *   <dd>A {@code Column} is a {@code NumberColumn}, a {@code ValueColumn}, or the current slot of
 *       {@code RowSlots}. Each has the few statistics that the encodings choose by.
 *   <dt>Encodings of numbers, each a {@code NumberEncoding}
 *   <dd>{@code ConstantNumbers}, {@code SparseNumbers}, {@code RunNumbers}, {@code
 *       DictionaryNumbers} and {@code FollowingNumbers} remove repeats, and {@code FlippedNumbers}
 *       lists the odd bits in sets of flags. {@code DecimalNumbers}, {@code SignedNumbers}, {@code
 *       ScaledNumbers}, {@code DeltaNumbers}, {@code FloatNumbers} and {@code SplitNumbers} make
 *       numbers smaller. {@code PatchedNumbers}, {@code BinnedNumbers} and {@code PackedNumbers}
 *       write the bits.
 *   <dt>Encodings of values, each a {@code ValueEncoding}
 *   <dd>{@code RowValues}, {@code ArrayValues}, {@code MapValues} and {@code UnscaledValues} take
 *       an engine's types apart. {@code DictionaryValues}, {@code FollowingValues}, {@code
 *       RepeatValues} and {@code AffixValues} remove repeats. {@code DigitValues} and {@code
 *       HexValues} turn text into numbers, and {@code VectorValues} finds floats in any bytes.
 *       {@code TextValues} leaves the rest to the block's text.
 *   <dt>Encodings of slots, each a {@code SlotEncoding}
 *   <dd>{@code PointerSlot} and {@code TimestampSlot} follow a slot to the row's variable data.
 *       {@code DerivedSlot} computes a slot from earlier ones.
 *   <dt>What the encodings share
 *   <dd>{@code Shape} and {@code EngineRowShape} guess what a schema would tell, unless a {@code
 *       SparkRowShape} knows it. {@code Pointers} reads the engines' pointers, and {@code Words}
 *       copies numbers in bulk. {@code CodeTable} numbers the distinct entries of a column, and
 *       {@code RecentCodes} keeps those numbers for the columns that follow it.
 * </dl>
 */
@NullMarked
package io.spillpack.codec.internal.rows.column;

import org.jspecify.annotations.NullMarked;
