/** Recognizes and reads the files of Spillpack and of the stock engines. */
@NullMarked
package io.spillpack.cli.formats;

import org.jspecify.annotations.NullMarked;
