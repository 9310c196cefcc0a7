package io.spillpack.benchmarks;

import io.spillpack.Statistics;
import io.spillpack.file.BufFile;
import io.spillpack.file.BufFileReader;
import io.spillpack.file.TempFileOwner;
import io.spillpack.frame.Compression;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.VerboseMode;
import org.openjdk.jmh.util.ListStatistics;

/**
 * What counting costs a BufFile. Two JVMs differ by more than that, so statistics go on and off
 * from one short iteration to the next, and neighbours are compared. The warm-up has an even number
 * of iterations, so that the first one measured is on.
 */
@State(Scope.Thread)
@Fork(1)
@Warmup(iterations = 160, time = 25, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 1000, time = 25, timeUnit = TimeUnit.MILLISECONDS)
public class StatisticsCost {
  private static final int FILE_LENGTH = 1 << 20;
  private static final int RECORD_LENGTH = 128;

  @Param({"none", "lz4", "auto"})
  public String codec = "";

  private final byte[] rows = ShuffleData.LINEITEM.rows(FILE_LENGTH);
  private final byte[] record = new byte[RECORD_LENGTH];

  /** With a parent, as the engines have for their totals. */
  private final Statistics enabled = new Statistics(new Statistics());

  private boolean counting;

  @Setup(Level.Iteration)
  public void alternate() {
    counting = !counting;
  }

  @Benchmark
  public long writeAndRead() throws IOException {
    Statistics statistics = counting ? enabled : Statistics.disabled();
    try (TempFileOwner owner = TempFileOwner.builder().statistics(statistics).build()) {
      BufFile file = owner.create(Compression.of(codec));
      for (int offset = 0; offset < FILE_LENGTH; offset += RECORD_LENGTH) {
        file.write(rows, offset, RECORD_LENGTH);
      }
      BufFileReader reader = file.newReader();
      long sum = 0;
      while (reader.readExactOrEnd(record, 0, RECORD_LENGTH)) {
        sum += record[0];
      }
      return sum;
    }
  }

  public static void main(String[] unused) throws IOException, RunnerException {
    Report report = new Report("statistics", "The cost of statistics");
    report.paragraph(
        """
        JMH writes 1 MiB of TPC-H lineitem rows to a BufFile in the page cache, 128 bytes a call, and
        reads them back. Statistics go on and off between iterations of 25 ms. The cost is the mean
        extra time over 500 such pairs, with its 99% confidence interval.""");
    report.table(1, List.of("codec", "off, MB/s", "on, MB/s", "cost"));
    OptionsBuilder options = new OptionsBuilder();
    options.include(StatisticsCost.class.getName()).verbosity(VerboseMode.SILENT);
    for (RunResult run : new Runner(options.shouldFailOnError(true).build()).run()) {
      report.row(compare(run));
    }
    report.write();
  }

  private static List<String> compare(RunResult run) {
    double[] filesPerSecond =
        run.getAggregatedResult().getIterationResults().stream()
            .mapToDouble(iteration -> iteration.getPrimaryResult().getScore())
            .toArray();
    ListStatistics on = new ListStatistics();
    ListStatistics off = new ListStatistics();
    // Of logarithms, since noise alone would push a mean of ratios above one.
    ListStatistics logRatios = new ListStatistics();
    for (int index = 0; index < filesPerSecond.length; index += 2) {
      on.addValue(filesPerSecond[index]);
      off.addValue(filesPerSecond[index + 1]);
      logRatios.addValue(Math.log(filesPerSecond[index + 1] / filesPerSecond[index]));
    }
    return List.of(
        run.getParams().getParam("codec"),
        Report.number(off.getMean() * FILE_LENGTH / 1e6, 0),
        Report.number(on.getMean() * FILE_LENGTH / 1e6, 0),
        Report.number(100 * Math.expm1(logRatios.getMean()), 1)
            + "% ± "
            + Report.number(100 * logRatios.getMeanErrorAt(0.99), 1));
  }
}
