/** The parts that {@code bench/run} starts, and what they share. */
@NullMarked
package io.spillpack.benchmarks;

import org.jspecify.annotations.NullMarked;
