package io.spillpack.fuzz;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.spillpack.testing.Resources;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs each fuzz target on its seeds, and on the inputs that once made it fail. */
@Tag("small-heap")
class FuzzReplayTest {
  private static final Path FINDINGS = Path.of("src", "test", "resources", "fuzz");

  @ParameterizedTest
  @EnumSource
  void holdsOnSeedsAndFindings(FuzzTarget target) throws IOException {
    List<byte[]> seeds = target.seeds.get();
    assertThat(seeds).isNotEmpty();
    for (byte[] seed : seeds) {
      target.property.check(seed);
    }
    target.property.check(new byte[0]);

    Path findings = FINDINGS.resolve(target.label());
    if (Files.isDirectory(findings)) {
      for (Path file : Resources.filesIn(findings)) {
        assertThatCode(() -> target.property.check(Files.readAllBytes(file)))
            .as(file.toString())
            .doesNotThrowAnyException();
      }
    }
  }
}
