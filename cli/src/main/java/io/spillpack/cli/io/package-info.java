/** The files and standard streams that the commands read and write. */
@NullMarked
package io.spillpack.cli.io;

import org.jspecify.annotations.NullMarked;
