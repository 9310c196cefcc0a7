package io.spillpack.spark.internal.hook;

import com.codahale.metrics.Gauge;
import com.codahale.metrics.MetricRegistry;
import io.spillpack.spark.internal.SparkInternals;
import io.spillpack.spark.internal.SparkInternals.Fit;
import io.spillpack.spark.internal.release.Releases;
import io.spillpack.spark.internal.task.SparkSettings;
import io.spillpack.spark.internal.task.TaskScope;
import io.spillpack.spark.internal.usage.Gauges;
import io.spillpack.spark.internal.usage.StageAccumulator;
import io.spillpack.spark.internal.usage.Status;
import io.spillpack.spark.internal.usage.Usage;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.plugin.ExecutorPlugin;
import org.apache.spark.api.plugin.PluginContext;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Hooks into an executor as the driver has decided, and reports each task's usage. */
public final class ExecutorSide implements ExecutorPlugin {
  private static final Logger LOG = LoggerFactory.getLogger(ExecutorSide.class);

  /** The work of this JVM's executor, that of failed attempts included. */
  private static final AtomicReference<Usage> TOTAL = new AtomicReference<>(Usage.NONE);

  private volatile boolean mustWrapShuffleManager;

  static void registerGauges(MetricRegistry registry) {
    Gauges.register(registry, "executor", TOTAL::get);
    registry.register("jvm.fallbacks", (Gauge<Long>) TaskScope::fallbacks);
  }

  @Override
  public void init(PluginContext context, Map<String, String> fromDriver) {
    warnOfOtherReleases(fromDriver.getOrDefault(Status.VERSION, "0.2.0 or earlier"));
    SparkSettings.of(context.conf()).loadLibraries();
    Fit fit = Fit.valueOf(Objects.requireNonNull(fromDriver.get(DriverSide.FIT)));
    if (SparkInternals.fit().compareTo(fit) < 0) {
      // Going on without the hooks, it could not read what the other executors write.
      throw new IllegalStateException(
          "This executor's Spark is not the driver's: it lacks " + SparkInternals.missing());
    }
    if (fit != Fit.NOTHING) {
      SparkInternals.setCodec(
          SparkEnv.get().serializerManager(), RoutingCodec.ofPlugin(context.conf()));
    }
    mustWrapShuffleManager = fit == Fit.CODEC_AND_SHUFFLE;
    TOTAL.set(Usage.NONE);
    // In local mode the driver does this later, once the application has an id for the names.
    if (!context.executorID().equals("driver")) {
      registerGauges(context.metricRegistry());
    }

    TaskScope.observe(
        task -> {
          TOTAL.accumulateAndGet(task.usage, Usage::plus);
          StageAccumulator.report(fromDriver, task);
        });
  }

  /** A Spark 4 executor has no shuffle manager yet when it starts its plugins. */
  @Override
  public void onTaskStart() {
    if (mustWrapShuffleManager) {
      RoutingShuffleManager.install(SparkEnv.get());
      mustWrapShuffleManager = false;
    }
  }

  @Override
  public void shutdown() {
    TaskScope.observe(null);
  }

  private static void warnOfOtherReleases(String driversVersion) {
    Releases.warnOfOthers();
    String version = Releases.running();
    if (!version.equals(driversVersion)) {
      LOG.warn(
          "Two releases of Spillpack meet: this executor has {}, and its driver {}. Install the same"
              + " on every machine.",
          version,
          driversVersion);
    }
  }
}
