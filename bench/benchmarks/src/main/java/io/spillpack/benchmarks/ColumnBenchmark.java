package io.spillpack.benchmarks;

import io.spillpack.CorruptDataException;
import io.spillpack.codec.internal.rows.column.ColumnReader;
import io.spillpack.codec.internal.rows.column.ColumnWriter;
import io.spillpack.codec.internal.rows.report.ColumnReport;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** What the benchmarks of the row codec's parts share: their settings, a writer and a reader. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Fork(3)
@Warmup(iterations = 5, time = 300, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 5, time = 200, timeUnit = TimeUnit.MILLISECONDS)
public abstract class ColumnBenchmark {
  static final int BLOCK_LENGTH = 128 * 1024;

  final ColumnWriter writer = new ColumnWriter();
  final ColumnReader reader = new ColumnReader("benchmark");

  /** Starts the reader on what the writer wrote last. */
  void startReading() throws CorruptDataException {
    reader.start(writer.output(), 0, writer.outputLength(), 2 * BLOCK_LENGTH);
    int textLength = writer.textLength();
    System.arraycopy(writer.text(), 0, reader.arena.startText(textLength), 0, textLength);
  }

  static boolean uses(List<ColumnReport> columns, String encoding) {
    return columns.stream()
        .anyMatch(column -> column.encoding().equals(encoding) || uses(column.parts(), encoding));
  }
}
