package io.spillpack.benchmarks;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.spillpack.cli.race.Contender;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Measures the memory of an open stream, native memory included, on Linux. It needs a JVM of its
 * own: one whose heap is resident from the start, and whose allocator has no freed memory to reuse.
 */
public final class OpenStreams {
  static final int COUNT = 100;

  /** Past zstd's window at level 3, so that all of that has been touched. */
  private static final int POSITION = 2_200_000;

  /** The bytes that one stream holds. */
  record Footprint(double writer, double reader) {}

  private interface Opener {
    Closeable open() throws IOException;
  }

  private OpenStreams() {}

  /** Measures the entry of {@link ContinuousZstd#VARIANTS} at this index. */
  static Footprint measureInNewJvm(int variant) throws IOException, InterruptedException {
    Process process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xms400m",
                "-Xmx400m",
                "-XX:+AlwaysPreTouch",
                "-XX:+UseSerialGC",
                // Or a collection leaves some dead objects where they are.
                "-XX:MarkSweepAlwaysCompactCount=1",
                // The optimizing compiler takes native memory at unforeseeable times.
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                OpenStreams.class.getName(),
                Integer.toString(variant))
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    String[] figures = new String(process.getInputStream().readAllBytes(), US_ASCII).split(" ", -1);
    if (process.waitFor() != 0) {
      throw new IOException("the JVM that measures memory failed");
    }
    return new Footprint(Double.parseDouble(figures[0]), Double.parseDouble(figures[1]));
  }

  public static void main(String[] arguments) throws IOException {
    Contender contender = ContinuousZstd.VARIANTS.get(Integer.parseInt(arguments[0])).contender();
    byte[] rows = ShuffleData.LINEITEM.rows(2 * POSITION);
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    try (OutputStream writer = contender.writer(file)) {
      writer.write(rows);
    }
    byte[] compressed = file.toByteArray();

    // The writers stay open to the end, or the readers would reuse their memory.
    List<Closeable> open = new ArrayList<>();
    double writer =
        growthForEach(
            open,
            () -> {
              OutputStream stream = contender.writer(OutputStream.nullOutputStream());
              for (int offset = 0; offset < POSITION; offset += 8192) {
                stream.write(rows, offset, 8192);
              }
              return stream;
            });
    double reader =
        growthForEach(
            open,
            () -> {
              InputStream stream = contender.reader(new ByteArrayInputStream(compressed));
              stream.skipNBytes(POSITION);
              return stream;
            });
    System.out.println(writer + " " + reader);
    for (Closeable stream : open) {
      stream.close();
    }
  }

  private static double growthForEach(List<Closeable> open, Opener opener) throws IOException {
    // The first few pay for what all share, and drain the pools.
    for (int count = 0; count < 10; count++) {
      open.add(opener.open());
    }
    long before = memory();
    for (int count = 0; count < COUNT; count++) {
      open.add(opener.open());
    }
    try {
      return (double) (memory() - before) / COUNT;
    } finally {
      // Or the data that it holds would be collected, and count against the streams.
      Reference.reachabilityFence(opener);
    }
  }

  /** Returns the live heap plus the resident size, in which the whole heap is a constant. */
  private static long memory() throws IOException {
    System.gc();
    long heap = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    String resident =
        Files.readAllLines(Path.of("/proc/self/status")).stream()
            .filter(line -> line.startsWith("RssAnon:"))
            .findFirst()
            .orElseThrow();
    return heap + 1024 * Long.parseLong(resident.replaceAll("\\D", ""));
  }
}
