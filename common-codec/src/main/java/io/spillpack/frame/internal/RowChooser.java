package io.spillpack.frame.internal;

import io.spillpack.Statistics;
import io.spillpack.codec.BlockCodec;
import io.spillpack.codec.internal.PglzCodec;
import io.spillpack.codec.internal.rows.Finding;
import io.spillpack.codec.internal.rows.RowCodec;
import io.spillpack.codec.internal.rows.Survey;
import io.spillpack.internal.count.Counters;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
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

  /** pglz can beat zstd only on a short block that shrinks to less than one part in this many. */
  private static final int WORTH_PGLZ = 4;

  private static final BlockCodec PGLZ = new PglzCodec();

  private static final int BLOCKS_PER_TRIAL = 32;

  /** How much rarer trials are after one that rows won by a quarter or more. */
  private static final int CLEAR_WIN_FACTOR = 4;

  /** After this many blocks in a row with no rows, ever more are not searched for them. */
  private static final int PATIENCE = 3;

  private static final int MOST_UNSEARCHED = 8;

  /** Columns that take a smaller part of their block than this have missed no repeats. */
  private static final int WORTH_PROBING = 5;

  private static final AtomicBoolean FAILURE_LOGGED = new AtomicBoolean();

  private final BlockCodec rows;
  private final BlockCodec zstd;
  private final BlockCodec fastZstd;
  private final boolean tryRival;
  private final Statistics statistics;

  private int blocksUntilTrial = BLOCKS_PER_TRIAL / 2;
  private boolean hadTrial;
  private boolean hadProbe;
  private boolean zstdLeads;
  private int declinedInARow;
  private int blocksUnsearched;

  // Of the last block.
  private boolean foundRows = true;
  private boolean foundLookups;
  private int shortest;
  private boolean triedZstd;

  /** Of the last block that was searched. */
  private boolean rowsSuitZstd;

  /**
   * Makes a chooser for one stream.
   *
   * @param rowsWith makes the row codec, given what it should tell of its findings
   * @param zstd for text and serialized objects
   * @param fastZstd for an engine's rows and arrays
   */
  RowChooser(
      Function<Consumer<Finding>, BlockCodec> rowsWith,
      BlockCodec zstd,
      BlockCodec fastZstd,
      boolean tryRival,
      Statistics statistics) {
    this.rows = rowsWith.apply(this::hear);
    this.zstd = zstd;
    this.fastZstd = fastZstd;
    this.tryRival = tryRival;
    this.statistics = statistics;
  }

  @Override
  public void choose(Candidates candidates) throws IOException {
    foundLookups = false;
    triedZstd = false;
    shortest = candidates.blockLength();
    if (--blocksUntilTrial > 0 && zstdLeads) {
      offerZstd(candidates);
      return;
    }
    offerRows(candidates);
    int rowsLength = shortest;
    if (rowsLength == candidates.blockLength()
        || (tryRival && candidates.blockLength() < SHORT_BLOCK)) {
      offerZstd(candidates);
      offerPglzIfTiny(candidates);
    } else if (tryRival
        && (blocksUntilTrial <= 0 || paysForZeros(candidates) || hasMissedRepeats(candidates))) {
      int zstdLength = offerZstd(candidates);
      boolean clearWin = zstdLength / 4 * 3 >= rowsLength;
      hadTrial = true;
      zstdLeads = zstdLength < rowsLength;
      blocksUntilTrial =
          zstdLeads ? BLOCKS_PER_TRIAL / 2 : BLOCKS_PER_TRIAL * (clearWin ? CLEAR_WIN_FACTOR : 1);
    }
  }

  /** Returns whether the last block's columns were mostly the entries of dictionaries. */
  boolean foundLookups() {
    return foundLookups;
  }

  /** Returns whether the repeats within the last block have been dealt with already. */
  boolean hasMetRepeats() {
    return foundLookups || triedZstd;
  }

  /** Returns the fewest bytes that this chooser's own methods made of the last block. */
  int shortest() {
    return shortest;
  }

  private void offerRows(Candidates candidates) {
    foundRows = false;
    if (blocksUnsearched > 0) {
      blocksUnsearched--;
      return;
    }
    rowsSuitZstd = false;
    try {
      int length = candidates.offer(rows);
      foundRows = length >= 0;
      if (foundRows) {
        shortest = Math.min(shortest, length);
        declinedInARow = 0;
      } else if (++declinedInARow >= PATIENCE) {
        declinedInARow = Math.min(declinedInARow, PATIENCE + MOST_UNSEARCHED / 2 - 1);
        blocksUnsearched = 2 * (declinedInARow - PATIENCE + 1);
      }
    } catch (IOException | RuntimeException failure) {
      countFailure(failure);
    }
  }

  private int offerZstd(Candidates candidates) throws IOException {
    triedZstd = true;
    int blockLength = candidates.blockLength();
    boolean fast =
        ((foundRows || rowsSuitZstd) && blockLength >= SHORT_BLOCK)
            || Survey.isSparse(candidates.block(), candidates.blockOffset(), blockLength);
    int length = candidates.offer(fast ? fastZstd : zstd);
    shortest = Math.min(shortest, length);
    return length;
  }

  /** zstd's own frame takes nine bytes, which shows on a sketch or two that shrink to thirty. */
  private void offerPglzIfTiny(Candidates candidates) throws IOException {
    boolean rowsLost = tryRival && foundRows && candidates.method() != rows;
    if (rowsLost && candidates.blockLength() < SHORT_BLOCK && !candidates.takesOneIn(WORTH_PGLZ)) {
      candidates.offer(PGLZ);
    }
  }

  /** Catches the sketches that the row codec's survey has too few samples to be sure of. */
  private boolean paysForZeros(Candidates candidates) {
    return !hadTrial
        && Survey.outweighsNonzeroBytes(
            candidates.block(), candidates.blockOffset(), candidates.blockLength(), shortest);
  }

  /** Looks once for the repeats of a cross join, which start too late for a dictionary to wait. */
  private boolean hasMissedRepeats(Candidates candidates) {
    if (hadProbe
        || foundLookups
        || candidates.blockLength() < RepeatProbe.SHORTEST_BLOCK
        || !candidates.takesOneIn(WORTH_PROBING)) {
      return false;
    }
    hadProbe = true;
    return candidates.emptyProbe().findsRepeats(candidates);
  }

  private void hear(Finding finding) {
    if (finding == Finding.LOOKUPS) {
      foundLookups = true;
    } else if (finding == Finding.SUITS_ZSTD) {
      rowsSuitZstd = true;
    } else if (!hadTrial) {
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
    Counters.of(statistics).countFallback();
    if (FAILURE_LOGGED.compareAndSet(false, true)) {
      LoggerFactory.getLogger(RowChooser.class)
          .warn(
              "The row encoder failed on a block, which was written with zstd instead. No data is"
                  + " lost, but this is a bug in Spillpack. Further failures are only counted.",
              failure);
    }
  }
}
