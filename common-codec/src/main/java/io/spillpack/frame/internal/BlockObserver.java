package io.spillpack.frame.internal;

/** Sees each block before it is compressed. */
@FunctionalInterface
public interface BlockObserver {
  /** Does nothing. */
  BlockObserver NONE = (source, offset, length) -> {};

  /**
   * Called by whichever thread encodes the block, so by several at once. It must neither change the
   * bytes nor keep the array, and what it throws fails the write.
   */
  void observe(byte[] source, int offset, int length);

  /** Returns a copy of a {@code Compression} that shows each block to this observer alone. */
  default <C extends Recipe<C>> C watch(C compression) {
    return compression.observedBy(this);
  }
}
