package io.spillpack.cli.race;

import com.github.luben.zstd.RecyclingBufferPool;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import io.spillpack.frame.Compression;
import io.spillpack.stream.SpillpackInputStream;
import io.spillpack.stream.SpillpackOutputStream;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import net.jpountz.lz4.LZ4BlockInputStream;
import net.jpountz.lz4.LZ4BlockOutputStream;
import net.jpountz.lz4.LZ4Factory;
import org.xerial.snappy.SnappyInputStream;
import org.xerial.snappy.SnappyOutputStream;

/** A codec as a pair of streams: one of Spillpack's, or a stock one as Spark sets it up. */
public final class Contender {
  /** Spark's default block size for lz4 and snappy, and its buffer size for zstd. */
  private static final int STOCK_BLOCK_SIZE = 32 * 1024;

  /** Spark's default codec. Its reader stops at the end of one stream. */
  public static final Contender STOCK_LZ4 =
      new Contender(
          "stock lz4",
          sink -> new LZ4BlockOutputStream(sink, STOCK_BLOCK_SIZE),
          source ->
              LZ4BlockInputStream.newBuilder()
                  .withDecompressor(LZ4Factory.fastestInstance().safeDecompressor())
                  .withStopOnEmptyBlock(true)
                  .build(source));

  /** Spark's zstd at its default level. */
  public static final Contender STOCK_ZSTD = stockZstd("stock zstd", 1);

  /** Spark's snappy. */
  public static final Contender STOCK_SNAPPY =
      new Contender(
          "stock snappy",
          sink -> new SnappyOutputStream(sink, STOCK_BLOCK_SIZE),
          SnappyInputStream::new);

  /** Puts a compressing or a decompressing stream over another. */
  public interface Wrapper<T> {
    /** Returns the new stream. */
    T wrap(T stream) throws IOException;
  }

  private final String name;
  private final Wrapper<OutputStream> writer;
  private final Wrapper<InputStream> reader;

  /** Makes a codec whose {@code reader} undoes its {@code writer}. */
  public Contender(String name, Wrapper<OutputStream> writer, Wrapper<InputStream> reader) {
    this.name = name;
    this.writer = writer;
    this.reader = reader;
  }

  /** Returns one of Spillpack's codecs. */
  public static Contender of(Compression compression) {
    return new Contender(
        compression.codec(),
        sink -> new SpillpackOutputStream(sink, compression),
        SpillpackInputStream::new);
  }

  /** Returns Spark's zstd at any level: one continuous stream, with a native context of its own. */
  public static Contender stockZstd(String name, int level) {
    return new Contender(
        name,
        sink ->
            new BufferedOutputStream(
                new ZstdOutputStreamNoFinalizer(sink, RecyclingBufferPool.INSTANCE).setLevel(level),
                STOCK_BLOCK_SIZE),
        source ->
            new BufferedInputStream(
                new ZstdInputStreamNoFinalizer(source, RecyclingBufferPool.INSTANCE),
                STOCK_BLOCK_SIZE));
  }

  /** Returns the name that reports use. */
  public String name() {
    return name;
  }

  /** Starts a compressed stream, which closing completes. */
  public OutputStream writer(OutputStream sink) throws IOException {
    return writer.wrap(sink);
  }

  /** Reads a compressed stream. */
  public InputStream reader(InputStream source) throws IOException {
    return reader.wrap(source);
  }
}
