package io.spillpack.spark.internal.task;

import io.spillpack.frame.Compression;
import io.spillpack.internal.settings.Setting;
import io.spillpack.internal.settings.Settings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.apache.spark.SparkConf;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.Tuple2;

/**
 * An application's settings, and those that its queries lay over them.
 *
 * <p>Spark makes a codec for every task, broadcast and collected partition, so each distinct set of
 * entries is parsed, and warned about, only once.
 */
public final class SparkSettings {
  /** Which joins spill: {@code spill}, {@code prefer} or {@code off}. Its default is not fixed. */
  public static final Setting<String> HASH_JOIN =
      Setting.oneOf("hash-join", null, "spill", "prefer", "off");

  private static final Setting<String> PLANNER_SIZES =
      Setting.oneOf("planner-sizes", "stock", "stock", "stored");

  private static final Setting<String> SORT = Setting.oneOf("sort", "on", "on", "off");

  /** The keys that only Spark takes, in the order of the settings page. */
  public static final List<Setting<?>> OWN = List.of(PLANNER_SIZES, HASH_JOIN, SORT);

  private static final Logger LOG = LoggerFactory.getLogger(SparkSettings.class);
  private static final String PREFIX = "spark.spillpack.";
  private static final String ENCRYPTION_KEY = "spark.io.encryption.enabled";
  private static final int MOST_REMEMBERED = 64;
  private static final Map<Map<String, String>, SparkSettings> APPLICATIONS =
      new ConcurrentHashMap<>();

  private final Map<String, String> entries;
  private final AtomicBoolean refusedSamples = new AtomicBoolean();
  private final Settings application;
  private final Map<Map<String, String>, Settings> queries = new ConcurrentHashMap<>();

  private SparkSettings(Map<String, String> entries) {
    this.entries = entries;
    this.application = accepted(Settings.parse(PREFIX, OWN, entries));
  }

  /** Returns the settings in a configuration, or throws IllegalArgumentException. */
  public static SparkSettings of(SparkConf conf) {
    Map<String, String> entries = new HashMap<>();
    for (Tuple2<String, String> entry : conf.getAll()) {
      if (isOurs(entry._1()) || entry._1().equals(ENCRYPTION_KEY)) {
        entries.put(entry._1(), entry._2());
      }
    }
    return remembered(APPLICATIONS, entries, SparkSettings::new);
  }

  /** Lets the next application in this JVM get its own warnings. */
  public static void forget() {
    APPLICATIONS.clear();
  }

  /** Returns whether the user wants Spark to plan by the bytes that are really stored. */
  public static boolean plannerSeesStoredSizes(Settings settings) {
    return settings.get(PLANNER_SIZES).equals("stored");
  }

  /**
   * Returns whether our sort takes the place of Spark's, which it does only to write our frames.
   */
  public static boolean replacesSorts(Settings settings) {
    return settings.get(SORT).equals("on")
        && !settings.isDryRun()
        && settings.spillCompression().isPresent();
  }

  public Settings application() {
    return application;
  }

  /** Returns the settings of a task or a session, whose properties hold what SET has changed. */
  public Settings overriddenBy(Properties localProperties) {
    Map<String, String> changes = new HashMap<>();
    for (String key : localProperties.stringPropertyNames()) {
      // A SQL session passes on the application's own entries too.
      if (isOurs(key) && !localProperties.getProperty(key).equals(entries.get(key))) {
        changes.put(key, localProperties.getProperty(key));
      }
    }
    return changes.isEmpty() ? application : remembered(queries, changes, this::parseChanges);
  }

  /** Loads the native libraries that the settings need, so that a failure shows at start-up. */
  public void loadLibraries() {
    try {
      application.compression().ifPresent(Compression::load);
      application.shuffleCompression().ifPresent(Compression::load);
      application.spillCompression().ifPresent(Compression::load);
    } catch (UnsatisfiedLinkError failure) {
      // Spark shuts down in good order only after an exception that it deems non-fatal.
      throw new IllegalStateException(failure.getMessage(), failure.getCause());
    }
  }

  private Settings parseChanges(Map<String, String> changes) {
    return accepted(application.overriddenBy(changes));
  }

  /** Logs the warnings, and keeps samples, which are plain rows, off a disk that must have none. */
  private Settings accepted(Settings settings) {
    settings.warnings().forEach(LOG::warn);
    boolean isEncrypted = Boolean.parseBoolean(entries.getOrDefault(ENCRYPTION_KEY, "").strip());
    if (!isEncrypted || settings.find(Setting.SAMPLE_DIR).isEmpty()) {
      return settings;
    }
    if (!refusedSamples.getAndSet(true)) {
      LOG.warn(
          "Spillpack takes no samples, because {} would get plain rows although {} is true.",
          settings.keyOf(Setting.SAMPLE_DIR),
          ENCRYPTION_KEY);
    }
    return settings.without(Setting.SAMPLE_DIR);
  }

  private static boolean isOurs(String key) {
    return key.strip().regionMatches(/* ignoreCase= */ true, 0, PREFIX, 0, PREFIX.length());
  }

  private static <T> T remembered(
      Map<Map<String, String>, T> memory,
      Map<String, String> entries,
      Function<Map<String, String>, T> parser) {
    if (memory.size() > MOST_REMEMBERED) {
      memory.clear();
    }
    return memory.computeIfAbsent(entries, parser);
  }
}
