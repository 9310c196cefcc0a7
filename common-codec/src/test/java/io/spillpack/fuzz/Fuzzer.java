package io.spillpack.fuzz;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** What the script common-codec/fuzz runs. Jazzer finds the two fuzzer methods by their names. */
public final class Fuzzer {
  private static FuzzTarget target;

  private Fuzzer() {}

  /** Writes each target's seeds into a directory of its name, below the one that is given. */
  public static void main(String[] arguments) throws IOException {
    for (FuzzTarget each : FuzzTarget.values()) {
      Path corpus = Files.createDirectories(Path.of(arguments[0], each.label()));
      List<byte[]> seeds = each.seeds.get();
      for (int index = 0; index < seeds.size(); index++) {
        Files.write(corpus.resolve("seed-" + index), seeds.get(index));
      }
    }
  }

  public static void fuzzerInitialize(String[] arguments) {
    target =
        Arrays.stream(FuzzTarget.values())
            .filter(each -> each.label().equals(arguments[0]))
            .findAny()
            .orElseThrow();
  }

  public static void fuzzerTestOneInput(byte[] input) throws IOException {
    target.property.check(input);
  }
}
