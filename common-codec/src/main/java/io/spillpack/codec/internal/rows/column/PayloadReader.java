package io.spillpack.codec.internal.rows.column;

import io.spillpack.CorruptDataException;
import io.spillpack.NewerFormatException;
import java.util.Locale;

/** Reads the bytes and varints of one payload, and says where in it a check has failed. */
public class PayloadReader {
  private static final int LONGEST_VARINT = 10;

  final ReadTrail trail = new ReadTrail();

  private final String method;
  private byte[] input = new byte[0];
  private int position;
  private int inputLength;

  PayloadReader(String method) {
    this.method = method;
  }

  /** Starts on a payload, which it copies so that it can read whole words up to the end. */
  void load(byte[] source, int offset, int length) {
    if (input.length < length + Span.SLACK) {
      input = new byte[length + length / 2 + Span.SLACK];
    }
    System.arraycopy(source, offset, input, 0, length);
    inputLength = length;
    position = 0;
    trail.clear();
  }

  void checkUsedUp() throws CorruptDataException {
    check(
        position == inputLength,
        "bytes are left over: the columns used %d of %d",
        position,
        inputLength);
  }

  /** Returns the payload, which has {@link Span#SLACK} bytes after its end. */
  public byte[] input() {
    return input;
  }

  public int position() {
    return position;
  }

  /** Passes over bytes of the payload, and returns where they start. */
  public int skip(long length) throws CorruptDataException {
    check(
        length <= inputLength - position,
        "the columns are cut short: %d bytes are wanted, and %d are left",
        length,
        inputLength - position);
    position += (int) length;
    return position - (int) length;
  }

  public int readByte() throws CorruptDataException {
    return input[skip(1)] & 0xFF;
  }

  int peekByte() {
    return input[position] & 0xFF;
  }

  long readVarint() throws CorruptDataException {
    long value = 0;
    for (int shift = 0; shift < 7 * LONGEST_VARINT; shift += 7) {
      int next = readByte();
      value |= (long) (next & 0x7F) << shift;
      if (next < 0x80) {
        return value;
      }
    }
    throw damage("a varint is too long: it goes on after " + LONGEST_VARINT + " bytes");
  }

  long readSigned() throws CorruptDataException {
    long value = readVarint();
    return value >>> 1 ^ -(value & 1);
  }

  /** Reads a varint that must not exceed {@code most}. */
  public int readCount(String what, int most) throws CorruptDataException {
    long count = readVarint();
    if (count < 0 || count > most) {
      throw damage(
          what + " is " + Long.toUnsignedString(count) + ", but at most " + most + " is possible");
    }
    return (int) count;
  }

  /** Fails unless a condition holds. The failure is a format for the two numbers compared. */
  public void check(boolean holds, String failure, long found, long bound)
      throws CorruptDataException {
    if (!holds) {
      throw damage(String.format(Locale.ROOT, failure, found, bound));
    }
  }

  CorruptDataException damage(String failure) {
    return new CorruptDataException(0, located(failure));
  }

  /** Returns the failure for a number that a later release may have given a meaning. */
  public CorruptDataException unknown(String kind, int number) {
    return new NewerFormatException(
        0,
        located(
            "unknown " + kind + " " + number + ", which is damage or comes from a later release"));
  }

  /** Adds to a failure how far the reader had come, and the columns that it was in. */
  public String located(String failure) {
    return method
        + " block: "
        + failure
        + " (at byte "
        + position
        + " of "
        + inputLength
        + " in the payload"
        + trail.describe()
        + ")";
  }
}
