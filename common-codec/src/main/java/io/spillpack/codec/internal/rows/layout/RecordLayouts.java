package io.spillpack.codec.internal.rows.layout;

import io.spillpack.internal.Bytes;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Every record layout, in the order in which they are tried. */
public final class RecordLayouts {
  /** Has nothing but rows, and so takes no bytes in a block that has no records. */
  public static final RecordLayout PLAINEST = new LengthPrefixed(0, "length-prefixed", false);

  static final RecordLayout SPARK_SORTER = new LengthPrefixed(1, "spark-sorter", true);

  static final RecordLayout[] ALL = {
    new FlinkPairs(),
    PLAINEST,
    SPARK_SORTER,
    new SparkKeyValueSorter(),
    new FlinkShuffle(),
    new FlinkTimedShuffle(),
    new FlinkLongHash()
  };

  private RecordLayouts() {}

  public static List<RecordLayout> all() {
    return List.of(ALL);
  }

  public static List<String> names() {
    List<String> names = new ArrayList<>();
    for (RecordLayout layout : ALL) {
      names.add(layout.name);
    }
    return names;
  }

  public static @Nullable RecordLayout withId(int id) {
    for (RecordLayout layout : ALL) {
      if (layout.id == id) {
        return layout;
      }
    }
    return null;
  }

  /** A test that the start of every layout's header passes, and most other bytes fail. */
  static boolean mayStartRecord(byte[] block, int offset) {
    int word = Bytes.getInt(block, offset);
    boolean bigEndianLength = (word & 0xE0FF) == 0 && word != 0;
    boolean littleEndianLength = (word & 0x0FE0_0007) == 0 && word != 0;
    return bigEndianLength || littleEndianLength;
  }

  /** Applies {@link #mayStartRecord} to eight offsets, and sets a bit in the byte of each. */
  static long possibleStarts(byte[] block, int offset) {
    long first = Bytes.getLong(block, offset);
    long second = Bytes.getLong(block, offset + 1);
    long third = Bytes.getLong(block, offset + 2);
    long fourth = Bytes.getLong(block, offset + 3);
    long notBigEndian = nonzeroBytes(first | (second & inEachByte(0xE0)));
    long notLittleEndian =
        nonzeroBytes(
            (first & inEachByte(0x07)) | (third & inEachByte(0xE0)) | (fourth & inEachByte(0x0F)));
    return nonzeroBytes(first | second | third | fourth) & ~(notBigEndian & notLittleEndian);
  }

  private static long inEachByte(int mask) {
    return mask * 0x0101010101010101L;
  }

  /** Returns the top bit of each byte that is not zero. */
  private static long nonzeroBytes(long word) {
    long low = inEachByte(0x7F);
    return (((word & low) + low) | word) & ~low;
  }

  private static int rowLengthOrNone(int length) {
    return RecordLayout.isRowLength(length) ? length : -1;
  }

  private static long bigEndianLong(byte[] block, int offset) {
    return Long.reverseBytes(Bytes.getLong(block, offset));
  }

  /** {@code [length][sort prefix][key length][key][value]}: Spark's hash aggregation. */
  private static final class SparkKeyValueSorter extends RecordLayout {
    SparkKeyValueSorter() {
      super(2, "spark-key-value", 16);
    }

    @Override
    public String extraName() {
      return "sort prefix";
    }

    @Override
    long extra(byte[] block, int offset) {
      return bigEndianLong(block, offset + 4);
    }

    @Override
    int bodyLength(byte[] block, int offset, int end) {
      int body = Bytes.getBigEndianInt(block, offset) - 4;
      int key = keyLength(block, offset, end);
      return isRowLength(key) && isRowLength(body) && isRowLength(body - key) ? body : -1;
    }

    @Override
    void writeHeader(byte[] block, int offset, int keyLength, int valueLength, long extra) {
      Bytes.putBigEndianInt(block, offset, 4 + keyLength + valueLength);
      Bytes.putLong(block, offset + 4, Long.reverseBytes(extra));
      Bytes.putInt(block, offset + 12, keyLength);
    }

    @Override
    public int separatorLength() {
      return 0;
    }

    @Override
    public int keyLength(byte[] block, int offset, int end) {
      return Bytes.getInt(block, offset + 12);
    }
  }

  /** {@code [length][key][length][value]}: Flink's hash aggregation. */
  private static final class FlinkPairs extends RecordLayout {
    private static final int COMPARED_ROWS = 8;
    private static final int COMPARED_BYTES = 64;

    FlinkPairs() {
      super(3, "flink-key-value", 4);
    }

    @Override
    int bodyLength(byte[] block, int offset, int end) {
      int key = keyLength(block, offset, end);
      if (!isRowLength(key)) {
        return -1;
      }
      if (key > end - offset - 8) {
        return key + 4;
      }
      int value = Bytes.getBigEndianInt(block, offset + 4 + key);
      return isRowLength(value) ? key + 4 + value : -1;
    }

