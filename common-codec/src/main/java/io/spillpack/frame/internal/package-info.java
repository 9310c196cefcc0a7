/**
 * One block as a frame. {@code BlockEncoder} lets a {@code MethodChooser} offer the block to some
 * methods, and puts a {@code FrameHeader} before the shortest result. {@code BlockDecoder} undoes
 * that and checks it.
 */
@NullMarked
package io.spillpack.frame.internal;

import org.jspecify.annotations.NullMarked;
