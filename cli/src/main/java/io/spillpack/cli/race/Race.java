package io.spillpack.cli.race;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/**
 * Measures codecs on the same streams. They take turns, round after round, and each keeps its best
 * speeds, so that neither the JIT nor a busy moment favours one.
 */
public final class Race {
  /** A codec that has been timed for this long is warm, and sits out the remaining rounds. */
  private static final long ENOUGH_NANOS = 3_000_000_000L;

  private final RoundTrip roundTrip;
  private final Consumer<String> progress;

  /** Prepares a race that tells {@code progress} of each turn as it starts. */
  public Race(List<byte[]> streams, Consumer<String> progress) {
    this.roundTrip = new RoundTrip(streams);
    this.progress = progress;
  }

  /** What one codec achieved. */
  public static final class Result {
    private final Contender contender;
    private final int[] storedLengths;
    private double writeSpeed;
    private double readSpeed;
    private long nanosSpent;

    private Result(Contender contender, int[] storedLengths) {
      this.contender = contender;
      this.storedLengths = storedLengths;
    }

    /** Returns the codec's name. */
    public String name() {
      return contender.name();
    }

    /** Returns the compressed length of all the streams, framing included. */
    public long storedBytes() {
      return Arrays.stream(storedLengths).asLongStream().sum();
    }

    /** Returns the compressed length of the stream with this index. */
    public int storedBytes(int stream) {
      return storedLengths[stream];
    }

    /** Returns the uncompressed MB written in a second of CPU. */
    public double writeSpeed() {
      return writeSpeed;
    }

    /** Returns the uncompressed MB read in a second of CPU. */
    public double readSpeed() {
      return readSpeed;
    }

    /** Returns the CPU seconds that it takes to write one MB and read it back. */
    public double cpu() {
      return 1 / writeSpeed + 1 / readSpeed;
    }
  }

  /**
   * Checks that each codec gives the streams back, and then times it.
   *
   * @param seconds the least time for which a codec writes in one round, and for which it reads
   * @return a result for each contender, in their order
   */
  public List<Result> run(List<Contender> contenders, int rounds, double seconds)
      throws IOException {
    List<Result> results = new ArrayList<>();
    for (Contender contender : contenders) {
      progress.accept("compressing with " + contender.name());
      roundTrip.write(contender);
      results.add(new Result(contender, roundTrip.storedLengths()));
      roundTrip.verify(contender);
    }
    for (int round = 1; round <= rounds; round++) {
      for (Result result : results) {
        if (result.nanosSpent < ENOUGH_NANOS) {
          progress.accept("timing " + result.name() + ", round " + round + " of " + rounds);
          time(result, seconds);
        }
      }
    }
    return results;
  }

  private void time(Result result, double seconds) throws IOException {
    long start = System.nanoTime();
    CpuTimer.Pass write =
        () -> {
          roundTrip.write(result.contender);
          return roundTrip.rawBytes();
        };
    CpuTimer.Pass read = () -> roundTrip.read(result.contender);
    result.writeSpeed = Math.max(result.writeSpeed, CpuTimer.megabytesPerSecond(seconds, write));
    result.readSpeed = Math.max(result.readSpeed, CpuTimer.megabytesPerSecond(seconds, read));
    result.nanosSpent += System.nanoTime() - start;
  }
}
