/** Classes that are public only because Flink makes them by name. Not for users. */
@NullMarked
package io.spillpack.flink.internal;

import org.jspecify.annotations.NullMarked;
