/** Runs a workload under a codec in an engine's own JVM, for the demo and the benchmarks. */
@NullMarked
package io.spillpack.harness.trial;

import org.jspecify.annotations.NullMarked;
