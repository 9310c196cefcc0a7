package io.spillpack.frame;

import io.spillpack.Statistics;
import io.spillpack.codec.BlockCodec;
import io.spillpack.codec.internal.rows.RowCodec;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.slf4j.LoggerFactory;

/**
 * The codecs {@code rows} and {@code auto}: rows where a block has them, and otherwise zstd.
 *
 * <p>{@code auto} also checks that rows beat zstd. That triples the cost of a block, so it is done
 * where rows are known to lose at times, and on a sample of the others. Where zstd wins, it gets
 * the next few blocks too.
 */
final class RowChooser implements MethodChooser {
  /** In a block this short, the columns' headers can outweigh what they save. */
  private static final int SHORT_BLOCK = 1024;

  private static final int BLOCKS_PER_TRIAL = 32;

  /** How much rarer trials are after one that rows won by a quarter or more. */
  private static final int CLEAR_WIN_FACTOR = 4;

  private static final AtomicBoolean FAILURE_LOGGED = new AtomicBoolean();

  private final BlockCodec rows;
  private final BlockCodec zstd;
  private final boolean tryRival;
  private final Statistics statistics;

  private int blocksUntilTrial = BLOCKS_PER_TRIAL / 2;
  private boolean hadTrial;
  private boolean zstdLeads;
  private boolean foundRows = true;

  /**
   * Makes a chooser for one stream.
   *
   * @param rowsWith makes the row codec, given what it should call when it doubts its result
   */
  RowChooser(
      Function<Runnable, BlockCodec> rowsWith,
      BlockCodec zstd,
      boolean tryRival,
      Statistics statistics) {
    this.rows = rowsWith.apply(this::doubt);
    this.zstd = zstd;
    this.tryRival = tryRival;
    this.statistics = statistics;
  }

  @Override
  public void choose(Candidates candidates) throws IOException {
    if (--blocksUntilTrial > 0 && zstdLeads) {
      candidates.offer(zstd);
      return;
    }
    try {
      foundRows = candidates.offer(rows) >= 0;
    } catch (IOException | RuntimeException failure) {
      foundRows = false;
      countFailure(failure);
    }
    if (candidates.method() != rows || (tryRival && candidates.blockLength() < SHORT_BLOCK)) {
      candidates.offer(zstd);
    } else if (tryRival && blocksUntilTrial <= 0) {
      boolean clearWin = candidates.offer(zstd) / 4 * 3 >= candidates.payloadLength();
      hadTrial = true;
      zstdLeads = candidates.method() == zstd;
      blocksUntilTrial =
          zstdLeads ? BLOCKS_PER_TRIAL / 4 : BLOCKS_PER_TRIAL * (clearWin ? CLEAR_WIN_FACTOR : 1);
    }
  }

  private void doubt() {
    if (!hadTrial) {
      blocksUntilTrial = 0;
    }
  }

  @Override
  public int preferredLength(byte[] source, int offset, int length) {
    try {
      return foundRows ? RowCodec.recordBoundary(source, offset, length) : length;
    } catch (RuntimeException failure) {
      countFailure(failure);
      return length;
    }
  }

  private void countFailure(Exception failure) {
    statistics.countFallback();
    if (FAILURE_LOGGED.compareAndSet(false, true)) {
      LoggerFactory.getLogger(RowChooser.class)
          .warn(
              "The row encoder failed on a block, which was written with zstd instead. No data is"
                  + " lost, but this is a bug in Spillpack. Further failures are only counted.",
              failure);
    }
  }
}
