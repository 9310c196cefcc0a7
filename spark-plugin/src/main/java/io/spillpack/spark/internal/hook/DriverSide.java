package io.spillpack.spark.internal.hook;

import io.spillpack.spark.internal.ShuffleInternals;
import io.spillpack.spark.internal.SparkInternals;
import io.spillpack.spark.internal.SparkInternals.Fit;
import io.spillpack.spark.internal.plan.PlanExtension;
import io.spillpack.spark.internal.release.Releases;
import io.spillpack.spark.internal.task.SparkSettings;
import io.spillpack.spark.internal.usage.Figures;
import io.spillpack.spark.internal.usage.Gauges;
import io.spillpack.spark.internal.usage.Ledger;
import io.spillpack.spark.internal.usage.SpillpackTab;
import io.spillpack.spark.internal.usage.StageAccumulator;
import io.spillpack.spark.internal.usage.Status;
import io.spillpack.spark.internal.usage.Usage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.api.plugin.DriverPlugin;
import org.apache.spark.api.plugin.PluginContext;
import org.apache.spark.ui.SparkUI;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.Option;

/** Decides for the whole application how Spillpack hooks in, and shows its usage. */
public final class DriverSide implements DriverPlugin {
  /**
   * The key under which executors get the driver's {@link Fit}, which binds them all. They also get
   * its {@link Status}, and under the name of each figure its packed accumulator.
   */
  static final String FIT = "fit";

  private static final Logger LOG = LoggerFactory.getLogger("io.spillpack.spark.SpillpackPlugin");
  private static final int DEFAULT_RETAINED_STAGES = 1000;

  /** Held here because Spark holds accumulators weakly. */
  private final List<StageAccumulator> accumulators = new ArrayList<>();

  private @Nullable SparkContext spark;
  private @Nullable Ledger ledger;
  private @Nullable Status status;
  private boolean isEnabled;

  @Override
  public Map<String, String> init(SparkContext spark, PluginContext context) {
    SparkConf conf = context.conf();
    Releases.warnOfOthers();
    SparkSettings.forget();
    SparkSettings settings = SparkSettings.of(conf);
    settings.loadLibraries();
    Fit fit = SparkInternals.fit();
    // The hooks go in even if Spillpack is not enabled, since a session may enable it.
    if (fit != Fit.NOTHING) {
      // The driver too may read a cached block.
      SparkInternals.setCodec(spark.env().serializerManager(), RoutingCodec.ofPlugin(conf));
    }
    PlanExtension.install(conf, spark.version());
    isEnabled = settings.application().isEnabled();
    Status status = new Status(Releases.running(), Features.describe(conf, spark.version()));
    if (isEnabled) {
      warnIfUnfit(fit, spark.version());
      warnIfOff(conf, "spark.shuffle.compress", "shuffle data and the spills of RDD sorts");
      warnIfOff(conf, "spark.shuffle.spill.compress", "the spills of SQL and of RDD aggregations");
      LOG.info("Spillpack is on: {} Settings: {}", status, settings.application());
    } else {
      LOG.info("Spillpack is off, as spark.spillpack.enabled is false. {}", status);
    }

    Ledger ledger = new Ledger(conf.getInt("spark.ui.retainedStages", DEFAULT_RETAINED_STAGES));
    spark.addSparkListener(ledger);
    Map<String, String> forExecutors = new HashMap<>(status.forExecutors());
    forExecutors.put(FIT, fit.name());
    for (String figure : Usage.names()) {
      StageAccumulator accumulator = new StageAccumulator(figure, ledger);
      spark.register(accumulator, Usage.ACCUMULATOR_PREFIX + figure);
      accumulators.add(accumulator);
      forExecutors.put(figure, accumulator.pack());
    }
    this.spark = spark;
    this.ledger = ledger;
    this.status = status;
    return forExecutors;
  }

  @Override
  public void registerMetrics(String applicationId, PluginContext context) {
    if (spark == null || ledger == null || status == null) {
      return;
    }
    if (isEnabled) {
      // Spark 4 has no shuffle manager yet when it starts its plugins.
      warnIfForeign(ShuffleInternals.shuffleManager(spark.env()));
    }
    Gauges.register(context.metricRegistry(), "application", ledger::total);
    if (spark.isLocal()) {
      ExecutorSide.registerGauges(context.metricRegistry());
    }
    Option<SparkUI> ui = spark.ui();
    if (ui.isDefined()) {
      try {
        SpillpackTab.attach(ui.get(), status, ledger);
      } catch (LinkageError changed) {
        // The UI's classes are private to Spark, and no job should depend on them.
        LOG.warn("Spillpack cannot add its tab to the UI of Spark {}", spark.version(), changed);
      }
    }
  }

  @Override
  public void shutdown() {
    if (ledger != null && status != null && (isEnabled || ledger.total().hasWritten())) {
      LOG.info("Spillpack summary: {}", Figures.summary(ledger.total(), status));
    }
  }

  private static void warnIfUnfit(Fit fit, String version) {
    if (!SparkInternals.missing().isEmpty()) {
      LOG.warn(
          "Spillpack does not fit Spark {}, which lacks {}. {}",
          version,
          String.join(", ", SparkInternals.missing()),
          fit == Fit.NOTHING
              ? "It compresses only the spills of its own sort and hash join."
              : fit == Fit.CODEC
                  ? "It compresses spills, but leaves shuffles in your own codec unless"
                      + " spark.spillpack.planner-sizes=stored."
                  : "It works, at a higher cost for each stream, but may neither limit nor log"
                      + " Spark's spills.");
    }
  }

  private static void warnIfForeign(@Nullable Object manager) {
    if (manager != null && !RoutingShuffleManager.isSparks(manager)) {
      LOG.warn(
          "Shuffles bypass Spillpack, because the shuffle manager is {}. Those that fall back to"
              + " Spark's own shuffle stay in your own codec unless"
              + " spark.spillpack.planner-sizes=stored. Spark's spills are still compressed.",
          manager.getClass().getName());
    }
  }

  private static void warnIfOff(SparkConf conf, String key, String data) {
    if (Features.isOff(conf, key)) {
      LOG.warn("{}=false wins over Spillpack: {} stay uncompressed.", key, data);
    }
  }
}
