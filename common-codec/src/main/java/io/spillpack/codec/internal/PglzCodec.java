package io.spillpack.codec.internal;

import io.spillpack.CorruptDataException;
import io.spillpack.codec.BlockCodec;
import io.spillpack.codec.pglz.Pglz;
import io.spillpack.codec.pglz.PglzStrategy;

/** One pglz stream, under the strategy that the proposal for PostgreSQL's temporary files uses. */
public final class PglzCodec implements BlockCodec {
  @Override
  public int id() {
    return 5;
  }

  @Override
  public String name() {
    return "pglz";
  }

  @Override
  public int maxCompressedLength(int length) {
    return Pglz.maxCompressedLength(length);
  }

  @Override
  public int compress(
      byte[] source, int sourceOffset, int sourceLength, byte[] target, int targetOffset) {
    return Pglz.compress(
        source, sourceOffset, sourceLength, target, targetOffset, PglzStrategy.ALWAYS);
  }

  @Override
  public void decompress(
      byte[] source,
      int sourceOffset,
      int sourceLength,
      byte[] target,
      int targetOffset,
      int targetLength)
      throws CorruptDataException {
    Pglz.decompress(source, sourceOffset, sourceLength, target, targetOffset, targetLength);
  }
}
