package io.spillpack.codec.internal.jni;

import io.spillpack.CorruptDataException;
import java.nio.ByteBuffer;

/** The calls into zstd. A block goes from all of one buffer into another, and gives its length. */
public interface ZstdCalls {
  /**
   * A service by which a jar that brings its own copy of zstd-jni says how to reach that copy.
   * Without one, the codec uses the zstd-jni on its class path.
   */
  interface Source {
    /** Loads the native library. It is called at most once. */
    ZstdCalls open();
  }

  int compress(int level, ByteBuffer source, ByteBuffer target);

  int decompress(ByteBuffer source, ByteBuffer target) throws CorruptDataException;

  ZstdStream.Writer newWriter(int windowLog);

  ZstdStream.Reader newReader(int windowLog);
}
