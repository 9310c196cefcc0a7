/**
 * The writer and the reader of SQL's exchanges.
 *
 * <p>The bytes are those that Spark's row serializer would give the codec: each row after its
 * length as a big-endian int, and each partition one stream of frames. So Spark's own reader can
 * read what this writer wrote, and the other way round.
 *
 * <p>On its way out a row waits among the {@link io.spillpack.spark.internal.shuffle.PendingRows},
 * until its partition has a block. That block's frame waits in memory or in a spill, and is then
 * copied to the data file. {@link io.spillpack.spark.internal.shuffle.ShuffleBuffer} moves it
 * along.
 */
@NullMarked
package io.spillpack.spark.internal.shuffle;

import org.jspecify.annotations.NullMarked;
