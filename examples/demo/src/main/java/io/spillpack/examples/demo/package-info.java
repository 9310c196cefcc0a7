/** The program behind {@code ./demo}. */
@NullMarked
package io.spillpack.examples.demo;

import org.jspecify.annotations.NullMarked;
