/** The interface of a compression method, which other jars may implement. */
@NullMarked
package io.spillpack.codec;

import org.jspecify.annotations.NullMarked;
