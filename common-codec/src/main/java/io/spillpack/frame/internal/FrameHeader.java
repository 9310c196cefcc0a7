package io.spillpack.frame.internal;

import io.spillpack.CorruptDataException;
import io.spillpack.NewerFormatException;
import io.spillpack.codec.BlockCodec;
import io.spillpack.codec.internal.Codecs;
import io.spillpack.codec.internal.history.History;
import io.spillpack.codec.internal.history.LinkedCodec;
import io.spillpack.internal.Bytes;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;

/**
 * The checked header of the frame that was read last. A reader keeps one and reads into it again
 * and again. Offsets in its exceptions count from the start of the frame.
 *
 * <pre>
 * marker          1 byte       binary 110, three bits of version, two bits of width (1 to 3)
 * method          1 byte
 * raw length      width bytes  1 to 1 MiB
 * payload length  width bytes  at most the raw length
 * checksum        4 bytes      CRC32C of the raw bytes and the block's place
 * </pre>
 */
public final class FrameHeader {
  /** The most bytes that one frame holds. */
  public static final int LONGEST_BLOCK = 1024 * 1024;

  /** The length of the longest header. */
  public static final int MAX_LENGTH = 12;

  /** The marker with a width of zero. It starts no frame, and is left to the layers above. */
  public static final int ESCAPE_MARKER = 0b110_001_00;

  private static final int SIGNATURE_MASK = 0b111_000_00;
  private static final int VERSION_MASK = 0b000_111_00;
  private static final int WIDTH_MASK = 0b000_000_11;
  private static final int VERSION_SHIFT = 2;
  private static final int VERSION = (ESCAPE_MARKER & VERSION_MASK) >>> VERSION_SHIFT;

  /** Added to the id of a built-in method if the block is kept for later ones to refer to. */
  static final int KEPT = 64;

  private final byte[] bytes = new byte[MAX_LENGTH];
  private BlockCodec method = Codecs.STORED;
  private int length;
  private int rawLength;
  private int payloadLength;
  private int checksum;
  private boolean kept;

  /** Returns whether a byte is the marker of some version of the format, known or not. */
  public static boolean isMarker(int firstByte) {
    return firstByte >= 0 && (firstByte & SIGNATURE_MASK) == (ESCAPE_MARKER & SIGNATURE_MASK);
  }

  /** Reads the rest of a header, whose first byte the caller has read as {@code marker}. */
  public void read(int marker, InputStream source) throws IOException {
    int width = widthIn(marker);
    parse(width, 1 + source.readNBytes(bytes, 1, lengthFor(width) - 1));
  }

  /** Reads the header at the buffer's position, which does not move. */
  public void read(ByteBuffer source) throws CorruptDataException {
    if (!source.hasRemaining()) {
      throw new CorruptDataException(0, "truncated: expected a frame, found no bytes");
    }
    int width = widthIn(source.get(source.position()) & 0xFF);
    int available = Math.min(lengthFor(width), source.remaining());
    for (int index = 1; index < available; index++) {
      bytes[index] = source.get(source.position() + index);
    }
    parse(width, available);
  }

  /** Returns the name of the block's method. */
  public String methodName() {
    return method.name();
  }

  /** Returns the length of the block before compression. */
  public int rawLength() {
    return rawLength;
  }

  /** Returns the length of what follows the header. */
  public int payloadLength() {
    return payloadLength;
  }

  /** Returns the length of the header and the payload together. */
  public int frameLength() {
    return length + payloadLength;
  }

  BlockCodec method() {
    return method;
  }

  int checksum() {
    return checksumFor(checksum, kept);
  }

  boolean isKept() {
    return kept;
  }

  /** Turns a checksum into what a header holds, or back, so that it also covers {@link #KEPT}. */
  static int checksumFor(int checksum, boolean kept) {
    return kept ? ~checksum : checksum;
  }

  /** Writes a header that ends just before {@code end}, and returns where it starts. */
  static int writeBefore(
      byte[] target, int end, int methodId, int rawLength, int payloadLength, int checksum) {
    int width = rawLength < 1 << 8 ? 1 : rawLength < 1 << 16 ? 2 : 3;
    int start = end - lengthFor(width);
    target[start] = (byte) (ESCAPE_MARKER | width);
    target[start + 1] = (byte) methodId;
    // Each field overwrites the spare high bytes of the one before.
    Bytes.putInt(target, start + 2, rawLength);
    Bytes.putInt(target, start + 2 + width, payloadLength);
    Bytes.putInt(target, start + 2 + 2 * width, checksum);
    return start;
  }

  private static int lengthFor(int width) {
    return 2 + 2 * width + Integer.BYTES;
  }

  private static int widthIn(int marker) throws CorruptDataException {
    if (!isMarker(marker) || marker == ESCAPE_MARKER) {
      throw new CorruptDataException(
          0, String.format("expected a Spillpack frame, found byte 0x%02x", marker));
    }
    int version = (marker & VERSION_MASK) >>> VERSION_SHIFT;
    if (version != VERSION) {
      String check =
          "unknown format version " + version + "; this release reads version " + VERSION;
      throw version > VERSION
          ? new NewerFormatException(0, check)
          : new CorruptDataException(0, check);
    }
    return marker & WIDTH_MASK;
  }

  private void parse(int width, int available) throws CorruptDataException {
    length = lengthFor(width);
    if (available < length) {
      throw new CorruptDataException(
          0, "truncated frame header: found " + available + " of " + length + " bytes");
    }
    int mask = (1 << (Byte.SIZE * width)) - 1;
    rawLength = Bytes.getInt(bytes, 2) & mask;
    payloadLength = Bytes.getInt(bytes, 2 + width) & mask;
    checksum = Bytes.getInt(bytes, 2 + 2 * width);
    if (rawLength == 0 || rawLength > LONGEST_BLOCK) {
      throw new CorruptDataException(
          0, "block length " + rawLength + " is outside 1 to " + LONGEST_BLOCK);
    }
    if (payloadLength > rawLength) {
      throw new CorruptDataException(
          0, "payload length " + payloadLength + " exceeds the block length " + rawLength);
    }
    // Last, so that a header with impossible lengths is not taken for a newer release's.
    int id = bytes[1] & 0xFF;
    kept = id >= KEPT && id <= KEPT + LinkedCodec.UNBOUND.id();
    method =
        id == KEPT + LinkedCodec.UNBOUND.id()
            ? LinkedCodec.UNBOUND
            : methodWithId(kept ? id - KEPT : id);
    if (kept && rawLength > History.LONGEST_BLOCK) {
      throw new CorruptDataException(
          0, "kept block length " + rawLength + " exceeds " + History.LONGEST_BLOCK);
    }
  }

  private static BlockCodec methodWithId(int id) throws CorruptDataException {
    BlockCodec codec = Codecs.installed().byId(id);
    if (codec == null) {
      String check = "unknown method " + id + ", which is damage or comes from ";
      throw id >= BlockCodec.FIRST_THIRD_PARTY_ID
          ? new CorruptDataException(0, check + "a third party's jar that is missing here")
          : new NewerFormatException(0, check + "a later release");
    }
    return codec;
  }
}
