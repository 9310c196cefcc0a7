/** Spillpack in Flink: the demo's runner, and a DataStream job. */
@NullMarked
package io.spillpack.examples.flink;

import org.jspecify.annotations.NullMarked;
