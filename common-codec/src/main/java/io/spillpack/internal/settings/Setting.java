package io.spillpack.internal.settings;

import io.spillpack.frame.Compression;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One setting: its key, its default, and how to read its value. The key is given without the
 * engine's prefix. The constants are those of every engine, and a plugin declares its own with the
 * factories, where a null default means that the setting is unset.
 */
public final class Setting<T> {
  /** False leaves everything to the engine, whatever the other settings say. */
  static final Setting<Boolean> ENABLED = flag("enabled", "true");

  /** The codec for shuffle and spill data. */
  public static final Setting<String> CODEC = codec("codec", "auto");

  /** The codec for spills, in place of {@link #CODEC}. */
  public static final Setting<String> SPILL_CODEC = codec("spill.codec", null);

  /** The codec for shuffle data, in place of {@link #CODEC}. */
  public static final Setting<String> SHUFFLE_CODEC = codec("shuffle.codec", null);

  /** The level wherever zstd is used. */
  public static final Setting<Integer> ZSTD_LEVEL =
      new Setting<>(
          "zstd.level", Integer.toString(Compression.auto().zstdLevel()), Values::zstdLevel);

  /** The most bytes in one block. */
  public static final Setting<Integer> BLOCK_SIZE =
      new Setting<>("block-size", Compression.auto().blockSize() / 1024 + "k", Values::blockSize);

  /** Whether each block is decoded and compared before it is written. */
  public static final Setting<Boolean> VERIFY = flag("verify", "false");

  /** Whether the engine writes as without Spillpack, which only estimates what it would save. */
  static final Setting<Boolean> DRY_RUN = flag("dry-run", "false");

  /** The most bytes that a task's spills may have on disk, or -1 for no limit. */
  public static final Setting<Long> TEMP_FILE_LIMIT = sizeOrOff("temp-file-limit", "-1");

  /** The size in bytes from which a spill file is logged, or -1 to log none. */
  public static final Setting<Long> LOG_TEMP_FILES = sizeOrOff("log-temp-files", "-1");

  /** The directory that gets a sample of uncompressed blocks. */
  public static final Setting<Path> SAMPLE_DIR = new Setting<>("sample.dir", null, Values::path);

  /** In the order of the settings page. */
  static final List<Setting<?>> SHARED =
      List.of(
          ENABLED,
          CODEC,
          SPILL_CODEC,
          SHUFFLE_CODEC,
          ZSTD_LEVEL,
          BLOCK_SIZE,
          VERIFY,
          DRY_RUN,
          TEMP_FILE_LIMIT,
          LOG_TEMP_FILES,
          SAMPLE_DIR);

  private final String key;
  private final @Nullable String defaultText;
  private final Function<String, T> parser;

  private Setting(String key, @Nullable String defaultText, Function<String, T> parser) {
    this.key = key;
    this.defaultText = defaultText;
    this.parser = parser;
  }

  /** Declares a setting that names a codec, or {@code stock}. */
  public static Setting<String> codec(String key, @Nullable String defaultText) {
    return new Setting<>(key, defaultText, Values::codec);
  }

  /** Declares a setting that is one of a few words in lower case. */
  public static Setting<String> oneOf(String key, @Nullable String defaultText, String... choices) {
    return new Setting<>(key, defaultText, Values.oneOf(choices));
  }

  /** Declares a setting that is true or false, which may also be spelled on or off. */
  public static Setting<Boolean> flag(String key, @Nullable String defaultText) {
    return new Setting<>(key, defaultText, Values::flag);
  }

  /** Declares a setting that is a size in bytes, or -1. */
  public static Setting<Long> sizeOrOff(String key, @Nullable String defaultText) {
    return new Setting<>(key, defaultText, Values::sizeOrOff);
  }

  /** Declares a setting that is any text. */
  public static Setting<String> text(String key, @Nullable String defaultText) {
    return new Setting<>(key, defaultText, text -> text);
  }

  /** Returns the key, without the engine's prefix. */
  public String key() {
    return key;
  }

  /** Returns the default as a user would type it, or null if the setting is unset by default. */
  public @Nullable String defaultText() {
    return defaultText;
  }

  /**
   * Reads a value as people type it: in any letter case, with stray spaces, and in quotes.
   *
   * @throws IllegalArgumentException with a message that lists the valid values
   */
  public T parse(String text) {
    return parser.apply(Values.unwrap(text));
  }

  @Override
  public String toString() {
    return key;
  }
}
