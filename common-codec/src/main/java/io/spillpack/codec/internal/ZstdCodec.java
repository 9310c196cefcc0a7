package io.spillpack.codec.internal;

import com.github.luben.zstd.ZstdCompressCtx;
import com.github.luben.zstd.ZstdDecompressCtx;
import com.github.luben.zstd.ZstdException;
import io.spillpack.CorruptDataException;
import io.spillpack.codec.BlockCodec;
import io.spillpack.internal.Pool;

/**
 * One zstd frame. The only class that touches zstd-jni, with calls that 1.5.5-4 has. A native
 * context is borrowed for one block, so their number follows the busy threads and not the open
 * streams.
 */
public final class ZstdCodec implements BlockCodec {
  private static final NativeLibrary LIBRARY =
      new NativeLibrary("zstd-jni", "java.io.tmpdir", () -> Native.load());

  private final int level;

  public ZstdCodec(int level) {
    this.level = level;
  }

  @Override
  public int id() {
    return 2;
  }

  @Override
  public String name() {
    return "zstd";
  }

  @Override
  public void load() {
    LIBRARY.require();
  }

  @Override
  public int maxCompressedLength(int length) {
    // At least ZSTD_COMPRESSBOUND, without a native call.
    return length + (length >>> 8) + 64;
  }

  @Override
  public int compress(
      byte[] source, int sourceOffset, int sourceLength, byte[] target, int targetOffset) {
    load();
    return Native.compress(
        level,
        source,
        sourceOffset,
        sourceLength,
        target,
        targetOffset,
        maxCompressedLength(sourceLength));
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
    load();
    int decoded =
        Native.decompress(source, sourceOffset, sourceLength, target, targetOffset, targetLength);
    Codecs.checkDecodedLength(this, targetLength, decoded);
  }

  /** Kept apart so that a program that never uses zstd never loads the library. */
  private static final class Native {
    static final Pool<ZstdCompressCtx> COMPRESSORS =
        new Pool<>(() -> new ZstdCompressCtx().setContentSize(false), ZstdCompressCtx::close);
    static final Pool<ZstdDecompressCtx> DECOMPRESSORS =
        new Pool<>(ZstdDecompressCtx::new, ZstdDecompressCtx::close);

    static void load() {
      DECOMPRESSORS.recycle(DECOMPRESSORS.take());
    }

    static int compress(
        int level,
        byte[] source,
        int sourceOffset,
        int sourceLength,
        byte[] target,
        int targetOffset,
        int room) {
      ZstdCompressCtx context = COMPRESSORS.take();
      try {
        return context
            .setLevel(level)
            .compressByteArray(target, targetOffset, room, source, sourceOffset, sourceLength);
      } finally {
        COMPRESSORS.recycle(context);
      }
    }

    static int decompress(
        byte[] source,
        int sourceOffset,
        int sourceLength,
        byte[] target,
        int targetOffset,
        int targetLength)
        throws CorruptDataException {
      ZstdDecompressCtx context = DECOMPRESSORS.take();
      try {
        return context.decompressByteArray(
            target, targetOffset, targetLength, source, sourceOffset, sourceLength);
      } catch (ZstdException failure) {
        throw new CorruptDataException(
            0, "zstd block does not decode: " + failure.getMessage(), failure);
      } finally {
        DECOMPRESSORS.recycle(context);
      }
    }
  }
}
