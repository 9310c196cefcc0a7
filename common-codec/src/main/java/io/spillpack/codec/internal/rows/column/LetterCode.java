package io.spillpack.codec.internal.rows.column;

import io.spillpack.CorruptDataException;
import io.spillpack.internal.Bytes;
import java.util.Arrays;

/**
 * A fixed prefix code for short texts in Latin letters, where zstd spends most of its time and many
 * of its bytes on tables. Each character is coded by the kind of the one before it. The two halves
 * of a text are coded apart, so that a processor can decode both at once.
 */
public final class LetterCode {
  /** What a coded text starts with, and a zstd frame does not. */
  public static final byte MARKER = 1;

  /** Keeps the bits of the first half below 2^16. */
  public static final int LONGEST_TEXT = 4096;

  private static final int HEADER_LENGTH = 3;

  /** Stands for every byte that is not printable ASCII. Those follow the codes as they are. */
  private static final char OTHER = 0x7F;

  /**
   * For each context, the characters with codes of 1 to 9 bits; the rest have 10. These are part of
   * the format. They come from counts in English prose and in tables of places, films and jobs.
   */
  private static final String[][] CHARACTERS_BY_LENGTH = {
    {
      "",
      "",
      "",
      "aot",
      "1ACMSTbcisw",
      "-02BDFILOPRWdeflmnpr",
      "(/EGHNhuvy",
      "\"3UVYg",
      "4569JKjkz\177"
    },
    {"", "", " nr", "clst", "adfm", "begiopuv", ",kwy", ".CMSx", "-3ABPhz\177"},
    {"", "", " ei", "ahot", "lsu", ",cdgkpry", ".Sbmn\177", "-ABCMPfvw", ")/1:DEFHLRTWz"},
    {"", "", "", " Eao", "ACDHILNORSTeiu", ".BFGMPUWhlnr", "KVXYpt", ",cs", "12JQZdfgmy\177"},
    {"", "", "0", " .123456789", "/:", "-", ",", "ABMk", ")CDFJNRSUVcn"},
    {"", " ", "1", "023", ",45s", "6789cgn", "*-./Sademopu", "CM_bflrtv", "()ABDFGHILNOPTWik"}
  };

  // The contexts, by what came before.
  private static final int SPACE = 0;
  private static final int VOWEL = 1;
  private static final int CONSONANT = 2;
  private static final int CAPITAL = 3;
  private static final int DIGIT = 4;
  private static final int PUNCTUATION = 5;

  /** The tables have room for this many contexts, so that no index needs a check. */
  private static final int CONTEXT_SLOTS = 8;

  private static final int PATTERN_MASK = (1 << HuffmanCode.MAX_LENGTH) - 1;

  /** By context and byte: {@code code << 8 | length}. */
  private static final int[] CODES = new int[CONTEXT_SLOTS << Byte.SIZE];

  /** By context and the next ten bits: {@code character << 9 | next context << 6 | length}. */
  private static final char[] CHARACTERS = new char[CONTEXT_SLOTS << HuffmanCode.MAX_LENGTH];

  private static final byte[] CONTEXT_AFTER = new byte[1 << Byte.SIZE];

  static {
    for (int value = 0; value < CONTEXT_AFTER.length; value++) {
      CONTEXT_AFTER[value] = (byte) contextAfter(characterFor(value));
    }
    for (int context = 0; context < CHARACTERS_BY_LENGTH.length; context++) {
      fillTables(context, codeFor(CHARACTERS_BY_LENGTH[context]));
    }
  }

  private LetterCode() {}

  /** Returns the room that {@link #encode} needs. */
  public static int maxCodedLength(int length) {
    return HEADER_LENGTH
        + length * (HuffmanCode.MAX_LENGTH + Byte.SIZE) / Byte.SIZE
        + 2 * Long.BYTES;
  }

  /** Codes the start of an array that has a word of slack, and returns the coded length. */
  public static int encode(byte[] text, int length, byte[] target) {
    target[HEADER_LENGTH] = 0;
    int middle = putCodes(text, 0, length / 2, target, HEADER_LENGTH * Byte.SIZE);
    int position = (putCodes(text, length / 2, length, target, middle) + 7) / Byte.SIZE;
    for (int index = -1; (index = nextOther(text, index + 1, length)) < length; ) {
      target[position++] = text[index];
    }
    int firstBits = middle - HEADER_LENGTH * Byte.SIZE;
    target[0] = MARKER;
    target[1] = (byte) firstBits;
    target[2] = (byte) (firstBits >>> Byte.SIZE);
    return position;
  }

