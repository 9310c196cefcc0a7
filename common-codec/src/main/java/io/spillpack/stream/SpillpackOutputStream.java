package io.spillpack.stream;

import io.spillpack.Statistics;
import io.spillpack.frame.Compression;
import io.spillpack.stream.internal.FrameOutputStream;
import io.spillpack.stream.internal.FrameWriter;
import java.io.OutputStream;

/**
 * Compresses a stream into checksummed frames, which {@link SpillpackInputStream} reads.
 *
 * <p>The bytes written depend on the bytes given and on the {@link Compression} alone, not on the
 * sizes of the writes or on {@link #flush}. The stream is complete once it is closed; one that was
 * given no bytes writes none. After a failure every write fails, and closing writes no end mark.
 *
 * <p>It holds one buffer, which grows to the block size as data arrives, so abandoning it leaks
 * nothing. Thread-safe.
 */
public final class SpillpackOutputStream extends FrameOutputStream {
  /** Compresses with the codec {@code auto}. */
  public SpillpackOutputStream(OutputStream sink) {
    this(sink, Compression.auto());
  }

  /** Compresses as {@code compression} says. */
  public SpillpackOutputStream(OutputStream sink, Compression compression) {
    this(sink, compression, Statistics.disabled());
  }

  /** Compresses as {@code compression} says, and counts each block in {@code statistics}. */
  public SpillpackOutputStream(OutputStream sink, Compression compression, Statistics statistics) {
    super(sink, compression, statistics, /* history= */ null, FrameWriter.Listener.NONE);
  }
}
