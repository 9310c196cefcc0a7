package org.example.deflate;

import io.spillpack.CorruptDataException;
import io.spillpack.codec.BlockCodec;
import java.util.zip.DataFormatException;
import java.util.zip.Deflater;
import java.util.zip.Inflater;

/** A third party's method, which uses nothing of Spillpack but its public API. */
public class DeflateCodec implements BlockCodec {
  @Override
  public int id() {
    return 200;
  }

  @Override
  public String name() {
    return "deflate";
  }

  @Override
  public int maxCompressedLength(int length) {
    return length;
  }

  @Override
  public int compress(
      byte[] source, int sourceOffset, int sourceLength, byte[] target, int targetOffset) {
    Deflater deflater = new Deflater(Deflater.BEST_SPEED, true);
    try {
      deflater.setInput(source, sourceOffset, sourceLength);
      deflater.finish();
      int length = deflater.deflate(target, targetOffset, sourceLength);
      return deflater.finished() ? length : -1;
    } finally {
      deflater.end();
    }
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
    Inflater inflater = new Inflater(true);
    try {
      inflater.setInput(source, sourceOffset, sourceLength);
      if (inflater.inflate(target, targetOffset, targetLength) != targetLength
          || !inflater.finished()) {
        throw new CorruptDataException(0, "deflate block does not hold " + targetLength + " bytes");
      }
    } catch (DataFormatException failure) {
      throw new CorruptDataException(0, "deflate block does not decode", failure);
    } finally {
      inflater.end();
    }
  }

  /** Another party's method, which has taken the same id. */
  public static final class Rival extends DeflateCodec {
    @Override
    public String name() {
      return "rival";
    }
  }
}
