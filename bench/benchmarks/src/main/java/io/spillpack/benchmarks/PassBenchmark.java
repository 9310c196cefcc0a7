package io.spillpack.benchmarks;

import io.spillpack.CorruptDataException;
import io.spillpack.codec.BlockCodec;
import io.spillpack.codec.internal.jni.ZstdCodec;
import io.spillpack.codec.internal.rows.RowCodec;
import io.spillpack.codec.internal.rows.column.Shape;
import io.spillpack.codec.internal.rows.column.Span;
import io.spillpack.codec.internal.rows.layout.RecordFinder;
import java.util.Arrays;
import java.util.Locale;
import java.util.zip.CRC32C;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;

/** Each pass that a block of rows goes through. An operation is one block of 128 KiB. */
public class PassBenchmark extends ColumnBenchmark {
  @Param({"lineitem", "events"})
  public String table = "lineitem";

  private final RecordFinder finder = new RecordFinder(Shape.ENGINE_ROWS);
  private final BlockCodec zstd = new ZstdCodec(1);
  private final CRC32C checksum = new CRC32C();
  private final long[] rows = new long[BLOCK_LENGTH / Long.BYTES];
  private final byte[] compressedText = new byte[zstd.maxCompressedLength(BLOCK_LENGTH)];
  private final byte[] text = new byte[BLOCK_LENGTH];
  private byte[] block = new byte[0];
  private int count;
  private int compressedLength;

  @Setup
  public void setUp() {
    byte[] records = ShuffleData.valueOf(table.toUpperCase(Locale.ROOT)).rows(BLOCK_LENGTH);
    block = Arrays.copyOf(records, BLOCK_LENGTH + Span.SLACK);
    count = findRecords();
    writeColumns();
    compressedLength = compressText();
  }

  @Benchmark
  public int findLastRecord() {
    return RowCodec.recordBoundary(block, 0, BLOCK_LENGTH);
  }

  @Benchmark
  public long checksum() {
    checksum.reset();
    checksum.update(block, 0, BLOCK_LENGTH);
    return checksum.getValue();
  }

  @Benchmark
  public int findRecords() {
    return finder.collect(block, finder.findFirst(block, 0, BLOCK_LENGTH), BLOCK_LENGTH, rows);
  }

  @Benchmark
  public int writeColumns() {
    writer.start(block, BLOCK_LENGTH);
    writer.writeRows(rows, count, Shape.ENGINE_ROWS);
    return writer.outputLength();
  }

  @Benchmark
  public int compressText() {
    return zstd.compress(writer.text(), 0, writer.textLength(), compressedText, 0);
  }

  @Benchmark
  public byte[] decompressText() throws CorruptDataException {
    zstd.decompress(compressedText, 0, compressedLength, text, 0, writer.textLength());
    return text;
  }

  @Benchmark
  public long[] readColumns() throws CorruptDataException {
    startReading();
    return reader.readValues("rows", count);
  }
}
