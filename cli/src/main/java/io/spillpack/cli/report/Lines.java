package io.spillpack.cli.report;

import java.io.IOException;
import java.io.Reader;

/** Reads as one line at a time, and never holds a whole one: a query's plan can take gigabytes. */
final class Lines extends Reader {
  private final Reader source;
  private final char[] buffer = new char[8192];
  private int position;
  private int limit;

  Lines(Reader source) {
    this.source = source;
  }

  /** Moves past line breaks and blanks, and returns whether there is another line. */
  boolean next() throws IOException {
    while (fill() && Character.isWhitespace(buffer[position])) {
      position++;
    }
    return position < limit;
  }

  /** Passes over the rest of the line, and returns false if the input ends first. */
  boolean skipToLineBreak() throws IOException {
    while (fill() && buffer[position] != '\n') {
      position++;
    }
    return position < limit;
  }

  /** Returns -1 at the end of the line. */
  @Override
  public int read(char[] target, int offset, int length) throws IOException {
    if (!fill() || buffer[position] == '\n') {
      return -1;
    }
    int start = position;
    int end = Math.min(limit, start + length);
    while (position < end && buffer[position] != '\n') {
      position++;
    }
    System.arraycopy(buffer, start, target, offset, position - start);
    return position - start;
  }

  @Override
  public void close() throws IOException {
    source.close();
  }

  private boolean fill() throws IOException {
    if (position == limit) {
      limit = Math.max(0, source.read(buffer));
      position = 0;
    }
    return position < limit;
  }
}
