package io.spillpack.internal.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.spillpack.file.BufFile;
import io.spillpack.file.TempFileOwner;
import io.spillpack.frame.Compression;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
  private static final String PREFIX = "spark.spillpack.";
  private static final Setting<String> MODE = Setting.oneOf("mode", "safe", "safe", "fast");

  @Test
  void theDefaultsAreTheLibrarys() {
    Settings settings =
        Settings.parse(PREFIX, List.of(), Map.of("spark.master", "local", "spillpack.x", ""));

    assertThat(settings.warnings()).isEmpty();
    assertThat(
            List.of(
                settings.compression(), settings.spillCompression(), settings.shuffleCompression()))
        .allSatisfy(
            found -> assertThat(found.orElseThrow()).hasToString(Compression.auto().toString()));
    assertThat(settings.get(Setting.TEMP_FILE_LIMIT)).isEqualTo(-1);
    assertThat(settings.find(Setting.SAMPLE_DIR)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "64k",
        "64KB",
        "64 KiB",
        "64Ki",
        " 64 kb\r\n",
        "65536",
        "65536b",
        "65536 bytes",
        "0.0625m",
        "+064k",
        "'64k'",
        "\" 64k \"",
        "\u00A064\u202Fk\u200B"
      })
  void sizesAreTakenAsPeopleTypeThem(String text) {
    assertThat(with("block-size", text).spillCompression().orElseThrow().blockSize())
        .isEqualTo(65_536);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          codec           | ` ZStd ` | zstd
          codec           | 'lz4'    | lz4
          codec           | No       | none
          spill.codec     | STOCK    | stock
          zstd.level      | -7       | -7
          zstd.level      | +22      | 22
          verify          | On       | true
          verify          | FALSE    | false
          temp-file-limit | 1.5 GB   | 1610612736
          temp-file-limit | 8t       | 8796093022208
          temp-file-limit | Off      | -1
          log-temp-files  | 0        | 0
          sample.dir      | ` A b `  | A b
          enabled         | Off      | false
          mode            | 'Fast'   | fast
          """)
  void soAreOtherValues(String key, String text, String expected) {
    assertThat(with(key, text).find(settingWith(key)).orElseThrow()).hasToString(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          codec           | gzip       | pglz
          codec           | ``         | stock
          shuffle.codec   | 'lz4       | one of auto
          zstd.level      | 23         | -7 to 22
          zstd.level      | 3.5        | whole number
          block-size      | 64         | 1k to 1m
          block-size      | 2m         | 1k to 1m
          block-size      | 65.536     | 1k to 1m
          block-size      | 64,5k      | 1k to 1m
          block-size      | 4194368k   | 1k to 1m
          verify          | maybe      | true or false
          temp-file-limit | -5         | -1 or off
          temp-file-limit | 9999999t   | -1 or off
          temp-file-limit | 10 Gbit    | -1 or off
          mode            | true       | one of safe, fast
          sample.dir      | s3a://b/k  | not a URL
          sample.dir      | ~/samples  | no shell expands
          """)
  void aBadValueIsRefusedWithTheValidOnes(String key, String text, String valid) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> with(key, text))
        .withMessageContainingAll(PREFIX + key, "'" + text + "'", valid);
  }

  @ParameterizedTest
  @CsvSource({
    "codex, codec",
    "codce, codec",
    "enable, enabled",
    "dryRun, dry-run",
    "modes, mode",
    "blocksize, block-size",
    "block.size, block-size",
    "level, zstd.level",
    "spill-codec, spill.codec",
    "shufle.codec, shuffle.codec",
    "temp_file_limit, temp-file-limit",
    "sample.directory, sample.dir"
  })
  void anUnknownKeyGetsTheNearestRealOne(String typed, String meant) {
    assertThat(with(typed, "anything").warnings())
        .singleElement()
        .asString()
        .contains(PREFIX + typed)
        .endsWith("did you mean " + PREFIX + meant + "?");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", "x", "debug", "threads", "cache.codec", "shuffle.enabled", "spill.dir", "e"})
  void aKeyThatIsNearNoneGetsNoGuess(String typed) {
    assertThat(with(typed, "anything").warnings())
        .containsExactly("Ignoring unknown setting " + PREFIX + typed + ".");
  }

  @Test
  void anEnginesKeyIsUnknownToAnother() {
    assertThat(with("mode", "fast").warnings()).isEmpty();
    assertThat(Settings.parse(PREFIX, List.of(), Map.of(PREFIX + "mode", "fast")).warnings())
        .hasSize(1);
  }

  @Test
  void whatIsNotEnabledDoesNothingUntilAJobEnablesIt() throws IOException {
    Settings cluster =
        with("enabled", "false")
            .overriddenBy(
                Map.of(
                    PREFIX + "spill.codec", "zstd",
                    PREFIX + "dry-run", "true",
                    PREFIX + "temp-file-limit", "0",
                    PREFIX + "sample.dir", "samples"));
    Settings job = cluster.overriddenBy(Map.of(PREFIX + "enabled", "true"));

    assertThat(cluster.warnings()).isEmpty();
    assertThat(cluster.isDryRun()).isFalse();
    assertThat(
            List.of(
                cluster.compression(), cluster.spillCompression(), cluster.shuffleCompression()))
        .allMatch(Optional::isEmpty);
    spillOneByte(cluster);
    assertThat(job.isDryRun()).isTrue();
    assertThat(job.spillCompression().map(Compression::codec)).contains("zstd");
    assertThatIOException()
        .isThrownBy(() -> spillOneByte(job))
        .withMessageContaining(PREFIX + "temp-file-limit is 0 bytes");
  }

  @Test
  void keysAreTakenInAnyLetterCaseAndLocale() {
    Locale original = Locale.getDefault();
    Locale.setDefault(Locale.forLanguageTag("tr"));
    try {
      Settings settings =
          Settings.parse(PREFIX, List.of(), Map.of(" SPARK.SPILLPACK.BLOCK-SIZE ", "8 KIB"));
      assertThat(settings.get(Setting.BLOCK_SIZE)).isEqualTo(8192);
    } finally {
      Locale.setDefault(original);
    }
  }

  @Test
  void spillAndShuffleActApartAndAJobOverridesEither() {
    Settings cluster =
        with("codec", "lz4")
            .overriddenBy(Map.of(PREFIX + "spill.codec", "zstd", PREFIX + "zstd.level", "9"));
    Settings job =
        cluster.overriddenBy(Map.of(PREFIX + "spill.codec", "", PREFIX + "shuffle.codec", "stock"));

    assertThat(cluster.spillCompression().map(Compression::codec)).contains("zstd");
    assertThat(cluster.shuffleCompression().map(Compression::codec)).contains("lz4");
    assertThat(job.spillCompression().map(Compression::codec)).contains("lz4");
    assertThat(job.spillCompression().map(Compression::zstdLevel)).contains(9);
    assertThat(job.shuffleCompression()).isEmpty();
    assertThat(with("verify", "on").spillCompression().map(Compression::verify)).contains(true);
  }

  @Test
  void theSettingsPageListsEverySharedSettingWithItsDefaultAndEveryCodec() throws IOException {
    String page = Files.readString(Path.of("..", "docs", "settings.md"));
    int codecs = page.indexOf("## Codecs");

    assertThat(found("(?m)^\\| (`.+?` \\| .+?) \\|", page.substring(0, page.indexOf("## Spark"))))
        .containsExactlyElementsOf(Setting.SHARED.stream().map(SettingsTest::firstCells).toList());
    assertThat(found("(?m)^\\| `(.+?)`", page.substring(codecs)))
        .containsAll(Compression.codecNames())
        .contains(Settings.STOCK)
        .hasSize(Compression.codecNames().size() + 1);
  }

  private static void spillOneByte(Settings settings) throws IOException {
    try (TempFileOwner owner = settings.tempFiles().build()) {
      BufFile file = owner.create(Compression.of("none"));
      file.write(new byte[1]);
      file.park();
    }
  }

  private static String firstCells(Setting<?> setting) {
    String text = setting.defaultText();
    return "`" + setting.key() + "` | " + (text == null ? "unset" : "`" + text + "`");
  }

  private static List<String> found(String pattern, String text) {
    return Pattern.compile(pattern).matcher(text).results().map(match -> match.group(1)).toList();
  }

  private static Setting<?> settingWith(String key) {
    return Setting.SHARED.stream().filter(each -> each.key().equals(key)).findAny().orElse(MODE);
  }

  private static Settings with(String key, String value) {
    return Settings.parse(PREFIX, List.of(MODE), Map.of(PREFIX + key, value));
  }
}
