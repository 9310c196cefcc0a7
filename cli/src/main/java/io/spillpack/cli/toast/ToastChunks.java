package io.spillpack.cli.toast;

import io.spillpack.CorruptDataException;
import io.spillpack.codec.pglz.Pglz;
import io.spillpack.internal.Bytes;

/**
 * Tells the chunks of a compressed value from those of an uncompressed one. Only the pointer in the
 * row records which they are, so this goes by how they start. It looks no further, so that a
 * compressed value that is cut or damaged is still known as one.
 */
final class ToastChunks {
  static final int METHOD_SHIFT = 30;
  static final int LENGTH_MASK = (1 << METHOD_SHIFT) - 1;

  private static final int HEADER_LENGTH = Integer.BYTES;
  private static final int PGLZ_PREFIX_LENGTH = 64;
  private static final int LZ4_LONG_RUN = 15;

  private ToastChunks() {}

  static boolean areCompressed(byte[] chunks) {
    // Too short to be a value at all, which is for the decoder to report.
    if (chunks.length <= HEADER_LENGTH) {
      return true;
    }
    int rawLength = Bytes.getInt(chunks, 0) & LENGTH_MASK;
    return rawLength > chunks.length && (startsAsPglz(chunks) || startsAsLz4(chunks));
  }

  /** Other bytes soon give a match that reaches back before the start. */
  private static boolean startsAsPglz(byte[] chunks) {
    byte[] prefix = new byte[PGLZ_PREFIX_LENGTH];
    try {
      Pglz.decompressPrefix(
          chunks, HEADER_LENGTH, chunks.length - HEADER_LENGTH, prefix, 0, prefix.length);
      return true;
    } catch (CorruptDataException notPglz) {
      return false;
    }
  }

  /** An LZ4 block starts with a count of literals, those literals, and a distance into them. */
  private static boolean startsAsLz4(byte[] chunks) {
    int position = HEADER_LENGTH;
    long literals = (chunks[position++] & 0xFFL) >>> 4;
    for (boolean more = literals == LZ4_LONG_RUN; more && position < chunks.length; ) {
      int addend = chunks[position++] & 0xFF;
      literals += addend;
      more = addend == 0xFF;
    }
    if (position + literals + 2 > chunks.length) {
      return false;
    }
    position += (int) literals;
    int distance = (chunks[position] & 0xFF) | (chunks[position + 1] & 0xFF) << 8;
    return distance > 0 && distance <= literals;
  }
}
