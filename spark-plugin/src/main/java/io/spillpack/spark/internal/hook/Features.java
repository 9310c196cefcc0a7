package io.spillpack.spark.internal.hook;

import io.spillpack.frame.Compression;
import io.spillpack.internal.settings.Settings;
import io.spillpack.spark.internal.SparkInternals;
import io.spillpack.spark.internal.SparkInternals.Fit;
import io.spillpack.spark.internal.join.JoinMode;
import io.spillpack.spark.internal.plan.PlanExtension;
import io.spillpack.spark.internal.task.SparkSettings;
import java.util.Locale;
import java.util.Optional;
import org.apache.spark.SparkConf;
import org.apache.spark.shuffle.sort.SortShuffleManager;

/** Says what is on as an application starts, by its settings and by what this Spark allows. */
final class Features {
  private Features() {}

  static String describe(SparkConf conf, String sparkVersion) {
    Settings settings = SparkSettings.of(conf).application();
    if (!settings.isEnabled()) {
      return "nothing, unless a session enables it";
    }
    if (settings.isDryRun()) {
      return "a dry run, which changes nothing";
    }
    boolean hasOperators = PlanExtension.hasOperatorsFor(conf, sparkVersion);
    JoinMode join = hasOperators ? JoinMode.of(settings) : JoinMode.OFF;
    boolean sorts =
        hasOperators
            && SparkSettings.replacesSorts(settings)
            && !isOff(conf, "spark.sql.sort.enableRadixSort");
    return String.format(
        "%s, spill codec %s, sort %s, hash join %s",
        shuffle(conf, settings),
        SparkInternals.fit() == Fit.NOTHING ? Settings.STOCK : codec(settings.spillCompression()),
        sorts ? "on" : "off",
        join.name().toLowerCase(Locale.ROOT));
  }

  /** Goes by the setting, since Spark 4 has no shuffle manager yet when it starts its plugins. */
  private static boolean namesSparksManager(SparkConf conf) {
    String manager = conf.get("spark.shuffle.manager", "sort").strip();
    return manager.matches("(?i)(tungsten-)?sort")
        || manager.equals(SortShuffleManager.class.getName());
  }

  private static String shuffle(SparkConf conf, Settings settings) {
    if (!namesSparksManager(conf)) {
      return "another engine's shuffle";
    }
    boolean isOurs =
        SparkInternals.fit() == Fit.CODEC_AND_SHUFFLE && !isOff(conf, "spark.shuffle.compress");
    return "shuffle codec " + (isOurs ? codec(settings.shuffleCompression()) : Settings.STOCK);
  }

  /** Spark allows spaces around the value, and SparkConf.getBoolean does not. */
  static boolean isOff(SparkConf conf, String key) {
    return conf.get(key, "true").strip().equalsIgnoreCase("false");
  }

  private static String codec(Optional<Compression> compression) {
    return compression.map(Compression::codec).orElse(Settings.STOCK);
  }
}
