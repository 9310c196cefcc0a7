package io.spillpack.flink.internal.network;

import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.MetricGroup;

/** Shows a TaskManager's traffic in Flink's metrics. */
final class NetworkMetrics {
  private NetworkMetrics() {}

  static void register(MetricGroup parent, Network network) {
    Traffic traffic = network.traffic;
    MetricGroup group = parent.addGroup("spillpack").addGroup("network");
    gauge(group, "rawBytes", traffic.rawBytes::sum);
    gauge(group, "sentBytes", traffic.sentBytes::sum);
    gauge(group, "steppedDownBytes", traffic.steppedDownBytes::sum);
    gauge(group, "encodeCpuMs", () -> millis(traffic.encodeNanos));
    gauge(group, "decodeCpuMs", () -> millis(traffic.decodeNanos));
    gauge(group, "dryRunBytes", traffic.dryRunBytes::sum);
    gauge(group, "dryRunCpuMs", () -> millis(traffic.dryRunNanos));
    gauge(group, "nativeBytes", network.budget::usedBytes);
    gauge(group, "buffers", traffic.buffers::sum);
    gauge(group, "checkedConnections", traffic.checkedConnections::sum);
    gauge(group, "stockConnections", traffic.stockConnections::sum);
    gauge(group, "damagedConnections", traffic.damagedConnections::sum);
    gauge(group, "fallbacks", () -> traffic.fallbacks.sum() + traffic.frames.fallbacks());
    MetricGroup blocks = group.addGroup("blocks");
    gauge(blocks, "stream", traffic.streamedBuffers::sum);
    for (String method : List.of("rows", "zstd", "lz4")) {
      gauge(blocks, method, () -> traffic.frames.blocksByMethod().getOrDefault(method, 0L));
    }
  }

  private static long millis(LongAdder nanos) {
    return TimeUnit.NANOSECONDS.toMillis(nanos.sum());
  }

  private static void gauge(MetricGroup group, String name, LongSupplier value) {
    Gauge<Long> gauge = value::getAsLong;
    group.gauge(name, gauge);
  }
}
