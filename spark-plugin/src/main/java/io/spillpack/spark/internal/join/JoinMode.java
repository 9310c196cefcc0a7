package io.spillpack.spark.internal.join;

import io.spillpack.internal.settings.Settings;
import io.spillpack.spark.internal.task.SparkSettings;
import java.util.Locale;

/** Which of Spark's joins the hybrid hash join replaces. */
public enum JoinMode {
  OFF,

  /** Shuffled hash joins. */
  SPILL,

  /** Sort-merge joins too. */
  PREFER;

  /**
   * The spill codec stock is how users go back to Spark's own ways, so it turns the default off.
   */
  public static JoinMode of(Settings settings) {
    if (!settings.isEnabled() || settings.isDryRun()) {
      return OFF;
    }
    return settings
        .find(SparkSettings.HASH_JOIN)
        .map(name -> valueOf(name.toUpperCase(Locale.ROOT)))
        .orElse(settings.spillCompression().isPresent() ? SPILL : OFF);
  }
}
