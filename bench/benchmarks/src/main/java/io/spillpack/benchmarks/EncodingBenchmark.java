package io.spillpack.benchmarks;

import static io.spillpack.benchmarks.UnsafeRows.floats;
import static io.spillpack.benchmarks.UnsafeRows.ints;
import static io.spillpack.benchmarks.UnsafeRows.record;

import io.spillpack.CorruptDataException;
import io.spillpack.codec.internal.rows.column.Shape;
import io.spillpack.codec.internal.rows.column.Span;
import io.spillpack.codec.internal.rows.report.ColumnReport;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/**
 * Writes and reads a table that is made to bring out one encoding. An operation is one row. Each
 * table also has a key, and {@code rows} has nothing else, so take its time off the others'.
 */
@OperationsPerInvocation(EncodingBenchmark.ROWS)
public class EncodingBenchmark extends ColumnBenchmark {
  static final int ROWS = 800;

  @Param({
    "rows",
    "constant",
    "packed",
    "sparse",
    "runs",
    "decimal",
    "signed",
    "scaled",
    "dictionary",
    "delta",
    "split",
    "patched",
    "flipped",
    "binned",
    "following",
    "float",
    "pointer",
    "timestamp",
    "derived",
    "text",
    "value dictionary",
    "following values",
    "array",
    "map",
    "unscaled",
    "repeat",
    "affix",
    "digits",
    "hex",
    "vector"
  })
  public String encoding = "rows";

  private final long[] rows = new long[ROWS];
  private byte[] block = new byte[0];

  /** Fails if the table is not stored in the encoding, as the figure would then be of another. */
  @Setup
  public void setUp() throws CorruptDataException {
    Random random = new Random(1);
    ByteArrayOutputStream records = new ByteArrayOutputStream();
    for (int row = 0; row < ROWS; row++) {
      byte[] record = recordOf(row, random);
      rows[row] = Span.of(records.size() + Integer.BYTES, record.length - Integer.BYTES);
      records.writeBytes(record);
    }
    block = Arrays.copyOf(records.toByteArray(), records.size() + Span.SLACK);
    write();
    startReading();
    List<ColumnReport> columns = reader.startReport();
    reader.readValues("rows", ROWS);
    if (!uses(columns, encoding)) {
      throw new IllegalStateException("the table for " + encoding + " is stored otherwise");
    }
  }

  @Benchmark
  public int write() {
    writer.start(block, block.length);
    writer.writeRows(rows, ROWS, Shape.ENGINE_ROWS);
    return writer.outputLength();
  }

  @Benchmark
  public long[] read() throws CorruptDataException {
    startReading();
    return reader.readValues("rows", ROWS);
  }

  private byte[] recordOf(long key, Random random) {
    int number = random.nextInt(100_000);
    long kind = number % 20 * 0x9E3779B97F4A7C15L;
    String word = ShuffleData.word(random);
    return switch (encoding) {
      case "rows" -> record(key);
      case "constant" -> record(key, 7);
      case "packed" -> record(key, number);
      case "sparse" -> record(key, random.nextInt(20) == 0 ? number : 0);
      case "runs" -> record(key, key / 10 * 0x9E3779B97F4A7C15L);
      case "decimal" -> record(key, number / 100.0);
      case "signed" -> record(key, number - 50_000);
      case "scaled" -> record(key, number * 3_600_000L);
      case "dictionary" -> record(key, kind);
      case "delta" -> record(1000 * key * key + number % 100);
      case "split" -> record(key, random.nextInt(20) == 0 ? random.nextLong() : number);
      case "patched" -> record(key, random.nextInt(25) == 0 ? number * 9999 : number % 1000);
      case "flipped" -> record(key, 1L << number | 1L << (number >>> 6) | 1L << random.nextInt(64));
      case "binned" -> record(key, ShuffleData.skewed(random, 1 << 30));
      case "following" -> record(key, kind, kind * 31);
      case "float" -> record(key, random.nextGaussian());
      case "pointer" -> record(key, "");
      case "timestamp" -> {
        // As in Flink, the slot has the nanoseconds in place of the length of the milliseconds.
        byte[] record =
            record(
                key, ByteBuffer.allocate(Long.BYTES).putInt(Integer.reverseBytes(number)).array());
        yield ByteBuffer.wrap(record)
            .putInt(Integer.BYTES + 2 * Long.BYTES, Integer.reverseBytes(1000 + number))
            .array();
      }
      case "derived" -> record(key, number, number + random.nextInt(30));
      case "text" -> record(key, word + " " + ShuffleData.word(random) + number);
      case "value dictionary" -> record(key, "kind " + number % 20);
      case "following values" -> record(key, kind, "kind " + number % 20);
      case "array" -> record(key, ints(1 + number % 20, unused -> random.nextInt(999)));
      case "map" ->
          record(
              key, UnsafeRows.map(ints(4, index -> index), ints(4, unused -> random.nextInt(999))));
      case "unscaled" -> {
        // A wide decimal has two words, of which the length claims only the first bytes.
        byte[] record = record(key, ByteBuffer.allocate(2 * Long.BYTES).putInt(number).array());
        yield ByteBuffer.wrap(record)
            .putInt(Integer.BYTES + 2 * Long.BYTES, Integer.reverseBytes(Integer.BYTES))
            .array();
      }
      case "repeat" -> record(key, (word + number).repeat(10));
      case "affix" -> record(key, "https://shop.example/" + word + number);
      case "digits" -> record(key, Integer.toString(number));
      case "hex" -> record(key, new UUID(random.nextLong(), random.nextLong()).toString());
      case "vector" ->
          record(key, Arrays.copyOfRange(floats(40, unused -> random.nextGaussian()), 15, 170));
      default -> throw new IllegalArgumentException("there is no table for " + encoding);
    };
  }
}
