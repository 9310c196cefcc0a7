/** The options that several commands take. */
@NullMarked
package io.spillpack.cli.options;

import org.jspecify.annotations.NullMarked;
