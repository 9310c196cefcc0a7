package io.spillpack.spark.internal.usage;

import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * The plugin's version and what is on. The driver hands both to its executors, and Spark puts what
 * a plugin hands on into the application's settings, and so into the event log.
 */
public final class Status {
  public static final String VERSION = "version";

  private static final String FEATURES = "features";
  private static final String PREFIX =
      "spark.plugins.internal.conf.io.spillpack.spark.SpillpackPlugin.";

  private final String version;
  private final String features;

  public Status(String version, String features) {
    this.version = version;
    this.features = features;
  }

  /** Reads an application's settings, of which a missing one is empty. */
  static Status logged(UnaryOperator<String> settings) {
    return new Status(settings.apply(PREFIX + VERSION), settings.apply(PREFIX + FEATURES));
  }

  public Map<String, String> forExecutors() {
    return Map.of(VERSION, version, FEATURES, features);
  }

  /** Returns a sentence, or nothing for the log of a release that recorded neither. */
  @Override
  public String toString() {
    return version.isEmpty() ? "" : "Version " + version + " started with " + features + ".";
  }
}
