/**
 * Estimates what Spillpack and zstd would have stored while Spark writes with the user's own codec,
 * in a few MiB for the whole JVM. {@code TaskSample} explains how.
 */
@NullMarked
package io.spillpack.spark.internal.dryrun;

import org.jspecify.annotations.NullMarked;
