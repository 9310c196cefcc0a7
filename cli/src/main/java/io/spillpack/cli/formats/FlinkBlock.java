package io.spillpack.cli.formats;

import com.github.luben.zstd.Zstd;
import io.spillpack.CorruptDataException;
import io.spillpack.internal.Bytes;
import java.util.Arrays;
import net.jpountz.lz4.LZ4Factory;

/**
 * A block as stock Flink compresses it: the lengths after and before compression as little-endian
 * ints, and then one LZ4 block or one Zstandard frame. It has no checksum.
 */
public final class FlinkBlock {
  static final int HEADER_LENGTH = 8;

  /** Far above any network buffer or spill block, and low enough to allocate unchecked. */
  static final int MAX_LENGTH = 64 << 20;

  private static final int ZSTD_MAGIC = 0xFD2FB528;

  /** The only level of the Java port of Zstandard that Flink uses. */
  private static final int ZSTD_LEVEL = 3;

  private static final LZ4Factory LZ4 = LZ4Factory.fastestInstance();

  private FlinkBlock() {}

  /** Returns whether the header at {@code offset} is that of a block of {@code length} bytes. */
  static boolean startsAt(byte[] bytes, int offset, int length) {
    if (length <= HEADER_LENGTH || bytes.length - offset < HEADER_LENGTH) {
      return false;
    }
    int rawLength = Bytes.getInt(bytes, offset + Integer.BYTES);
    return Bytes.getInt(bytes, offset) == length - HEADER_LENGTH
        && rawLength > 0
        && rawLength <= MAX_LENGTH;
  }

  static boolean isZstd(byte[] block) {
    return block.length >= HEADER_LENGTH + Integer.BYTES
        && Bytes.getInt(block, HEADER_LENGTH) == ZSTD_MAGIC;
  }

  public static byte[] lz4(byte[] raw) {
    return withHeader(LZ4.fastCompressor().compress(raw), raw);
  }

  public static byte[] zstd(byte[] raw) {
    return withHeader(Zstd.compress(raw, ZSTD_LEVEL), raw);
  }

  static byte[] decompress(byte[] block) throws CorruptDataException {
    if (!startsAt(block, 0, block.length)) {
      throw new CorruptDataException(0, "the lengths in the header of Flink's block are wrong");
    }
    int rawLength = Bytes.getInt(block, Integer.BYTES);
    byte[] payload = Arrays.copyOfRange(block, HEADER_LENGTH, block.length);
    byte[] raw;
    try {
      raw =
          isZstd(block)
              ? Zstd.decompress(payload, rawLength)
              : LZ4.safeDecompressor().decompress(payload, rawLength);
    } catch (RuntimeException failure) {
      throw new CorruptDataException(
          0, "Flink's block does not decode as LZ4 or ZSTD (LZO is not read)", failure);
    }
    if (raw.length != rawLength) {
      throw new CorruptDataException(
          0, "Flink's block holds " + raw.length + " bytes, expected " + rawLength);
    }
    return raw;
  }

  private static byte[] withHeader(byte[] payload, byte[] raw) {
    byte[] block = new byte[HEADER_LENGTH + payload.length];
    Bytes.putInt(block, 0, payload.length);
    Bytes.putInt(block, Integer.BYTES, raw.length);
    System.arraycopy(payload, 0, block, HEADER_LENGTH, payload.length);
    return block;
  }
}
