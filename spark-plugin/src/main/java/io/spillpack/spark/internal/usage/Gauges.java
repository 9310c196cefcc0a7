package io.spillpack.spark.internal.usage;

import com.codahale.metrics.Gauge;
import com.codahale.metrics.MetricRegistry;
import java.util.function.Supplier;

/** Puts every figure in Spark's metrics system. */
public final class Gauges {
  private Gauges() {}

  /** Registers gauges whose names start with {@code scope}, as local mode has one namespace. */
  public static void register(MetricRegistry registry, String scope, Supplier<Usage> usage) {
    for (String figure : Usage.names()) {
      registry.register(scope + "." + figure, (Gauge<Long>) () -> usage.get().get(figure));
    }
    registry.register(
        scope + ".shuffle.ratio",
        (Gauge<Double>) () -> usage.get().onDisk(Usage.Kind.SHUFFLE).ratio());
    registry.register(
        scope + ".spill.ratio", (Gauge<Double>) () -> usage.get().onDisk(Usage.Kind.SPILL).ratio());
  }
}
