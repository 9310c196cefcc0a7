package io.spillpack.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.management.OperatingSystemMXBean;
import io.spillpack.cli.race.Contender;
import io.spillpack.cli.race.Race;
import io.spillpack.cli.race.RoundTrip;
import io.spillpack.frame.Compression;
import io.spillpack.stream.SpillpackInputStream;
import io.spillpack.stream.internal.FrameOutputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Races Spillpack against stock lz4 and zstd on {@link Recording}s, in several JVMs one after
 * another. Each JVM compiles the row codec a little differently, so one alone says too little.
 */
public final class ForkedRace {
  /** The codec as the Spark plugin sets it up. A stream of one block is as in Flink. */
  static final Contender SPILLPACK =
      new Contender(
          "Spillpack",
          sink -> FrameOutputStream.withHistory(sink, Compression.auto()),
          SpillpackInputStream::new);

  private static final int FORKS = 3;
  private static final int ROUNDS = 5;
  private static final double SECONDS = 0.002;
  private static final double LAP_BYTES = 1e9;

  static final String METHOD =
      "CPU is one thread's, to write and read back in memory, 8 KiB a call. Each of %d JVMs warms up on 3,000 MB, and then keeps the best of %d rounds in which the codecs take turns. The table gives the median of the JVMs, with the lowest and the highest in brackets."
          .formatted(FORKS, ROUNDS);

  /** What one JVM measured on one recording. CPU is in seconds for each MB. */
  record Figures(
      double rawBytes,
      double lz4Bytes,
      double zstdBytes,
      double bytes,
      double lz4Cpu,
      double zstdCpu,
      double cpu) {}

  /**
   * What one JVM measured, with the whole process's CPU for its first and third 1,000 MB over stock
   * lz4's.
   */
  record Fork(double cold, double warm, List<Figures> figures) {}

  private ForkedRace() {}

  static List<Fork> run(List<Path> recordings) throws IOException, InterruptedException {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(
        List.of("-cp", System.getProperty("java.class.path"), ForkedRace.class.getName()));
    recordings.forEach(recording -> command.add(recording.toString()));
    List<Fork> forks = new ArrayList<>();
    while (forks.size() < FORKS) {
      System.err.println("measuring in JVM " + (forks.size() + 1) + " of " + FORKS);
      Process process =
          new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
      String output = new String(process.getInputStream().readAllBytes(), UTF_8);
      if (process.waitFor() != 0) {
        throw new IOException("the measuring JVM failed with status " + process.exitValue());
      }
      forks.add(parse(output));
    }
    return forks;
  }

  /** Measures in this JVM, and prints a line for the warm-up and one for each recording. */
  public static void main(String[] recordings) throws IOException {
    List<List<byte[]>> tables = new ArrayList<>();
    for (String recording : recordings) {
      tables.add(Recording.read(Path.of(recording)));
    }
    List<RoundTrip> trips = tables.stream().map(RoundTrip::new).toList();
    double lz4Lap = lap(Contender.STOCK_LZ4, trips);
    double coldLap = lap(SPILLPACK, trips);
    lap(SPILLPACK, trips);
    print(coldLap / lz4Lap, lap(SPILLPACK, trips) / lz4Lap);
    for (List<byte[]> streams : tables) {
      List<Race.Result> results =
          new Race(streams, unused -> {})
              .run(List.of(Contender.STOCK_LZ4, Contender.STOCK_ZSTD, SPILLPACK), ROUNDS, SECONDS);
      Race.Result lz4 = results.get(0);
      Race.Result zstd = results.get(1);
      Race.Result ours = results.get(2);
      print(
          (double) new RoundTrip(streams).rawBytes(),
          (double) lz4.storedBytes(),
          (double) zstd.storedBytes(),
          (double) ours.storedBytes(),
          lz4.cpu(),
          zstd.cpu(),
          ours.cpu());
    }
  }

  /** Returns the CPU seconds of the whole process, the JIT included, for the next 1,000 MB. */
  private static double lap(Contender contender, List<RoundTrip> trips) throws IOException {
    OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    long start = system.getProcessCpuTime();
    long done = 0;
    for (int next = 0; done < LAP_BYTES; next++) {
      RoundTrip trip = trips.get(next % trips.size());
      trip.write(contender);
      done += trip.read(contender);
    }
    return (system.getProcessCpuTime() - start) / 1e9;
  }

  private static void print(double... numbers) {
    System.out.println(
        String.join(" ", Arrays.stream(numbers).mapToObj(Double::toString).toList()));
  }

  private static Fork parse(String output) {
    List<double[]> lines =
        output
            .lines()
            .map(
                line ->
                    Arrays.stream(line.split(" ", -1)).mapToDouble(Double::parseDouble).toArray())
            .toList();
    return new Fork(
        lines.get(0)[0],
        lines.get(0)[1],
        lines.stream()
            .skip(1)
            .map(line -> new Figures(line[0], line[1], line[2], line[3], line[4], line[5], line[6]))
            .toList());
  }
}
