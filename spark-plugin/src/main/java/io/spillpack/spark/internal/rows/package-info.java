/**
 * Where operators keep rows: in pages of memory, and in temporary files. Not part of the promised
 * API.
 */
@NullMarked
package io.spillpack.spark.internal.rows;

import org.jspecify.annotations.NullMarked;
