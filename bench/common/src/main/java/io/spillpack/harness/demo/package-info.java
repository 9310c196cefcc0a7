/** The program behind {@code ./demo}. */
@NullMarked
package io.spillpack.harness.demo;

import org.jspecify.annotations.NullMarked;
