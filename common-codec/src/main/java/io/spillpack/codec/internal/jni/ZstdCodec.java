package io.spillpack.codec.internal.jni;

import io.spillpack.CorruptDataException;
import io.spillpack.codec.BlockCodec;
import java.util.Objects;
import java.util.ServiceLoader;

/** One zstd frame. */
public final class ZstdCodec implements BlockCodec {
  private static final NativeLibrary LIBRARY =
      new NativeLibrary("zstd-jni", "java.io.tmpdir", () -> Objects.requireNonNull(Loaded.CALLS));

  // Kept here so that a block allocates no lambda.
  private final OffHeap.Call<RuntimeException> compression;

  public ZstdCodec(int level) {
    compression = (input, output) -> Loaded.CALLS.compress(level, input, output);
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
    return OffHeap.run(
        source,
        sourceOffset,
        sourceLength,
        target,
        targetOffset,
        maxCompressedLength(sourceLength),
        compression);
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
        OffHeap.run(
            source,
            sourceOffset,
            sourceLength,
            target,
            targetOffset,
            targetLength,
            (input, output) -> Loaded.CALLS.decompress(input, output));
    DecodedLength.check(this, targetLength, decoded);
  }

  static ZstdCalls calls() {
    LIBRARY.require();
    return Loaded.CALLS;
  }

  /** Kept apart so that a program that never uses zstd never loads the library. */
  private static final class Loaded {
    static final ZstdCalls CALLS =
        ServiceLoader.load(ZstdCalls.Source.class, ZstdCodec.class.getClassLoader())
            .findFirst()
            .map(ZstdCalls.Source::open)
            .orElseGet(() -> new ZstdJni());
  }
}
