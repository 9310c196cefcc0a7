package io.spillpack.codec.internal.rows.column;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** How one column was stored, for people to read. */
public final class ColumnReport {
  private final String role;
  private final String encoding;
  private final int count;
  final List<ColumnReport> parts = new ArrayList<>();
  int tag;
  int bytes;
  int textBytes;

  ColumnReport(String role, String encoding, int count) {
    this.role = role;
    this.encoding = encoding;
    this.count = count;
  }

  /** Returns what the column is to the one that holds it, such as "field 3" or "lengths". */
  public String role() {
    return role;
  }

  public String encoding() {
    return encoding;
  }

  /** Returns the number of entries. */
  public int count() {
    return count;
  }

  /** Returns the bytes of the column and its parts, apart from text. */
  public int bytes() {
    return bytes;
  }

  /**
   * Returns the bytes that the column and its parts put in the block's text, before compression.
   */
  public int textBytes() {
    return textBytes;
  }

  /** Returns the columns that this one was turned into. */
  public List<ColumnReport> parts() {
    return Collections.unmodifiableList(parts);
  }
}
