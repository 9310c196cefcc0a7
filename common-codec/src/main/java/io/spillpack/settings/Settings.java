package io.spillpack.settings;

import io.spillpack.frame.Compression;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The checked values of every {@link Setting}, read from an engine's configuration. Immutable. */
public final class Settings {
  /** The codec that leaves compression to the engine. */
  public static final String STOCK = "stock";

  private final String prefix;
  private final Map<Setting<?>, Object> values;
  private final List<String> warnings;
  private final Optional<Compression> general;
  private final Optional<Compression> spill;
  private final Optional<Compression> shuffle;

  private Settings(String prefix, Map<Setting<?>, Object> values, List<String> warnings) {
    this.prefix = prefix;
    this.values = values;
    this.general = compressionFor(Setting.CODEC);
    this.spill = compressionFor(Setting.SPILL_CODEC).map(plain -> sampled(plain, "spill"));
    this.shuffle = compressionFor(Setting.SHUFFLE_CODEC).map(plain -> sampled(plain, "shuffle"));
    List<String> allWarnings = new ArrayList<>(warnings);
    if (find(Setting.SAMPLE_DIR).isPresent() && spill.isEmpty() && shuffle.isEmpty()) {
      allWarnings.add(
          keyOf(Setting.SAMPLE_DIR) + " gets no samples under the codec stock; use lz4 instead");
    }
    this.warnings = List.copyOf(allWarnings);
  }

  /**
   * Reads the entries whose keys start with {@code prefix}, in any letter case, and ignores the
   * rest.
   *
   * @param prefix in lower case and with its final dot, such as {@code spark.spillpack.}
   * @throws IllegalArgumentException with the key, its value and the valid values
   */
  public static Settings parse(String prefix, Map<String, String> configuration) {
    return new Settings(prefix, defaults(), List.of()).overriddenBy(configuration);
  }

  /**
   * Returns these settings with the entries of a narrower scope, such as a job, laid over them. An
   * empty value unsets a setting that has no default.
   *
   * @throws IllegalArgumentException with the key, its value and the valid values
   */
  public Settings overriddenBy(Map<String, String> configuration) {
    Map<Setting<?>, Object> merged = new HashMap<>(values);
    List<String> unknownKeys = new ArrayList<>();
    // Sorted, so that of two spellings of a key the lower-case one comes last and wins.
    for (Map.Entry<String, String> entry : new TreeMap<>(configuration).entrySet()) {
      String key = Values.lowerCase(Values.trim(entry.getKey()));
      if (!key.startsWith(prefix)) {
        continue;
      }
      Setting<?> nearest = nearestTo(key.substring(prefix.length()));
      if (!key.equals(keyOf(nearest))) {
        unknownKeys.add(
            "Ignoring unknown setting "
                + entry.getKey()
                + "; did you mean "
                + keyOf(nearest)
                + "?");
      } else if (nearest.defaultText() == null && Values.unwrap(entry.getValue()).isEmpty()) {
        merged.remove(nearest);
      } else {
        merged.put(nearest, parseValue(nearest, entry.getValue()));
      }
    }
    return new Settings(prefix, merged, unknownKeys);
  }

  /** Returns a line to log for each unknown key that was read last, or setting with no effect. */
  public List<String> warnings() {
    return warnings;
  }

  /** Returns a setting's key with the engine's prefix, for messages. */
  public String keyOf(Setting<?> setting) {
    return prefix + setting.key();
  }

  /** Returns the value of a setting, or nothing if it has no default and is not set. */
  @SuppressWarnings("unchecked") // Each value came from its own setting's parser.
  public <T> Optional<T> find(Setting<T> setting) {
    return Optional.ofNullable((T) values.get(setting));
  }

  /** Returns the value of a setting that has a default. */
  public <T> T get(Setting<T> setting) {
    return find(setting).orElseThrow();
  }

  /** Returns how to write what is neither shuffle nor spill, or nothing for the codec stock. */
  public Optional<Compression> compression() {
    return general;
  }

  /** Returns how to write spills, or nothing for the codec stock. */
  public Optional<Compression> spillCompression() {
    return spill;
  }

  /** Returns how to write shuffle data, or nothing for the codec stock. */
  public Optional<Compression> shuffleCompression() {
    return shuffle;
  }

  private Optional<Compression> compressionFor(Setting<String> setting) {
    String codec = find(setting).orElse(get(Setting.CODEC));
    if (codec.equals(STOCK)) {
      return Optional.empty();
    }
    return Optional.of(
        Compression.of(codec)
            .withZstdLevel(get(Setting.ZSTD_LEVEL))
            .withBlockSize(get(Setting.BLOCK_SIZE))
            .withVerify(get(Setting.VERIFY)));
  }

  private Compression sampled(Compression compression, String kind) {
    return find(Setting.SAMPLE_DIR)
        .map(directory -> compression.withObserver(Sampler.of(directory, kind)))
        .orElse(compression);
  }

  private Object parseValue(Setting<?> setting, String text) {
    try {
      return setting.parse(text);
    } catch (IllegalArgumentException invalid) {
      throw new IllegalArgumentException(
          "Invalid value '" + text + "' for " + keyOf(setting) + ": " + invalid.getMessage());
    }
  }

  private static Map<Setting<?>, Object> defaults() {
    Map<Setting<?>, Object> defaults = new HashMap<>();
    for (Setting<?> setting : Setting.all()) {
      String text = setting.defaultText();
      if (text != null) {
        defaults.put(setting, setting.parse(text));
      }
    }
    return defaults;
  }

  /** Prefers a key that holds the typed one: "level" means zstd.level, not codec. */
  private static Setting<?> nearestTo(String key) {
    return Setting.all().stream()
        .min(
            Comparator.comparing((Setting<?> setting) -> !setting.key().contains(key))
                .thenComparingDouble(
                    setting ->
                        (double) editDistance(key, setting.key())
                            / Math.max(key.length(), setting.key().length())))
        .orElseThrow();
  }

  private static int editDistance(String from, String to) {
    int[] distances = new int[to.length() + 1];
    for (int column = 0; column < distances.length; column++) {
      distances[column] = column;
    }
    for (int row = 1; row <= from.length(); row++) {
      int diagonal = distances[0];
      distances[0] = row;
      for (int column = 1; column < distances.length; column++) {
        int replace = diagonal + (from.charAt(row - 1) == to.charAt(column - 1) ? 0 : 1);
        diagonal = distances[column];
        distances[column] = Math.min(replace, Math.min(diagonal, distances[column - 1]) + 1);
      }
    }
    return distances[to.length()];
  }

  @Override
  public String toString() {
    List<String> entries = new ArrayList<>();
    for (Setting<?> setting : Setting.all()) {
      find(setting).ifPresent(value -> entries.add(setting.key() + "=" + value));
    }
    return String.join(", ", entries);
  }
}