    @Override
    void writeHeader(byte[] block, int offset, int keyLength, int valueLength, long extra) {
      Bytes.putBigEndianInt(block, offset, keyLength);
      Bytes.putBigEndianInt(block, offset + 4 + keyLength, valueLength);
    }

    @Override
    public int separatorLength() {
      return 4;
    }

    @Override
    public int keyLength(byte[] block, int offset, int end) {
      return Bytes.getBigEndianInt(block, offset);
    }

    /** Any length-prefixed rows parse as pairs. True pairs are more like the next but one. */
    @Override
    boolean isLikely(byte[] block, int offset, int end) {
      int toNext = 0;
      int toNextButOne = 0;
      int first = offset;
      int second = following(block, first, end);
      for (int row = 0; row < COMPARED_ROWS; row++) {
        int third = following(block, second, end);
        if (following(block, third, end) < 0) {
          return false;
        }
        toNext += distance(block, first, second);
        toNextButOne += distance(block, first, third);
        first = second;
        second = third;
      }
      return toNextButOne * 3 < toNext * 2;
    }

    /** Returns where the row after a whole one starts, or -1. */
    private int following(byte[] block, int offset, int end) {
      if (offset < 0 || offset + 4 > end) {
        return -1;
      }
      int length = keyLength(block, offset, end);
      return isRowLength(length) && length <= end - offset - 4 ? offset + 4 + length : -1;
    }

    /** Counts the bits up to the highest that differs, in the first words of two rows. */
    private int distance(byte[] block, int first, int second) {
      int firstLength = Math.min(Bytes.getBigEndianInt(block, first), COMPARED_BYTES);
      int secondLength = Math.min(Bytes.getBigEndianInt(block, second), COMPARED_BYTES);
      int bits = Math.abs(firstLength - secondLength) * Byte.SIZE;
      for (int position = 4;
          position < Math.min(firstLength, secondLength);
          position += Long.BYTES) {
        long difference =
            Bytes.getLong(block, first + position) ^ Bytes.getLong(block, second + position);
        bits += Long.SIZE - Long.numberOfLeadingZeros(difference);
      }
      return bits;
    }
  }

  /** {@code [length + 5][1][length][row]}. */
  private static final class FlinkShuffle extends RecordLayout {
    FlinkShuffle() {
      super(4, "flink-shuffle", 9);
    }

    @Override
    int bodyLength(byte[] block, int offset, int end) {
      int length = Bytes.getBigEndianInt(block, offset + 5);
      return block[offset + 4] == 1 && Bytes.getBigEndianInt(block, offset) == length + 5
          ? rowLengthOrNone(length)
          : -1;
    }

    @Override
    void writeHeader(byte[] block, int offset, int keyLength, int valueLength, long extra) {
      Bytes.putBigEndianInt(block, offset, keyLength + 5);
      block[offset + 4] = 1;
      Bytes.putBigEndianInt(block, offset + 5, keyLength);
    }
  }

  /** {@code [length + 13][0][timestamp][length][row]}. */
  private static final class FlinkTimedShuffle extends RecordLayout {
    FlinkTimedShuffle() {
      super(5, "flink-timed-shuffle", 17);
    }

    @Override
    int bodyLength(byte[] block, int offset, int end) {
      int length = Bytes.getBigEndianInt(block, offset + 13);
      return block[offset + 4] == 0 && Bytes.getBigEndianInt(block, offset) == length + 13
          ? rowLengthOrNone(length)
          : -1;
    }

    @Override
    void writeHeader(byte[] block, int offset, int keyLength, int valueLength, long extra) {
      Bytes.putBigEndianInt(block, offset, keyLength + 13);
      block[offset + 4] = 0;
      Bytes.putLong(block, offset + 5, Long.reverseBytes(extra));
      Bytes.putBigEndianInt(block, offset + 13, keyLength);
    }

    @Override
    public String extraName() {
      return "timestamp";
    }

    @Override
    long extra(byte[] block, int offset) {
      return bigEndianLong(block, offset + 5);
    }
  }

  /**
   * {@code [next << 28 | length][row]}, where next is the address of a row with the same key, or
   * -1.
   */
  private static final class FlinkLongHash extends RecordLayout {
    private static final int LENGTH_BITS = 28;

    FlinkLongHash() {
      super(6, "flink-long-hash", 8);
    }

    @Override
    int bodyLength(byte[] block, int offset, int end) {
      // Without a link this is any small multiple of eight, so the one link to address 0 is missed.
      return extra(block, offset) == 0
          ? -1
          : rowLengthOrNone(Bytes.getInt(block, offset) & ((1 << LENGTH_BITS) - 1));
    }

    @Override
    void writeHeader(byte[] block, int offset, int keyLength, int valueLength, long extra) {
      Bytes.putLong(block, offset, extra << LENGTH_BITS | keyLength);
    }

    @Override
    public String extraName() {
      return "link";
    }

    @Override
    long extra(byte[] block, int offset) {
      return Bytes.getLong(block, offset) >> LENGTH_BITS;
    }
  }
}
