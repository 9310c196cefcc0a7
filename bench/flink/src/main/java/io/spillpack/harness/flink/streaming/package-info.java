/** Streaming jobs in the manner of the Nexmark suite, and the benchmark of their network. */
@NullMarked
package io.spillpack.harness.flink.streaming;

import org.jspecify.annotations.NullMarked;
