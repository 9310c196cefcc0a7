/** {@code spillpack inspect}: lists and checks the blocks of a file. */
@NullMarked
package io.spillpack.cli.inspect;

import org.jspecify.annotations.NullMarked;
