/**
 * Spillpack for Apache Spark: {@link io.spillpack.spark.SpillpackPlugin}, or {@link
 * io.spillpack.spark.SpillpackCodec} alone.
 *
 * <p>The same class files run on Scala 2.12 and 2.13, so nothing here calls a Spark method that has
 * a Scala {@code Seq} in its signature.
 */
@NullMarked
package io.spillpack.spark;

import org.jspecify.annotations.NullMarked;
