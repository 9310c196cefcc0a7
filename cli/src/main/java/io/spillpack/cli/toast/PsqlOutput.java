package io.spillpack.cli.toast;

import io.spillpack.CorruptDataException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.XmlStreamReader;
import org.jspecify.annotations.Nullable;

/**
 * What psql printed for a query that gives one bytea. The value is the one cell that starts with
 * {@code \x}, so borders, other columns and messages in any language need no parsing. Offsets in
 * the exceptions count characters.
 */
final class PsqlOutput {
  /** Text has none of these, and a value has them in the high bytes of its lengths. */
  private static final Pattern CONTROL = Pattern.compile("[\\x00-\\x08\\x0E-\\x19]");

  /** How far the input is searched for those, which spares decoding a large value as text. */
  private static final int HEAD_LENGTH = 64 * 1024;

  private static final Pattern START = Pattern.compile("\\\\[xX](?=[\\p{XDigit}.\\u2026])");
  private static final Pattern OCTAL_ESCAPE = Pattern.compile("\\\\[0-3][0-7][0-7]");

  /** Escape format doubles a backslash, so this is hex whatever the other columns hold. */
  private static final Pattern SURE_START = Pattern.compile("(?<!\\\\)\\\\x\\p{XDigit}{16}");

  /** What encode() makes of a large value, in hex or as a line of base64. */
  private static final Pattern ENCODED =
      Pattern.compile("(?m)(?<!\\p{XDigit})\\p{XDigit}{256}|^ ?[\\p{Alnum}+/]{76}\\+?$");

  private static final String BINARY_COPY = "PGCOPY\n";

  /** What may follow a cell, in any of psql's formats and line styles. */
  private static final Pattern END_OF_CELL =
      Pattern.compile("[\\s|\"',;:<)}\\u2500-\\u257F\\x00\\x1A]|\\z");

  /** The format "wrapped" ends a line of a cell with one of these. */
  private static final String WRAP_MARKS = ".\u2026";

  /** Leads from the end of a line to one that has only more digits, as an editor folds text. */
  private static final Pattern FOLD =
      Pattern.compile("[ \\r]*+\\n *+(?=\\p{XDigit}++[\"']?(?: \\|)?[ \\r]*+(?:\\n|\\z))");

  /** The line style "old-ascii" has no marks, and only this before a cell that goes on. */
  private static final Pattern BEFORE_OLD_WRAP = Pattern.compile(".*; |[ |;:]++");

  /** Shorter text is more likely to be the answer to a query that found no chunks. */
  private static final int LEAST_TEXT_IN_CHUNKS = 256;

  private final String text;
  private final int byteLength;

  private PsqlOutput(byte[] input) throws IOException {
    this.text = text(input, input.length);
    this.byteLength = input.length;
  }

  /** Returns null unless the input is text. */
  static @Nullable PsqlOutput of(byte[] input) throws IOException {
    String head = text(input, HEAD_LENGTH);
    if (head.startsWith(BINARY_COPY)) {
      throw new CorruptDataException(0, "found COPY's binary format; select the value instead");
    }
    return isText(head) ? new PsqlOutput(input) : null;
  }

  /** encode() escapes no control character but NUL, and psql -0 or -z puts NUL after a cell. */
  private static boolean isText(String head) {
    if (head.indexOf(0) < 0) {
      return head.contains("\\000") || !CONTROL.matcher(head).find();
    }
    return SURE_START.matcher(head).find() && !CONTROL.matcher(head.replace('\0', ' ')).find();
  }

  /**
   * Returns whether the text may be chunks in itself. It has no bytea in any spelling, and lacks
   * the line break with which psql always ends. Compressed chunks that start like a byte order mark
   * pass too.
   */
  boolean isOtherText() {
    return byteLength >= LEAST_TEXT_IN_CHUNKS
        && !START.matcher(text).find()
        && !OCTAL_ESCAPE.matcher(text).find()
        && !ENCODED.matcher(text).find()
        && !text.endsWith("\n");
  }

  /** Returns the bytes that the text spells. */
  byte[] value() throws CorruptDataException {
    Matcher escape = OCTAL_ESCAPE.matcher(text);
    if (escape.find() && !SURE_START.matcher(text).find()) {
      throw new CorruptDataException(
          escape.start(),
          "found text in bytea's escape format; first SET bytea_output = 'hex', and use no encode()");
    }
    Matcher start = START.matcher(text);
    if (!start.find()) {
      throw new CorruptDataException(
          0,
          "found text, but no hex that starts with \\x; select a bytea that is not NULL, without"
              + " encode(), and with bytea_output = 'hex'");
    }
    int cell = start.start();
    if (start.find()) {
      throw new CorruptDataException(
          start.start(),
          "found a second \\x; decode one value at a time, and join chunks with string_agg");
    }
    return bytesOf(digitsOfCell(cell));
  }

  private CharSequence digitsOfCell(int cell) throws CorruptDataException {
    int column = cell - text.lastIndexOf('\n', cell) - 1;
    StringBuilder digits = new StringBuilder();
    int end = cell;
    for (int start = cell + 2; start >= 0; start = continuation(end, column)) {
      end = endOfDigits(start);
      digits.append(text, start, end);
    }
    if (digits.length() % 2 != 0) {
      throw new CorruptDataException(end, "the hex has an odd number of digits");
    }
    return digits;
  }

  /** Returns where the cell goes on after a line of digits, or -1 if it ends there. */
  private int continuation(int end, int column) throws CorruptDataException {
    int nextLine = text.indexOf('\n', end) + 1;
    int below = nextLine + column;
    boolean digitsBelow =
        nextLine > 0 && endOfDigits(below) > below && endOfDigits(below - 1) == below - 1;
    if (end < text.length() && WRAP_MARKS.indexOf(text.charAt(end)) >= 0) {
      if (!digitsBelow) {
        throw new CorruptDataException(
            end, "the wrapped value does not go on below; print it whole with psql -At");
      }
      return below;
    }
    if (!at(END_OF_CELL, end).lookingAt()) {
      char found = text.charAt(end);
      String shown = found > ' ' && found < 0x7F ? "'" + found + "'" : "a character outside ASCII";
      throw new CorruptDataException(end, "expected a hex digit, found " + shown);
    }
    if (digitsBelow
        && BEFORE_OLD_WRAP.matcher(text).region(nextLine, below).matches()
        && at(END_OF_CELL, endOfDigits(below)).lookingAt()) {
      return below;
    }
    Matcher fold = at(FOLD, end);
    return fold.lookingAt() ? fold.end() : -1;
  }

  private int endOfDigits(int start) {
    int end = start;
    while (end < text.length() && text.charAt(end) < 0x80 && digit(text, end) >= 0) {
      end++;
    }
    return end;
  }

  private Matcher at(Pattern pattern, int start) {
    return pattern.matcher(text).region(start, text.length());
  }

  private static byte[] bytesOf(CharSequence digits) {
    byte[] bytes = new byte[digits.length() / 2];
    for (int index = 0; index < bytes.length; index++) {
      bytes[index] = (byte) ((digit(digits, 2 * index) << 4) | digit(digits, 2 * index + 1));
    }
    return bytes;
  }

  private static int digit(CharSequence digits, int index) {
    return Character.digit(digits.charAt(index), 16);
  }

  /** Despite its name, this reader takes any text, and follows its byte order mark. */
  private static String text(byte[] input, int mostBytes) throws IOException {
    return IOUtils.toString(
        XmlStreamReader.builder()
            .setInputStream(new ByteArrayInputStream(input, 0, mostBytes))
            .get());
  }
}
