/**
 * Compressed temporary files after PostgreSQL's BufFile. Start at {@link
 * io.spillpack.file.TempFileOwner}.
 */
@NullMarked
package io.spillpack.file;

import org.jspecify.annotations.NullMarked;
