package io.spillpack.flink;

import io.spillpack.frame.Compression;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The codec under test. SPILLPACK_TEST_CODEC runs every suite under the one that it names. */
public final class Codec {
  private Codec() {}

  static Optional<String> chosen() {
    return Optional.ofNullable(System.getenv("SPILLPACK_TEST_CODEC"))
        .filter(name -> !name.isBlank())
        .map(name -> Compression.of(name).codec());
  }

  public static String current() {
    return chosen().orElse("auto");
  }

  /** Returns the codecs for a test that runs under each. */
  static List<String> each() {
    return chosen()
        .map(List::of)
        .orElseGet(
            () ->
                Compression.codecNames().stream()
                    .filter(name -> !name.equals(FirstByteCodec.NAME))
                    .toList());
  }

  /** Returns the methods that a codec may use for a block that shrinks. */
  static Set<String> methodsOf(String codec) {
    if (codec.equals("auto")) {
      return Set.of("rows", "zstd", "pglz");
    }
    return codec.equals("rows") ? Set.of("rows", "zstd") : Set.of(codec);
  }
}
