package io.spillpack.spark.internal.dryrun;

import static io.spillpack.spark.internal.dryrun.SampleBudget.FAIR_SAMPLE;

import io.spillpack.frame.Compression;
import io.spillpack.stream.internal.SizeEstimator;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The dry run of one task's shuffle, or of its spills.
 *
 * <p>To <em>follow</em> a stream is to cut a copy of its bytes into the blocks that Spillpack would
 * have made, and to estimate each. That takes a block of memory, and a task may have 200 streams
 * open. So every stream starts out followed, and when the {@link SampleBudget} refuses more, some
 * are dropped and from then on only counted: those that have fallen idle, as with sorted input, and
 * the shortest. The longest stay, as they weigh most and may hold a hot key whose rows shrink
 * unlike the rest. The oldest stays too, to speak for the ordinary streams. {@link StreamKinds}
 * infers the others from these.
 *
 * <p>Thread-safe: one lock guards the sample and all its streams, since each may drop another.
 */
public final class TaskSample {
  private static final Logger LOG = LoggerFactory.getLogger(TaskSample.class);
  private static final AtomicBoolean FAILURE_LOGGED = new AtomicBoolean();
  private static final byte[] NO_BLOCK = new byte[0];

  /** How many times longer than a followed stream a dropped one must be, to take its place. */
  private static final int LEAD_TO_RETURN = 2;

  /** The share of a dropped stream that must have been seen, to speak for the whole of it. */
  private static final double MOST_OF_A_STREAM = 0.75;

  private final BlockTrials trials;
  private final SampleBudget budget;
  private final StreamKinds closed = new StreamKinds();

  /** The streams that hold a block, oldest first. */
  private final List<Stream> followed = new ArrayList<>();

  /** The clock by which a stream is idle. */
  private long writes;

  private int heldBytes;
  private boolean hasEnded;

  public TaskSample(Compression compression, SizeEstimator.Codec sparksZstd) {
    this(compression, sparksZstd, SampleBudget.OF_JVM);
  }

  TaskSample(Compression compression, SizeEstimator.Codec sparksZstd, SampleBudget budget) {
    this.trials = new BlockTrials(compression, sparksZstd);
    this.budget = budget;
  }

  /** Adds a stream, given the way to learn how much the user's codec has written of it. */
  public Stream open(LongSupplier stockBytes) {
    return new Stream(stockBytes);
  }

  /** Gives back the blocks of any streams that are still open, and takes no more. */
  public synchronized void end() {
    hasEnded = true;
    List.copyOf(followed).forEach(Stream::release);
    // What is left was taken for a block that the heap then refused.
    budget.giveBack(heldBytes);
    heldBytes = 0;
  }

  /** Returns what the user's codec wrote of the closed streams. */
  public synchronized long stockBytes() {
    return closed.stockBytes();
  }

  /** Returns what Spillpack, or Spark's zstd, would have stored of them. */
  public synchronized Estimate estimate() {
    return closed.estimate();
  }

  /** Gets memory for a stream, if need be from those that are idle or shorter than its claim. */
  private boolean take(int bytes, Stream asker, long claim) throws IOException {
    while (!budget.take(bytes, heldBytes)) {
      boolean isOldest = followed.indexOf(asker) == 0;
      Stream shortest =
          followed.stream()
              .skip(1)
              .filter(other -> !other.equals(asker))
              .filter(
                  other -> isOldest || other.rawBytes < claim || other.lastWrite < asker.lastAsked)
              .min(Comparator.comparingLong(other -> other.rawBytes))
              .orElse(null);
      if (shortest == null) {
        return false;
      }
      shortest.drop();
    }
    heldBytes += bytes;
    return true;
  }

  /** A job that passes on stock must pass its dry run, whatever befalls the estimate. */
  private void giveUp(Throwable failure) {
    end();
    if (!FAILURE_LOGGED.getAndSet(true)) {
      LOG.warn("A codec failed on a sample of the dry run. The job goes on.", failure);
    }
  }

  /** Is shown every byte of one stream, once the user's codec has taken it. */
  public final class Stream {
    private final LongSupplier stockBytes;
    private long rawBytes;
    private long lastWrite;

    /** When the stream last asked for memory. One with no write since then is idle to it. */
    private long lastAsked = Long.MAX_VALUE;

    private boolean isClosed;

    private byte[] block = NO_BLOCK;
    private int filled;

    /** The first block after a return only serves to find the start of a record. */
    private boolean startsInMidRecord;

    // The blocks that were estimated since the stream began or last returned.
    private long estimatedRawBytes;
    private long stockBytesBeforeEstimated;
    private Estimate estimate = Estimate.NONE;

