/** The built-in methods and their registry. Not part of the promised API. */
@NullMarked
package io.spillpack.codec.internal;

import org.jspecify.annotations.NullMarked;
