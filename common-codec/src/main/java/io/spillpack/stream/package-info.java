/** An output and an input stream over frames. */
@NullMarked
package io.spillpack.stream;

import org.jspecify.annotations.NullMarked;