    private Stream(LongSupplier stockBytes) {
      this.stockBytes = stockBytes;
    }

    public void write(byte[] source, int offset, int length) {
      synchronized (TaskSample.this) {
        long before = rawBytes;
        rawBytes += length;
        lastWrite = ++writes;
        if (length == 0 || isClosed || hasEnded) {
          return;
        }
        try {
          if (before == 0 || block.length > 0 || returnsAfter(before)) {
            copy(source, offset, length);
          }
        } catch (IOException | RuntimeException | LinkageError | OutOfMemoryError failure) {
          giveUp(failure);
        }
      }
    }

    /** Counts the stream, which the user's codec has closed. A second call counts nothing. */
    public void close() {
      synchronized (TaskSample.this) {
        if (isClosed) {
          return;
        }
        isClosed = true;
        try {
          if (filled > 0) {
            endBlock(filled);
          }
        } catch (IOException | RuntimeException | LinkageError | OutOfMemoryError failure) {
          giveUp(failure);
        }
        count(stockBytes.getAsLong());
        release();
      }
    }

    private void count(long allStockBytes) {
      if (rawBytes == 0) {
        closed.addEmpty(allStockBytes);
      } else if (block.length > 0 && estimatedRawBytes >= Math.min(rawBytes, FAIR_SAMPLE / 2)) {
        closed.addSampled(estimatedRawBytes, allStockBytes - stockBytesBeforeEstimated, estimate);
        // What came before a return may be of another kind: the key was not yet hot.
        closed.addUnsampled(rawBytes - estimatedRawBytes, stockBytesBeforeEstimated);
      } else if ((double) estimatedRawBytes >= MOST_OF_A_STREAM * (double) rawBytes) {
        closed.addSampled(rawBytes, allStockBytes, estimate.scaled(rawBytes, estimatedRawBytes));
      } else {
        closed.addUnsampled(rawBytes, allStockBytes);
      }
    }

    /** A key may turn hot late, so a dropped stream asks again with each block's worth of bytes. */
    private boolean returnsAfter(long before) throws IOException {
      if (before / FAIR_SAMPLE == rawBytes / FAIR_SAMPLE
          || !growTo(FAIR_SAMPLE, rawBytes / LEAD_TO_RETURN)) {
        return false;
      }
      startsInMidRecord = true;
      estimatedRawBytes = 0;
      estimate = Estimate.NONE;
      return true;
    }

    private void copy(byte[] source, int offset, int length) throws IOException {
      for (int done = 0; done < length; ) {
        if (filled == block.length && !makeRoom(length - done)) {
          drop();
          return;
        }
        int count = Math.min(length - done, block.length - filled);
        System.arraycopy(source, offset + done, block, filled, count);
        filled += count;
        done += count;
      }
    }

    /** Grows the full block, or ends it if it is as long as it should be or fairly can be. */
    private boolean makeRoom(int wanted) throws IOException {
      // Powers of two, so that the sizes meet the steps of the budget.
      int needed = filled + Math.min(wanted, Math.max(1, FAIR_SAMPLE - filled));
      if (filled < trials.blockSize() && growTo(Integer.highestOneBit(2 * needed - 1), rawBytes)) {
        return true;
      }
      if (filled < Math.min(trials.blockSize(), FAIR_SAMPLE)) {
        return false;
      }
      endBlock(trials.wholeRecordsIn(block, filled));
      return true;
    }

    private boolean growTo(int wantedSize, long claim) throws IOException {
      int size = Math.min(wantedSize, trials.blockSize());
      boolean isGranted = take(size - block.length, this, claim);
      lastAsked = writes;
      if (!isGranted) {
        return false;
      }
      if (block.length == 0) {
        followed.add(this);
      }
      block = Arrays.copyOf(block, size);
      return true;
    }

    private void endBlock(int length) throws IOException {
      if (startsInMidRecord) {
        startsInMidRecord = false;
        stockBytesBeforeEstimated = stockBytes.getAsLong();
      } else {
        estimate = estimate.plus(trials.estimate(block, length));
        estimatedRawBytes += length;
      }
      filled -= length;
      System.arraycopy(block, length, block, 0, filled);
    }

    /** The stream may get little more, so what it has is estimated first. */
    private void drop() throws IOException {
      if (filled > 0) {
        endBlock(filled);
      }
      release();
    }

    private void release() {
      followed.remove(this);
      heldBytes -= block.length;
      budget.giveBack(block.length);
      block = NO_BLOCK;
      filled = 0;
    }
  }
}
