/** {@code spillpack check}: examines an installation in Flink. */
@NullMarked
package io.spillpack.cli.check;

import org.jspecify.annotations.NullMarked;
