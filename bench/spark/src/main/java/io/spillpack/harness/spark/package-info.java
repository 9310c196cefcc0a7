/** Runs the workloads in Spark. */
@NullMarked
package io.spillpack.harness.spark;

import org.jspecify.annotations.NullMarked;
