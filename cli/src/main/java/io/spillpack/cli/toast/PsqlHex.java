package io.spillpack.cli.toast;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.spillpack.CorruptDataException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.XmlStreamReader;

/**
 * Reads one bytea as psql prints it: alone, or in a table of one row, and perhaps folded into lines
 * or saved by a Windows editor. Offsets in its exceptions count characters.
 */
final class PsqlHex {
  /** Text has none of these, and a value has them in the high bytes of its lengths. */
  private static final Pattern CONTROL = Pattern.compile("[\\x00-\\x08\\x0E-\\x19]");

  private static final Pattern START = Pattern.compile("\\\\[xX]");

  /** A quote, a table's border, and psql's footer and timing in any language. */
  private static final Pattern AFTER_VALUE =
      Pattern.compile(
          "[\"']?[-+|\\s]*+(?:\\(1 [^)\\n]*\\)\\s*+)?(?:\\p{L}++: [^\\n]* ms\\s*+)?\\x1A?");

  private PsqlHex() {}

  /** Returns the bytes that the text spells, or the input itself if it is not text. */
  static byte[] decodeIfText(byte[] input) throws IOException {
    // Despite its name, this reader takes any text, and follows its byte order mark.
    String text = IOUtils.toString(XmlStreamReader.builder().setByteArray(input).get());
    if (text.isEmpty() || CONTROL.matcher(text).find()) {
      return input;
    }
    Matcher start = START.matcher(text);
    if (!start.find()) {
      throw new CorruptDataException(0, "found text, but no hex that starts with \\x");
    }
    int digits = start.end();
    if (start.find()) {
      throw new CorruptDataException(
          start.start(), "found a second \\x; decode one value at a time");
    }
    return decode(text, digits);
  }

  /** Returns whether the input is text in which no hex starts. */
  static boolean isPlainText(byte[] input) {
    String text = new String(input, ISO_8859_1);
    return !CONTROL.matcher(text).find() && !START.matcher(text).find();
  }

  private static byte[] decode(String text, int start) throws CorruptDataException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    int high = -1;
    int index = start;
    for (; index < text.length(); index++) {
      char character = text.charAt(index);
      int digit = character < 0x80 ? Character.digit(character, 16) : -1;
      if (digit >= 0 && high >= 0) {
        bytes.write((high << 4) | digit);
        high = -1;
      } else if (digit >= 0) {
        high = digit;
      } else if (!Character.isWhitespace(character)) {
        break;
      }
    }
    if (!AFTER_VALUE.matcher(text).region(index, text.length()).matches()) {
      char found = text.charAt(index);
      String shown = found > ' ' && found < 0x7F ? "'" + found + "'" : "a character outside ASCII";
      throw new CorruptDataException(index, "expected a hex digit, found " + shown);
    }
    if (high >= 0) {
      throw new CorruptDataException(index, "the hex has an odd number of digits");
    }
    return bytes.toByteArray();
  }
}
