package io.spillpack.cli.report;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What an application's settings say of Spillpack, and of who writes its shuffles. */
final class Setup {
  /** Among a job's settings, the query that it belongs to. */
  static final String QUERY_KEY = "spark.sql.execution.id";

  private static final String PLUGIN = "io.spillpack.spark.SpillpackPlugin";
  private static final String PLUGINS_KEY = "spark.plugins";
  private static final String FLEETS_PLUGINS_KEY = "spark.plugins.defaultList";
  private static final String VERSION_KEY = "spark.plugins.internal.conf." + PLUGIN + ".version";
  private static final String ENABLED_KEY = "spark.spillpack.enabled";
  private static final String DRY_RUN_KEY = "spark.spillpack.dry-run";
  private static final String CODEC_KEY = "spark.io.compression.codec";
  private static final String MANAGER_KEY = "spark.shuffle.manager";
  private static final String SPARKS_MANAGERS =
      "(?i)|(tungsten-)?sort|org\\.apache\\.spark\\.shuffle\\.sort\\.SortShuffleManager";

  static final Set<String> KEYS =
      Set.of(
          QUERY_KEY,
          PLUGINS_KEY,
          FLEETS_PLUGINS_KEY,
          VERSION_KEY,
          ENABLED_KEY,
          DRY_RUN_KEY,
          CODEC_KEY,
          MANAGER_KEY);

  final boolean hasPlugin;

  /** Null without the plugin, and before release 0.3.0. */
  final @Nullable String version;

  /** Null if it is Spark's own. */
  final @Nullable String shuffleManager;

  private final boolean isDisabled;
  private final boolean isDryRun;
  private final boolean namesCodec;

  Setup(Event environment) {
    String logged = environment.setting(VERSION_KEY);
    String manager = environment.setting(MANAGER_KEY).strip();
    hasPlugin =
        environment.setting(PLUGINS_KEY).contains(PLUGIN)
            || environment.setting(FLEETS_PLUGINS_KEY).contains(PLUGIN);
    version = hasPlugin && !logged.isEmpty() ? logged : null;
    shuffleManager = manager.matches(SPARKS_MANAGERS) ? null : manager;
    isDisabled = environment.setting(ENABLED_KEY).matches("(?i)\\W*(false|off|no|0)\\W*");
    isDryRun = environment.setting(DRY_RUN_KEY).matches("(?i)\\W*(true|on|yes|1)\\W*");
    namesCodec = environment.setting(CODEC_KEY).contains("SpillpackCodec");
  }

  /** Returns whether the plugin was to do the work, if there was any. */
  boolean isActive() {
    return hasPlugin && !isDisabled && !isDryRun;
  }

  /** Says why the log of such an application has none of the plugin's figures. */
  String causeOfNoFigures(boolean isCompacted) {
    if (!hasPlugin) {
      return namesCodec ? "codec alone" : "not on";
    }
    if (isDisabled) {
      return "disabled";
    }
    if (shuffleManager == null && !isCompacted) {
      return "nothing written";
    }
    return isDryRun ? "dry run" : "on";
  }
}
