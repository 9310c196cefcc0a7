/** The row codec: finds an engine's records in a block, and hands their rows to the columns. */
@NullMarked
package io.spillpack.codec.internal.rows;

import org.jspecify.annotations.NullMarked;
