/** Measures codecs against one another, for {@code spillpack compare} and the benchmarks. */
@NullMarked
package io.spillpack.cli.race;

import org.jspecify.annotations.NullMarked;
