/** PostgreSQL's pglz, byte for byte, and the compressed TOAST values that hold it. */
@NullMarked
package io.spillpack.codec.pglz;

import org.jspecify.annotations.NullMarked;