  /** Returns the bit at which the codes end. */
  private static int putCodes(byte[] text, int from, int to, byte[] target, int bit) {
    long pending = target[bit >>> 3] & 0xFF;
    int pendingBits = bit & 7;
    int position = bit >>> 3;
    int context = SPACE;
    for (int index = from; index < to; index++) {
      int value = text[index] & 0xFF;
      int entry = CODES[(context << Byte.SIZE | value) & (CODES.length - 1)];
      context = CONTEXT_AFTER[value];
      pending |= (long) (entry >>> Byte.SIZE) << pendingBits;
      pendingBits += entry & 0xFF;
      if ((index & 3) == 0) {
        Bytes.putLong(target, position, pending);
        position += pendingBits >>> 3;
        pending >>>= pendingBits & ~7;
        pendingBits &= 7;
      }
    }
    Bytes.putLong(target, position, pending);
    return position * Byte.SIZE + pendingBits;
  }

  /** Decodes to the start of an array. Both arrays must have a word of slack. */
  public static void decode(byte[] source, int offset, int codedLength, byte[] text, int length)
      throws CorruptDataException {
    int start = (offset + HEADER_LENGTH) * Byte.SIZE;
    int middle = start + (Bytes.getInt(source, offset + 1) & 0xFFFF);
    int position = (getCodes(source, start, middle, text, length) + 7) / Byte.SIZE;
    for (int index = -1; (index = nextOther(text, index + 1, length)) < length; ) {
      text[index] = source[position++];
    }
    ColumnReader.check(position == offset + codedLength, "the coded text has the wrong length");
  }

  /** Returns the bit at which the codes end. */
  private static int getCodes(byte[] source, int start, int middle, byte[] text, int length)
      throws CorruptDataException {
    int firstBit = start;
    int secondBit = middle;
    int half = length / 2;
    int first = 0;
    int second = 0;
    long firstPending = 0;
    long secondPending = 0;
    for (int index = 0; index < half; index++) {
      if ((index & 3) == 0) {
        firstPending = bitsAt(source, firstBit);
        secondPending = bitsAt(source, secondBit);
      }
      first = entryAfter(first, firstPending);
      second = entryAfter(second, secondPending);
      text[index] = (byte) (first >>> 9);
      text[half + index] = (byte) (second >>> 9);
      // A shift takes only the low six bits of its distance.
      firstPending >>>= first;
      secondPending >>>= second;
      firstBit += first & 15;
      secondBit += second & 15;
    }
    ColumnReader.check(firstBit == middle, "the halves of the coded text do not meet");
    if (length % 2 != 0) {
      second = entryAfter(second, bitsAt(source, secondBit));
      text[length - 1] = (byte) (second >>> 9);
      secondBit += second & 15;
    }
    return secondBit;
  }

  private static long bitsAt(byte[] source, int bit) {
    return Bytes.getLong(source, bit >>> 3) >>> (bit & 7);
  }

  private static int entryAfter(int entry, long pending) {
    return CHARACTERS[
        ((entry & 0x1C0) << 4 | ((int) pending & PATTERN_MASK)) & (CHARACTERS.length - 1)];
  }

  /** Returns the next index of a byte that is not printable ASCII, or one past the text. */
  private static int nextOther(byte[] text, int index, int length) {
    for (; index < length; index += Long.BYTES) {
      long word = Bytes.getLong(text, index);
      long low = word & 0x7F7F7F7F7F7F7F7FL;
      // The first sum reaches a byte's top bit from 0x7F, and the second from a space.
      long marks =
          (word | (low + 0x0101010101010101L) | ~(low + 0x6060606060606060L)) & 0x8080808080808080L;
      if (marks != 0) {
        return index + Long.numberOfTrailingZeros(marks) / Byte.SIZE;
      }
    }
    return length;
  }

  private static char characterFor(int value) {
    return value >= ' ' && value < OTHER ? (char) value : OTHER;
  }

  private static int contextAfter(char character) {
    if (character == ' ') {
      return SPACE;
    } else if ("aeiou".indexOf(character) >= 0) {
      return VOWEL;
    } else if (Character.isLowerCase(character) || character == OTHER) {
      return CONSONANT;
    } else if (Character.isUpperCase(character)) {
      return CAPITAL;
    }
    return Character.isDigit(character) ? DIGIT : PUNCTUATION;
  }

  private static HuffmanCode codeFor(String[] charactersByLength) {
    HuffmanCode code = new HuffmanCode();
    Arrays.fill(code.lengths, (byte) HuffmanCode.MAX_LENGTH);
    for (int index = 0; index < charactersByLength.length; index++) {
      for (char character : charactersByLength[index].toCharArray()) {
        code.lengths[character] = (byte) (index + 1);
      }
    }
    if (!code.assignCodes(' ', OTHER)) {
      throw new AssertionError("the code is not complete");
    }
    return code;
  }

  private static void fillTables(int context, HuffmanCode code) {
    for (int value = 0; value < CONTEXT_AFTER.length; value++) {
      char character = characterFor(value);
      int length = code.lengths[character];
      CODES[context << Byte.SIZE | value] = code.entries[character] << Byte.SIZE | length;
      for (int pattern = code.entries[character]; pattern <= PATTERN_MASK; pattern += 1 << length) {
        CHARACTERS[context << HuffmanCode.MAX_LENGTH | pattern] =
            (char) (character << 9 | CONTEXT_AFTER[value] << 6 | length);
      }
    }
  }
}
