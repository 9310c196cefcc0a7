/**
 * A hash join for Spark that spills. {@link io.spillpack.spark.internal.join.HybridHashJoin}
 * explains the algorithm. The package plan puts it into queries. Not part of the promised API.
 */
@NullMarked
package io.spillpack.spark.internal.join;

import org.jspecify.annotations.NullMarked;
