package io.spillpack.cli;

import java.io.IOException;
import java.io.Writer;
import java.util.Map;

/** A listing for people. */
final class TextListing implements Listing {
  private static final String BLOCK = "%6s %7s %14s  %-8s %10s %10s %7s%n";
  private static final String TALLY = "%-8s %10s %16s %16s %7s%n";

  private final Writer output;
  private boolean hasBlocks;

  TextListing(Writer output) {
    this.output = output;
  }

  @Override
  public void block(FrameScanner.Block block) throws IOException {
    if (!hasBlocks) {
      output.write(
          String.format(BLOCK, "stream", "block", "offset", "method", "raw", "stored", "ratio"));
      hasBlocks = true;
    }
    output.write(
        String.format(
            BLOCK,
            block.stream,
            block.index,
            block.offset,
            block.method,
            Figures.whole(block.raw.length),
            Figures.whole(block.frameLength),
            Figures.decimal(block.ratio())));
  }

  @Override
  public void finish(Totals totals) throws IOException {
    output.write(hasBlocks ? "\n" : "");
    output.write(String.format(TALLY, "method", "blocks", "raw", "stored", "ratio"));
    for (Map.Entry<String, Totals.Tally> method : totals.byMethod.entrySet()) {
      write(method.getKey(), method.getValue());
    }
    write("total", totals.all);
    if (totals.damage == null) {
      output.write("\n" + Figures.count(totals.streams, "stream") + "; every checksum matches.\n");
    } else {
      output.write(
          "\nDamage starts at offset "
              + totals.damage.offset()
              + ": "
              + totals.damage.check()
              + "\n");
    }
  }

  private void write(String name, Totals.Tally tally) throws IOException {
    output.write(
        String.format(
            TALLY,
            name,
            Figures.whole(tally.blocks),
            Figures.whole(tally.rawBytes),
            Figures.whole(tally.storedBytes),
            Figures.decimal(tally.ratio())));
  }
}
