/** The side of {@code Statistics} that Spillpack writes to. */
@NullMarked
package io.spillpack.internal.count;

import org.jspecify.annotations.NullMarked;
