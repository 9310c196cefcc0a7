/** {@code spillpack pglz}: writes and reads PostgreSQL's bare streams. */
@NullMarked
package io.spillpack.cli.pglz;

import org.jspecify.annotations.NullMarked;
