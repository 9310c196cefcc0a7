/** Runs the workloads in Flink. */
@NullMarked
package io.spillpack.harness.flink;

import org.jspecify.annotations.NullMarked;
