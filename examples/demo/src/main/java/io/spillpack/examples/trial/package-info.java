/** Runs a workload under a codec in an engine's own JVM, for the demo and the benchmarks. */
@NullMarked
package io.spillpack.examples.trial;

import org.jspecify.annotations.NullMarked;
