package io.spillpack.spark.internal.hook;

import io.spillpack.CorruptDataException;
import io.spillpack.Statistics;
import io.spillpack.frame.internal.FrameHeader;
import io.spillpack.stream.SpillpackInputStream;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PushbackInputStream;
import java.util.Objects;
import org.apache.spark.io.CompressionCodec;
import org.jspecify.annotations.Nullable;

/**
 * Reads our frames or a stock codec's stream, whichever the first bytes announce. It looks at them
 * in the first read, since that is where Spark takes an IOException for a failed fetch.
 */
final class AnyFormatInputStream extends InputStream {
  private final PushbackInputStream source;
  private final StockCodecs stock;
  private final Statistics statistics;

  /** Volatile because Spark may close a spill on one thread while another reads ahead. */
  private volatile @Nullable InputStream decoder;

  private @Nullable IOException failure;

  AnyFormatInputStream(InputStream source, StockCodecs stock, Statistics statistics) {
    this.source = new PushbackInputStream(source, StockCodecs.SIGNATURE_LENGTH);
    this.stock = stock;
    this.statistics = statistics;
  }

  @Override
  public int read() throws IOException {
    return decoder().read();
  }

  @Override
  public int read(byte[] target, int offset, int length) throws IOException {
    Objects.checkFromIndexSize(offset, length, target.length);
    return length == 0 ? 0 : decoder().read(target, offset, length);
  }

  @Override
  public long skip(long count) throws IOException {
    return decoder().skip(count);
  }

  @Override
  public int available() throws IOException {
    InputStream current = decoder;
    return current == null ? 0 : current.available();
  }

  @Override
  public void close() throws IOException {
    InputStream current = decoder;
    (current == null ? source : current).close();
  }

  private InputStream decoder() throws IOException {
    InputStream current = decoder;
    if (current != null) {
      return current;
    }
    if (failure != null) {
      throw failure;
    }
    try {
      current = open();
    } catch (IOException cause) {
      failure = cause;
      throw cause;
    }
    decoder = current;
    return current;
  }

  /** Bytes of no known format go to our reader, which refuses them. */
  private InputStream open() throws IOException {
    byte[] start = source.readNBytes(StockCodecs.SIGNATURE_LENGTH);
    source.unread(start);
    if (start.length == 0) {
      return ours(source);
    }
    boolean looksLikeOurs = FrameHeader.isMarker(start[0] & 0xFF);
    if (stock.isThirdParty()) {
      return looksLikeOurs ? oursIfSound() : stock.users().compressedInputStream(source);
    }
    CompressionCodec builtIn = looksLikeOurs ? null : stock.withSignature(start);
    return builtIn == null ? ours(source) : builtIn.compressedInputStream(source);
  }

  /** A third party's stream may start with any byte, but not with a frame whose checksum holds. */
  private InputStream oursIfSound() throws IOException {
    InputStream again = new BufferedInputStream(source);
    again.mark(Integer.MAX_VALUE);
    boolean isSound;
    try {
      isSound = new SpillpackInputStream(again).read() >= 0;
    } catch (CorruptDataException notOurs) {
      isSound = false;
    }
    again.reset();
    again.mark(0);
    return isSound ? ours(again) : stock.users().compressedInputStream(again);
  }

  private InputStream ours(InputStream frames) {
    return new SpillpackInputStream(frames, statistics);
  }
}
