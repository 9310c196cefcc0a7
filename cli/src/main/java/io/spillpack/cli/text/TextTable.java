package io.spillpack.cli.text;

import io.spillpack.cli.io.StandardStreams;
import java.util.ArrayList;
import java.util.List;

/** A table whose columns are as wide as their cells: first some of text, then figures. */
public final class TextTable {
  private final List<String[]> rows = new ArrayList<>();
  private final int textColumns;
  private final int[] widths;

  public TextTable(int textColumns, String... headings) {
    this.textColumns = textColumns;
    this.widths = new int[headings.length];
    add(headings);
  }

  public void add(String... cells) {
    String[] row = new String[cells.length];
    for (int column = 0; column < cells.length; column++) {
      row[column] = StandardStreams.printable(cells[column]);
      widths[column] = Math.max(widths[column], row[column].length());
    }
    rows.add(row);
  }

  @Override
  public String toString() {
    StringBuilder text = new StringBuilder();
    for (String[] row : rows) {
      StringBuilder line = new StringBuilder();
      for (int column = 0; column < row.length; column++) {
        String padding = " ".repeat(widths[column] - row[column].length());
        line.append(column == 0 ? "" : "  ")
            .append(column < textColumns ? row[column] + padding : padding + row[column]);
      }
      text.append(line.toString().stripTrailing()).append('\n');
    }
    return text.toString();
  }
}
