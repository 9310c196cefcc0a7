package io.spillpack.codec.pglz;

import io.spillpack.CorruptDataException;
import io.spillpack.internal.pool.Lease;
import io.spillpack.internal.pool.Pool;
import java.util.Objects;

/**
 * PostgreSQL's pglz. The encoder gives the bytes that PostgreSQL gives on x86-64 and refuses what
 * it refuses; the decoder accepts and rejects what it does. Every method is thread-safe, and
 * allocates nothing once warm.
 *
 * <p>A stream is a run of groups: a flag byte, then up to eight items, whose kinds are the flag's
 * bits from the lowest up.
 *
 * <pre>
 * 0  literal      xxxxxxxx                     this byte
 * 1  short match  ddddllll dddddddd            l + 3 bytes (3 to 17), from d bytes back
 * 1  long match   dddd1111 dddddddd llllllll   l + 18 bytes (18 to 273), from d bytes back
 * </pre>
 *
 * <p>There is no header, length or checksum. The container must keep both lengths, and should add a
 * checksum: most damage decodes without an error, to wrong bytes.
 */
public final class Pglz {
  /** What {@link #compress} returns when the strategy refuses the input. */
  public static final int REFUSED = -1;

  static final int GROUP_ITEMS = 8;
  static final int MIN_MATCH = 3;
  static final int MIN_LONG_MATCH = 18;
  static final int MAX_MATCH = 273;

  /** The length bits of a long match's first byte. */
  static final int LONG_MATCH_MARK = 0x0F;

  /** A flag byte and a long match, which the encoder may write before it finds itself too long. */
  private static final int LONGEST_STEP = 4;

  /** A group of eight long matches turns 25 bytes into 2,184. */
  private static final int MAX_EXPANSION = 88;

  private static final Pool<History> HISTORIES = new Pool<>(History::new);

  private Pglz() {}

  /** Returns the room that {@link #compress} needs for an input of {@code length} bytes. */
  public static int maxCompressedLength(int length) {
    return Math.addExact(length, LONGEST_STEP);
  }

  /**
   * Returns a bound on what a stream of this length decodes to. Hold an untrusted length against it
   * before allocating.
   */
  public static long maxDecompressedLength(int streamLength) {
    return (long) MAX_EXPANSION * streamLength;
  }

  /**
   * Compresses into {@code target}, which must have {@link #maxCompressedLength} bytes of room.
   *
   * @return the length of the stream, which is below {@code sourceLength}; or {@link #REFUSED},
   *     after which the caller keeps the input as it is
   */
  public static int compress(
      byte[] source,
      int sourceOffset,
      int sourceLength,
      byte[] target,
      int targetOffset,
      PglzStrategy strategy) {
    Objects.checkFromIndexSize(sourceOffset, sourceLength, source.length);
    Objects.checkFromIndexSize(targetOffset, maxCompressedLength(sourceLength), target.length);
    if (!strategy.attempts(sourceLength)) {
      return REFUSED;
    }
    try (Lease<History> history = HISTORIES.borrow()) {
      return Encoder.encode(
          source, sourceOffset, sourceLength, target, targetOffset, strategy, history.get());
    }
  }

  /**
   * Decodes a whole stream to exactly {@code targetLength} bytes, as PostgreSQL does with {@code
   * check_complete} on. As there, a last match that is too long is cut to fit.
   *
   * @throws CorruptDataException if a match is invalid, or the stream is too short or too long
   */
  public static void decompress(
      byte[] source,
      int sourceOffset,
      int sourceLength,
      byte[] target,
      int targetOffset,
      int targetLength)
      throws CorruptDataException {
    Decoder.decode(source, sourceOffset, sourceLength, target, targetOffset, targetLength, true);
  }

  /**
   * Decodes until there are {@code targetLength} bytes or the stream ends, as PostgreSQL does with
   * {@code check_complete} off. Damage further on goes unseen.
   *
   * @return the number of bytes decoded; the rest of the target's range is undefined
   * @throws CorruptDataException if a match is invalid
   */
  public static int decompressPrefix(
      byte[] source,
      int sourceOffset,
      int sourceLength,
      byte[] target,
      int targetOffset,
      int targetLength)
      throws CorruptDataException {
    return Decoder.decode(
        source, sourceOffset, sourceLength, target, targetOffset, targetLength, false);
  }
}
