package io.spillpack.flink;

import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.Metric;
import org.apache.flink.metrics.MetricConfig;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.reporter.MetricReporter;
import org.apache.flink.metrics.reporter.MetricReporterFactory;

/** A metric reporter that lets tests read the plugin's totals on a cluster's TaskManagers. */
public final class Gauges implements MetricReporterFactory {
  private static final String TOTALS = ".Status.spillpack.";
  private static final Map<String, Map<String, Gauge<?>>> BY_CLUSTER = new ConcurrentHashMap<>();

  /** Returns each total, such as {@code spill.rawBytes}, summed over the TaskManagers. */
  static Map<String, Long> totals(String cluster) {
    Map<String, Long> totals = new TreeMap<>();
    BY_CLUSTER
        .getOrDefault(cluster, Map.of())
        .forEach(
            (identifier, gauge) ->
                totals.merge(
                    identifier.substring(identifier.indexOf(TOTALS) + TOTALS.length()),
                    ((Number) gauge.getValue()).longValue(),
                    Long::sum));
    return totals;
  }

  @Override
  public MetricReporter createMetricReporter(Properties properties) {
    Map<String, Gauge<?>> gauges = new ConcurrentHashMap<>();
    BY_CLUSTER.put(properties.getProperty("cluster"), gauges);
    return new MetricReporter() {
      @Override
      public void notifyOfAddedMetric(Metric metric, String name, MetricGroup group) {
        if (group.getMetricIdentifier(name).contains(TOTALS)) {
          gauges.put(group.getMetricIdentifier(name), (Gauge<?>) metric);
        }
      }

      @Override
      public void notifyOfRemovedMetric(Metric metric, String name, MetricGroup group) {}

      @Override
      public void open(MetricConfig config) {}

      @Override
      public void close() {}
    };
  }
}
