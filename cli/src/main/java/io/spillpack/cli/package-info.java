/** The command line. Its commands and flags are promised; its classes are not. */
@NullMarked
package io.spillpack.cli;

import org.jspecify.annotations.NullMarked;
