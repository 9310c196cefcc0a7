package io.spillpack.cli.inspect;

import static java.util.stream.Collectors.joining;

import io.spillpack.cli.formats.Block;
import io.spillpack.cli.text.Figures;
import io.spillpack.codec.internal.rows.report.BlockReport;
import io.spillpack.codec.internal.rows.report.ColumnReport;
import java.io.IOException;
import java.io.Writer;
import java.util.List;
import java.util.Map;

/** A listing for people. */
final class TextListing implements Listing {
  private static final String BLOCK = "%6s %7s %14s  %-8s %10s %10s %7s%n";
  private static final String COLUMN = "        %-22s %9s %9s  %s%n";
  private static final String TALLY = "%-8s %10s %16s %16s %7s%n";

  private final Writer output;
  private boolean hasBlocks;

  TextListing(Writer output) {
    this.output = output;
  }

  @Override
  public void block(Block block) throws IOException {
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
            Figures.whole(block.storedLength),
            Figures.decimal(block.ratio())));
    BlockReport rows = block.rows();
    if (rows != null) {
      output.write(
          String.format(
              "        %s of layout %s; %s of text stored in %s (%s)%n",
              Figures.count(rows.records(), "record"),
              rows.layout(),
              Figures.count(rows.textBytes(), "byte"),
              Figures.whole(rows.storedTextBytes()),
              rows.textMethod()));
      output.write(String.format(COLUMN, "column", "bytes", "text", "encoding"));
      writeColumns(rows.columns(), "");
    }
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
      output.write("\n" + Figures.count(totals.streams, "stream") + "; " + verdict(totals) + "\n");
    } else {
      output.write(
          "\nDamage starts at offset "
              + totals.damage.offset()
              + ": "
              + totals.damage.check()
              + "\n");
    }
  }

  private static String verdict(Totals totals) {
    return totals.uncheckedBlocks == 0
        ? "every checksum matches."
        : "no damage found, but there is no checksum on "
            + Figures.count(totals.uncheckedBlocks, "block")
            + ".";
  }

  /** Gives each field a line, at any depth, and folds the columns beneath a field into its own. */
  private void writeColumns(List<ColumnReport> columns, String indent) throws IOException {
    for (ColumnReport column : columns) {
      if (column.count() > 0) {
        boolean unfolded = holdsFields(column);
        output.write(
            String.format(
                COLUMN,
                indent + column.role(),
                Figures.whole(column.bytes()),
                Figures.whole(column.textBytes()),
                unfolded ? column.encoding() : folded(column)));
        if (unfolded) {
          writeColumns(column.parts(), indent + "  ");
        }
      }
    }
  }

  private static boolean holdsFields(ColumnReport column) {
    return column.encoding().equals("rows")
        || column.parts().stream().anyMatch(TextListing::holdsFields);
  }

  private static String folded(ColumnReport column) {
    String parts =
        column.parts().stream()
            .filter(part -> part.count() > 0)
            .map(TextListing::folded)
            .collect(joining(", "));
    return column.encoding() + (parts.isEmpty() ? "" : "(" + parts + ")");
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
