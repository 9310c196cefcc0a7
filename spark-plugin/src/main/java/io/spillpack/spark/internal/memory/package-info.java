/**
 * Task memory for operators that give it back when others ask. {@link
 * io.spillpack.spark.internal.memory.OperatorMemory} explains its use. Not part of the promised
 * API.
 */
@NullMarked
package io.spillpack.spark.internal.memory;

import org.jspecify.annotations.NullMarked;
