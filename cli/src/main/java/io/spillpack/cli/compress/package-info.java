/** {@code spillpack compress} and {@code decompress}. */
@NullMarked
package io.spillpack.cli.compress;

import org.jspecify.annotations.NullMarked;
