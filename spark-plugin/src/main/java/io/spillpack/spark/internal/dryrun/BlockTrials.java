package io.spillpack.spark.internal.dryrun;

import io.spillpack.Statistics;
import io.spillpack.frame.Compression;
import io.spillpack.frame.internal.BlockEncoder;
import io.spillpack.stream.SpillpackOutputStream;
import io.spillpack.stream.internal.SizeEstimator;
import java.io.IOException;
import java.io.OutputStream;
import java.util.concurrent.Semaphore;

/** All that a dry run asks of the encoders, for the blocks of one task. */
final class BlockTrials {
  /** An encoder at work needs many times its block in scratch space, so few may work at once. */
  private static final Semaphore ENCODERS = new Semaphore(4);

  private static final int PROBE_LENGTH = 8 << 10;

  private final BlockEncoder probe = new BlockEncoder(Compression.of("lz4"), Statistics.disabled());
  private final Compression compression;
  private final SizeEstimator ours;
  private final SizeEstimator zstd;

  BlockTrials(Compression compression, SizeEstimator.Codec sparksZstd) {
    this.compression = compression;
    this.ours = new SizeEstimator(this::streamLength, Integer.MAX_VALUE);
    this.zstd = new SizeEstimator(sparksZstd, Integer.MAX_VALUE);
  }

  int blockSize() {
    return compression.blockSize();
  }

  /** A block that starts in mid-record can come out twice as large, and spoil a whole sample. */
  int wholeRecordsIn(byte[] block, int length) {
    ENCODERS.acquireUninterruptibly();
    try {
      return new BlockEncoder(compression, Statistics.disabled()).preferredLength(block, 0, length);
    } finally {
      ENCODERS.release();
    }
  }

  /** Few of the blocks are really encoded. */
  Estimate estimate(byte[] block, int length) throws IOException {
    ENCODERS.acquireUninterruptibly();
    try {
      int rough = roughLength(block, length);
      return new Estimate(
          ours.estimate(block, 0, length, rough),
          (double) zstd.framing() + zstd.estimate(block, 0, length, rough));
    } finally {
      ENCODERS.release();
    }
  }

  /** Sorts a block among its like. The user's codec cannot, since it holds bytes back. */
  private int roughLength(byte[] block, int length) throws IOException {
    int probed = Math.min(length, PROBE_LENGTH);
    int stored =
        probe.encode(block, (length - probed) / 2, probed, 0, OutputStream.nullOutputStream());
    return (int) ((long) length * stored / probed);
  }

  private long streamLength(byte[] source, int offset, int length) throws IOException {
    Statistics counted = new Statistics();
    try (OutputStream stream =
        new SpillpackOutputStream(OutputStream.nullOutputStream(), compression, counted)) {
      stream.write(source, offset, length);
    }
    return counted.storedBytes();
  }
}
