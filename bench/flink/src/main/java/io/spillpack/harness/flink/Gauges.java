package io.spillpack.harness.flink;

import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.Metric;
import org.apache.flink.metrics.MetricConfig;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.reporter.MetricReporter;
import org.apache.flink.metrics.reporter.MetricReporterFactory;

/** A metric reporter through which this JVM reads Spillpack's totals for its TaskManagers. */
public final class Gauges implements MetricReporter, MetricReporterFactory {
  private static final String GROUP = ".spillpack.";
  private static final Map<String, Gauge<?>> TOTALS = new ConcurrentHashMap<>();

  /** Returns a total such as {@code spill.rawBytes}, or 0 on a cluster without Spillpack. */
  public static long total(String name) {
    return TOTALS.entrySet().stream()
        .filter(gauge -> gauge.getKey().endsWith(GROUP + name))
        .mapToLong(gauge -> ((Number) gauge.getValue().getValue()).longValue())
        .sum();
  }

  @Override
  public MetricReporter createMetricReporter(Properties properties) {
    return this;
  }

  @Override
  public void open(MetricConfig config) {}

  @Override
  public void close() {
    TOTALS.clear();
  }

  @Override
  public void notifyOfAddedMetric(Metric metric, String name, MetricGroup group) {
    String identifier = group.getMetricIdentifier(name);
    if (metric instanceof Gauge<?> gauge
        && identifier.contains(GROUP)
        && !group.getAllVariables().containsKey("<job_id>")) {
      TOTALS.put(identifier, gauge);
    }
  }

  @Override
  public void notifyOfRemovedMetric(Metric metric, String name, MetricGroup group) {}
}
