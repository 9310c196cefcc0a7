package io.spillpack.internal.settings;

import io.spillpack.file.TempFileOwner;
import io.spillpack.frame.Compression;
import java.util.ArrayList;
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
  private final List<Setting<?>> known;
  private final Map<Setting<?>, Object> values;
  private final List<String> warnings;
  private final Optional<Compression> general;
  private final Optional<Compression> spill;
  private final Optional<Compression> shuffle;

  private Settings(
      String prefix,
      List<Setting<?>> known,
      Map<Setting<?>, Object> values,
      List<String> warnings) {
    this.prefix = prefix;
    this.known = known;
    this.values = values;
    this.general = compressionFor(Setting.CODEC);
    this.spill = compressionFor(Setting.SPILL_CODEC).map(plain -> sampled(plain, "spill"));
    this.shuffle = compressionFor(Setting.SHUFFLE_CODEC).map(plain -> sampled(plain, "shuffle"));
    List<String> allWarnings = new ArrayList<>(warnings);
    if (isEnabled()
        && find(Setting.SAMPLE_DIR).isPresent()
        && spill.isEmpty()
        && shuffle.isEmpty()) {
      allWarnings.add(
          keyOf(Setting.SAMPLE_DIR) + " gets no samples under the codec stock; use lz4 instead");
    }
    this.warnings = List.copyOf(allWarnings);
  }

  /**
   * Reads the entries whose keys start with {@code prefix}, in any letter case, and ignores the
   * rest.
   *
   * @param prefix in lower case and with its final dot
   * @param own the settings that the engine has beside the shared ones
   * @throws IllegalArgumentException with the key, its value and the valid values
   */
  public static Settings parse(
      String prefix, List<Setting<?>> own, Map<String, String> configuration) {
    List<Setting<?>> known = new ArrayList<>(Setting.SHARED);
    known.addAll(own);
    return new Settings(prefix, known, defaults(known), List.of()).overriddenBy(configuration);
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
      Setting<?> setting =
          known.stream().filter(each -> keyOf(each).equals(key)).findAny().orElse(null);
      if (setting == null) {
        String guess =
            NearestKey.to(key.substring(prefix.length()), known)
                .map(nearest -> "; did you mean " + keyOf(nearest) + "?")
                .orElse(".");
        unknownKeys.add("Ignoring unknown setting " + entry.getKey() + guess);
      } else if (setting.defaultText() == null && Values.unwrap(entry.getValue()).isEmpty()) {
        merged.remove(setting);
      } else {
        merged.put(setting, parseValue(setting, entry.getValue()));
      }
    }
    return new Settings(prefix, known, merged, unknownKeys);
  }

  /** Returns these settings with one that has no default unset. */
  public Settings without(Setting<?> setting) {
    return overriddenBy(Map.of(keyOf(setting), ""));
  }

  /**
   * Returns false if the engine is to keep its own codec, operators and plans. There is then no
   * compression, dry run, sample or limit, and a plugin must ignore its own settings.
   */
  public boolean isEnabled() {
    return get(Setting.ENABLED);
  }

  /** Returns whether the engine writes as without Spillpack, which estimates what it would save. */
  public boolean isDryRun() {
    return isEnabled() && get(Setting.DRY_RUN);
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

  /** Returns the start of an owner of one task's spills, whose errors name the engine's key. */
  public TempFileOwner.Builder tempFiles() {
    if (!isEnabled()) {
      return TempFileOwner.builder();
    }
    return TempFileOwner.builder()
        .tempFileLimit(get(Setting.TEMP_FILE_LIMIT), keyOf(Setting.TEMP_FILE_LIMIT))
        .logTempFiles(get(Setting.LOG_TEMP_FILES));
  }

  /**
   * Returns how to write under a setting that names a codec, which is {@link Setting#CODEC} where
   * it is unset. It is nothing for the codec stock, and when Spillpack is not enabled.
   */
  public Optional<Compression> compressionFor(Setting<String> setting) {
    String codec = find(setting).orElse(get(Setting.CODEC));
    if (!isEnabled() || codec.equals(STOCK)) {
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
        .map(directory -> Sampler.of(directory, kind).watch(compression))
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

  private static Map<Setting<?>, Object> defaults(List<Setting<?>> known) {
    Map<Setting<?>, Object> defaults = new HashMap<>();
    for (Setting<?> setting : known) {
      String text = setting.defaultText();
      if (text != null) {
        defaults.put(setting, setting.parse(text));
      }
    }
    return defaults;
  }

  @Override
  public String toString() {
    List<String> entries = new ArrayList<>();
    for (Setting<?> setting : known) {
      find(setting).ifPresent(value -> entries.add(setting.key() + "=" + value));
    }
    return String.join(", ", entries);
  }
}
