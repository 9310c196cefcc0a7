/** Which release of Spillpack runs, and which others lie unused on the class path. */
@NullMarked
package io.spillpack.spark.internal.release;

import org.jspecify.annotations.NullMarked;
