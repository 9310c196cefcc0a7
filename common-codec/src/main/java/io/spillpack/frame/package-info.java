/** One block as one checksummed frame, and the choice of its method. See docs/format.md. */
@NullMarked
package io.spillpack.frame;

import org.jspecify.annotations.NullMarked;
