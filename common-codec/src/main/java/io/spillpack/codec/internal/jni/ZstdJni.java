package io.spillpack.codec.internal.jni;

import com.github.luben.zstd.EndDirective;
import com.github.luben.zstd.ZstdCompressCtx;
import com.github.luben.zstd.ZstdDecompressCtx;
import com.github.luben.zstd.ZstdException;
import io.spillpack.CorruptDataException;
import io.spillpack.internal.pool.Lease;
import io.spillpack.internal.pool.Pool;
import io.spillpack.internal.pool.Scratch;
import java.lang.ref.Cleaner;
import java.nio.ByteBuffer;

/**
 * The only class that touches zstd-jni. For blocks it makes only calls that 1.5.5-4 has, and
 * borrows a native context for each, so their number follows the busy threads and not the open
 * files. A {@link ZstdStream} has a context of its own.
 *
 * <p>A {@link ZstdCalls.Source} may define this class in a loader of its own, so it must use
 * nothing package-private.
 */
public final class ZstdJni implements ZstdCalls {
  private static final Cleaner CLEANER = Cleaner.create();

  // The library does not say what a context takes. These round up what its tables and buffers do.
  private static final long DECOMPRESSOR_BYTES = 128 * 1024;
  private static final long COMPRESSOR_BYTES = 1280 * 1024;

  /** Above this level a context's tables grow with the block, to as much as 32 times its length. */
  private static final int STRONGEST_SMALL_LEVEL = 3;

  private static final long STRONG_BYTES_PER_BYTE = 32;

  private final Pool<Context<ZstdCompressCtx>> compressors = new Pool<>(ZstdJni::newCompressor);
  private final Pool<Context<ZstdDecompressCtx>> decompressors =
      new Pool<>(ZstdJni::newDecompressor);

  /** Loads the native library. */
  public ZstdJni() {
    decompressors.borrow().close();
  }

  @Override
  public int compress(int level, ByteBuffer source, ByteBuffer target) {
    try (Lease<Context<ZstdCompressCtx>> lease = compressors.borrow()) {
      if (level > STRONGEST_SMALL_LEVEL) {
        lease.get().growTo(COMPRESSOR_BYTES + STRONG_BYTES_PER_BYTE * source.limit());
      }
      ZstdCompressCtx context = lease.get().context.setLevel(level);
      return source.isDirect()
          ? context.compressDirectByteBuffer(target, 0, target.limit(), source, 0, source.limit())
          : context.compressByteArray(
              target.array(),
              target.arrayOffset(),
              target.limit(),
              source.array(),
              source.arrayOffset(),
              source.limit());
    }
  }

  @Override
  public int decompress(ByteBuffer source, ByteBuffer target) throws CorruptDataException {
    try (Lease<Context<ZstdDecompressCtx>> lease = decompressors.borrow()) {
      ZstdDecompressCtx context = lease.get().context;
      return source.isDirect()
          ? context.decompressDirectByteBuffer(target, 0, target.limit(), source, 0, source.limit())
          : context.decompressByteArray(
              target.array(),
              target.arrayOffset(),
              target.limit(),
              source.array(),
              source.arrayOffset(),
              source.limit());
    } catch (ZstdException failure) {
      throw new CorruptDataException(
          0, "zstd block does not decode: " + failure.getMessage(), failure);
    }
  }

  @Override
  public ZstdStream.Writer newWriter(int windowLog) {
    return new StreamWriter(windowLog);
  }

  @Override
  public ZstdStream.Reader newReader(int windowLog) {
    return new StreamReader(windowLog);
  }

  private static Context<ZstdCompressCtx> newCompressor() {
    ZstdCompressCtx context = new ZstdCompressCtx().setContentSize(false);
    return new Context<>(context, context::close, COMPRESSOR_BYTES);
  }

  private static Context<ZstdDecompressCtx> newDecompressor() {
    ZstdDecompressCtx context = new ZstdDecompressCtx();
    return new Context<>(context, context::close, DECOMPRESSOR_BYTES);
  }

  private static final class StreamWriter implements ZstdStream.Writer {
    private final ZstdCompressCtx context = new ZstdCompressCtx();

    StreamWriter(int windowLog) {
      context.setLevel(ZstdStream.LEVEL).setWindowLog(windowLog);
    }

    @Override
    public void write(ByteBuffer head, ByteBuffer body, ByteBuffer target) {
      context.compressDirectByteBufferStream(target, head, EndDirective.CONTINUE);
      if (head.hasRemaining()
          || !context.compressDirectByteBufferStream(target, body, EndDirective.FLUSH)) {
        throw new IllegalArgumentException("the target has no room for the compressed bytes");
      }
    }

    @Override
    public void close() {
      context.close();
    }
  }

  private static final class StreamReader implements ZstdStream.Reader {
    private static final int SMALLEST_WINDOW_LOG = 10;

    private final ZstdDecompressCtx context = new ZstdDecompressCtx();

    /**
     * The magic number, no flags, and the window. The library would allocate whatever window a
     * header asks for, so only this header is let through.
     */
    private final ByteBuffer header = ByteBuffer.allocate(6);

    StreamReader(int windowLog) {
      header.putInt(0x28B52FFD).put((byte) 0).put((byte) ((windowLog - SMALLEST_WINDOW_LOG) << 3));
      header.flip();
    }

    @Override
    public void read(ByteBuffer source, ByteBuffer target) throws CorruptDataException {
      for (int index = source.position(); header.hasRemaining(); index++) {
        if (index == source.limit() || source.get(index) != header.get()) {
          throw new CorruptDataException(0, "zstd stream does not start with the agreed header");
        }
      }
      try {
        // One call goes on until the source is used up, the target is full or the frame ends.
        if (context.decompressDirectByteBufferStream(target, source)) {
          throw new CorruptDataException(0, "zstd stream ends");
        }
      } catch (ZstdException failure) {
        throw new CorruptDataException(
            0, "zstd stream does not decode: " + failure.getMessage(), failure);
      }
      if (source.hasRemaining() || !target.hasRemaining()) {
        throw new CorruptDataException(0, "zstd stream decodes to too many bytes");
      }
    }

    @Override
    public void close() {
      context.close();
    }
  }

  /** Frees a native context once the collector takes this from its pool. */
  private static final class Context<T> implements Scratch {
    final T context;
    private long bytes;

    Context(T context, Runnable free, long bytes) {
      this.context = context;
      this.bytes = bytes;
      CLEANER.register(this, free);
    }

    void growTo(long bytes) {
      this.bytes = Math.max(this.bytes, bytes);
    }

    @Override
    public long bytes() {
      return bytes;
    }
  }
}
