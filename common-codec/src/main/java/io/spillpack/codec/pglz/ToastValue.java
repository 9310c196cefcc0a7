package io.spillpack.codec.pglz;

import io.spillpack.CorruptDataException;
import io.spillpack.codec.BlockCodec;
import io.spillpack.codec.internal.jni.Lz4Codec;
import io.spillpack.internal.Bytes;
import java.util.Arrays;
import java.util.Optional;

/**
 * A compressed value as a little-endian PostgreSQL stores it. Immutable.
 *
 * <pre>
 * 4 bytes  the length of all this, times four, plus two
 * 4 bytes  the method in the top two bits, and the raw length in the other thirty
 * payload  a pglz stream, or one raw LZ4 block
 * </pre>
 *
 * <p>There is no checksum, so damage to the payload may decode to wrong bytes.
 */
public final class ToastValue {
  /** The compression methods that PostgreSQL has. */
  public enum Method {
    /** pglz with the default strategy. */
    PGLZ,
    /** LZ4, since PostgreSQL 14. */
    LZ4
  }

  private static final int HEADER_LENGTH = 8;
  private static final int METHOD_WORD_OFFSET = 4;
  private static final int METHOD_SHIFT = 30;
  private static final int LENGTH_MASK = (1 << METHOD_SHIFT) - 1;
  private static final int KIND_BITS = 2;
  private static final int KIND_MASK = 0b11;
  private static final int KIND_COMPRESSED = 0b10;
  private static final int EXTERNAL_POINTER = 0x01;
  private static final int MAX_RAW_LENGTH = LENGTH_MASK - Integer.BYTES;
  private static final int LZ4_MAX_EXPANSION = 255;
  private static final BlockCodec LZ4_BLOCK = new Lz4Codec();

  private final byte[] datum;
  private final Method method;
  private final int rawLength;

  private ToastValue(byte[] datum, Method method, int rawLength) {
    this.datum = datum;
    this.method = method;
    this.rawLength = rawLength;
  }

  /**
   * Compresses a value as PostgreSQL would. With pglz the bytes are the same as there; with LZ4
   * they depend on the library's version.
   *
   * @return nothing where PostgreSQL would store the value uncompressed
   * @throws IllegalArgumentException if the value is over PostgreSQL's limit of about 1 GiB
   */
  public static Optional<ToastValue> compress(byte[] value, Method method) {
    if (value.length > MAX_RAW_LENGTH) {
      throw new IllegalArgumentException(
          "a TOAST value holds at most " + MAX_RAW_LENGTH + " bytes, not " + value.length);
    }
    byte[] datum;
    int payloadLength;
    if (method == Method.PGLZ) {
      datum = new byte[HEADER_LENGTH + Pglz.maxCompressedLength(value.length)];
      payloadLength =
          Pglz.compress(value, 0, value.length, datum, HEADER_LENGTH, PglzStrategy.DEFAULT);
    } else {
      datum = new byte[HEADER_LENGTH + LZ4_BLOCK.maxCompressedLength(value.length)];
      payloadLength = LZ4_BLOCK.compress(value, 0, value.length, datum, HEADER_LENGTH);
    }
    int length = HEADER_LENGTH + payloadLength;
    // PostgreSQL wants more than two bytes saved, as alignment could take that many back.
    if (payloadLength == Pglz.REFUSED || length >= value.length - 2) {
      return Optional.empty();
    }
    Bytes.putInt(datum, 0, lengthWord(length));
    Bytes.putInt(datum, METHOD_WORD_OFFSET, (numberOf(method) << METHOD_SHIFT) | value.length);
    return Optional.of(new ToastValue(Arrays.copyOf(datum, length), method, value.length));
  }

  /**
   * Reads a value as it lies in a table's row, and checks its header.
   *
   * @throws CorruptDataException if it is not a compressed value, names an unknown method, or has
   *     lengths that cannot be right
   */
  public static ToastValue fromDatum(byte[] datum) throws CorruptDataException {
    return parse(datum.clone());
  }

