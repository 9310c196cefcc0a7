/**
 * A stable external sort of SQL's rows, in Spark's order.
 *
 * <p>Its one idea is that a key is a sequence of 64-bit words which compare as the key does; see
 * {@link io.spillpack.spark.internal.sort.KeyColumn}. No normalized key is stored. Rows in memory
 * are sorted by radix on their first word, and each group of ties again on its next. A merge
 * compares the same words. So a later key is computed only for rows that tie on the earlier ones,
 * as under Spark's comparator, which gets whatever has no words.
 *
 * <p>{@link io.spillpack.spark.internal.sort.ExternalSort} is the place to start reading.
 */
@NullMarked
package io.spillpack.spark.internal.sort;

import org.jspecify.annotations.NullMarked;
