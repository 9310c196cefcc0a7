package io.spillpack.harness.spark;

import io.spillpack.harness.trial.Cluster;
import io.spillpack.harness.trial.Codec;
import io.spillpack.harness.trial.Outcome;
import io.spillpack.harness.trial.Stopwatch;
import io.spillpack.harness.workload.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Objects;

/** Stands in for Spark, and goes wrong in workload C or in the hash join as $FAULT tells it to. */
public record SparkCluster(Codec codec) implements Cluster {
  public static void main(String[] arguments) {
    System.out.println("noise from the JVM");
    Cluster.serve((codec, memoryMiB) -> new SparkCluster(codec));
  }

  @Override
  public Outcome run(Workload workload, double scale, Stopwatch stopwatch) throws Exception {
    System.out.println("noise from the engine");
    Files.createTempFile("spill", null);
    boolean faulty = codec == Codec.SPILLPACK && workload.name().equals("C");
    long bytes =
        switch (codec) {
          case NONE -> 8_000_000;
          case LZ4 -> 4_000_000;
          case ZSTD -> 2_000_000;
          case SPILLPACK -> 1_000_000;
        };
    String fault = Objects.requireNonNull(System.getenv("FAULT"));
    if (workload.equals(Workload.HASH_JOIN)) {
      return joinByHashing(fault, bytes);
    }
    return switch (faulty ? fault : "") {
      case "lost row" -> new Outcome(99, 7, bytes, bytes, 0);
      case "changed value" -> new Outcome(100, 8, bytes, bytes, 0);
      case "no spill" -> new Outcome(100, 7, bytes, 0, 0);
      case "crash" -> throw new IOException("No space left on device");
      case "hang" -> {
        Thread.sleep(Long.MAX_VALUE);
        throw new AssertionError();
      }
      default -> new Outcome(100, 7, bytes, bytes, 0);
    };
  }

  private Outcome joinByHashing(String fault, long bytes) throws IOException {
    if (codec == Codec.SPILLPACK || fault.equals("stock finishes")) {
      return new Outcome(100, fault.equals("wrong hash join") ? 8 : 7, bytes, bytes, 0);
    }
    throw new IOException(
        fault.equals("stock crashes")
            ? "No space left on device"
            : "Can't acquire 8 bytes memory to build hash relation, got 0 bytes");
  }

  @Override
  public void stop() {}
}
