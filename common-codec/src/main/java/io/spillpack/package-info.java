/** What every layer shares: the exception for damaged data, and the statistics. */
@NullMarked
package io.spillpack;

import org.jspecify.annotations.NullMarked;