  /**
   * Reads a value from its chunks in a TOAST table, joined in order. They lack the first four bytes
   * of the header, which the offsets in exceptions still count.
   *
   * @throws CorruptDataException as {@link #fromDatum} does
   */
  public static ToastValue fromChunks(byte[] chunks) throws CorruptDataException {
    byte[] datum = new byte[Math.addExact(METHOD_WORD_OFFSET, chunks.length)];
    Bytes.putInt(datum, 0, lengthWord(datum.length));
    System.arraycopy(chunks, 0, datum, METHOD_WORD_OFFSET, chunks.length);
    return parse(datum);
  }

  /** Returns how the value is compressed. */
  public Method method() {
    return method;
  }

  /** Returns the header and the payload, as {@link #fromDatum} takes them. */
  public byte[] toDatum() {
    return datum.clone();
  }

  /**
   * Returns the value.
   *
   * @throws CorruptDataException unless the payload decodes to the header's length. PostgreSQL lets
   *     an LZ4 payload come out shorter, though it never writes one that does.
   */
  public byte[] decompress() throws CorruptDataException {
    byte[] value = new byte[rawLength];
    int payloadLength = datum.length - HEADER_LENGTH;
    try {
      if (method == Method.PGLZ) {
        Pglz.decompress(datum, HEADER_LENGTH, payloadLength, value, 0, rawLength);
      } else {
        LZ4_BLOCK.decompress(datum, HEADER_LENGTH, payloadLength, value, 0, rawLength);
      }
    } catch (CorruptDataException damage) {
      throw damage.movedBy(HEADER_LENGTH);
    }
    return value;
  }

  private static ToastValue parse(byte[] datum) throws CorruptDataException {
    if (datum.length > 0 && (datum[0] & KIND_MASK) != KIND_COMPRESSED) {
      String found =
          datum[0] == EXTERNAL_POINTER ? "a pointer into a TOAST table" : "an uncompressed value";
      throw new CorruptDataException(
          0, "expected a compressed TOAST value, found the header of " + found);
    }
    if (datum.length < HEADER_LENGTH) {
      throw new CorruptDataException(
          0, "truncated TOAST header: found " + datum.length + " of " + HEADER_LENGTH + " bytes");
    }
    int length = Bytes.getInt(datum, 0) >>> KIND_BITS;
    if (length != datum.length) {
      throw new CorruptDataException(
          0, "TOAST header gives a length of " + length + " bytes, found " + datum.length);
    }
    int methodWord = Bytes.getInt(datum, METHOD_WORD_OFFSET);
    Method method = methodNumbered(methodWord >>> METHOD_SHIFT);
    int rawLength = methodWord & LENGTH_MASK;
    int payloadLength = length - HEADER_LENGTH;
    long mostRaw =
        method == Method.PGLZ
            ? Pglz.maxDecompressedLength(payloadLength)
            : (long) LZ4_MAX_EXPANSION * payloadLength;
    if (rawLength > mostRaw) {
      throw new CorruptDataException(
          METHOD_WORD_OFFSET,
          "a TOAST payload of " + payloadLength + " bytes cannot hold " + rawLength + " bytes");
    }
    return new ToastValue(datum, method, rawLength);
  }

  private static int lengthWord(int length) {
    return (length << KIND_BITS) | KIND_COMPRESSED;
  }

  private static int numberOf(Method method) {
    return method == Method.PGLZ ? 0 : 1;
  }

  private static Method methodNumbered(int number) throws CorruptDataException {
    for (Method method : Method.values()) {
      if (numberOf(method) == number) {
        return method;
      }
    }
    throw new CorruptDataException(
        METHOD_WORD_OFFSET,
        "unknown TOAST compression method " + number + "; known are 0 (pglz) and 1 (lz4)");
  }
}
