/** {@code spillpack compare}: samples an engine's files, and measures every codec on them. */
@NullMarked
package io.spillpack.cli.compare;

import org.jspecify.annotations.NullMarked;
