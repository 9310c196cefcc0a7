/** Spillpack in Spark: the demo's runner, and a job for spark-submit. */
@NullMarked
package io.spillpack.examples.spark;

import org.jspecify.annotations.NullMarked;
