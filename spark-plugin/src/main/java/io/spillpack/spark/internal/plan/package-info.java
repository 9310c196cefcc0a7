/**
 * Puts Spillpack's operators into Spark's plans. The plan nodes and their rules are in
 * src/main/scala. Not part of the promised API.
 */
@NullMarked
package io.spillpack.spark.internal.plan;

import org.jspecify.annotations.NullMarked;
