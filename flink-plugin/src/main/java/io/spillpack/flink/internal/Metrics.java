package io.spillpack.flink.internal;

import io.spillpack.Statistics;
import io.spillpack.frame.Compression;
import java.util.Locale;
import java.util.function.Supplier;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.MetricGroup;

/** Shows figures in Flink's metrics, under the same names for a task and for a TaskManager. */
public final class Metrics {
  /** The name under which the statistics count a block that has no frame around it. */
  public static final String UNCHECKED = "unchecked";

  private Metrics() {}

  public static void registerSpill(MetricGroup parent, Figures figures) {
    Statistics statistics = figures.statistics;
    MetricGroup group = register(parent, "spill", figures);
    gauge(group, "files", statistics::files);
    gauge(group, "diskBytes", statistics::diskBytes);
    gauge(group, "peakDiskBytes", statistics::peakDiskBytes);
    gauge(group, "peakBufferBytes", statistics::peakBufferBytes);
  }

  public static void registerShuffle(MetricGroup parent, Figures figures) {
    MetricGroup group = register(parent, "shuffle", figures);
    gauge(group, "uncheckedBuffers", () -> uncheckedBuffers(figures.statistics));
    gauge(group, "dryRunZstdBytes", figures::dryRunZstdBytes);
  }

  /** Returns the figures of a task's spills, for the log. */
  public static String describeSpill(Figures figures) {
    Statistics statistics = figures.statistics;
    return String.format(
        Locale.ROOT,
        "%d bytes as %d (ratio %.2f) in %d files, where stock Flink would write an estimated %d;"
            + " peak %d bytes on disk and %d in buffers;"
            + " %d ms elapsed in encoding and %d ms in decoding; blocks %s",
        statistics.rawBytes(),
        statistics.storedBytes(),
        ratio(statistics),
        statistics.files(),
        figures.stockBytes(),
        statistics.peakDiskBytes(),
        statistics.peakBufferBytes(),
        millis(statistics.encodeNanos()),
        millis(statistics.decodeNanos()),
        statistics.blocksByMethod());
  }

  static long uncheckedBuffers(Statistics statistics) {
    return blocks(statistics, UNCHECKED);
  }

  /** Rounds, so that the sum over many short tasks is still right. */
  static long millis(long nanos) {
    return Math.round(nanos / 1e6);
  }

  private static MetricGroup register(MetricGroup parent, String name, Figures figures) {
    Statistics statistics = figures.statistics;
    MetricGroup group = parent.addGroup("spillpack").addGroup(name);
    gauge(group, "rawBytes", statistics::rawBytes);
    gauge(group, "storedBytes", statistics::storedBytes);
    gauge(group, "stockBytes", figures::stockBytes);
    gauge(group, "dryRunBytes", figures::dryRunBytes);
    gauge(group, "ratio", () -> ratio(statistics));
    gauge(group, "encodeTimeMs", () -> millis(statistics.encodeNanos()));
    gauge(group, "decodeTimeMs", () -> millis(statistics.decodeNanos()));
    gauge(group, "estimateTimeMs", () -> millis(figures.estimateNanos()));
    gauge(group, "fallbacks", statistics::fallbacks);
    MetricGroup blocks = group.addGroup("blocks");
    for (String method : Compression.codecNames()) {
      // The codec auto is no method: it chooses among the others.
      if (!method.equals(Compression.auto().codec())) {
        gauge(blocks, method, () -> blocks(statistics, method));
      }
    }
    return group;
  }

  private static void gauge(MetricGroup group, String name, Supplier<Number> value) {
    Gauge<Number> gauge = value::get;
    group.gauge(name, gauge);
  }

  private static long blocks(Statistics statistics, String method) {
    return statistics.blocksByMethod().getOrDefault(method, 0L);
  }

  /** Returns 0 before anything is written, since some reporters cannot send NaN. */
  private static double ratio(Statistics statistics) {
    long storedBytes = statistics.storedBytes();
    return storedBytes == 0 ? 0 : (double) statistics.rawBytes() / storedBytes;
  }
}
