package io.spillpack.flink.internal;

import io.spillpack.internal.settings.Setting;
import io.spillpack.internal.settings.Settings;
import java.util.List;
import java.util.Map;

/** The keys that only Flink takes, and the reading of a cluster's configuration. */
public final class FlinkSettings {
  /** The class of the shuffle service factory that does the shuffling. */
  public static final Setting<String> SHUFFLE_DELEGATE = Setting.text("shuffle.delegate", null);

  /** The heap for the buffers of one TaskManager's open spill files, or -1 for no limit. */
  public static final Setting<Long> BUFFER_BUDGET = Setting.sizeOrOff("spill.buffer-budget", null);

  /** The codec for the connections between TaskManagers. */
  public static final Setting<String> NETWORK_CODEC =
      Setting.oneOf("network.codec", Settings.STOCK, Settings.STOCK, "auto", "zstd", "lz4");

  /** The native memory for the streams of one TaskManager's connections, or -1 for no limit. */
  public static final Setting<Long> NETWORK_BUDGET =
      Setting.sizeOrOff("network.memory-budget", null);

  /** Where a TaskManager runs. Nothing is compressed between two of the same zone. */
  public static final Setting<String> NETWORK_ZONE = Setting.text("network.zone", null);

  /** In the order of the settings page. */
  public static final List<Setting<?>> OWN =
      List.of(SHUFFLE_DELEGATE, BUFFER_BUDGET, NETWORK_CODEC, NETWORK_BUDGET, NETWORK_ZONE);

  private FlinkSettings() {}

  /**
   * Returns a cluster's settings. {@code spillpack check} calls this by its name.
   *
   * @throws IllegalArgumentException with the key, its value and the valid values
   */
  public static Settings parse(Map<String, String> configuration) {
    return Settings.parse("spillpack.", OWN, configuration);
  }
}
