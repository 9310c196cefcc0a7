/**
 * The method {@code linked}, whose blocks refer to earlier blocks of their stream, and the history
 * that both ends keep for it. Only a stream that is given a {@code StreamHistory} uses it.
 */
@NullMarked
package io.spillpack.codec.internal.history;

import org.jspecify.annotations.NullMarked;
