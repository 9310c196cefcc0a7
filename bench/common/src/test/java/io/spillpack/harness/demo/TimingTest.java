package io.spillpack.harness.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.spillpack.harness.trial.Codec;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TimingTest {
  @ParameterizedTest
  @CsvSource({
    "1.0, 1.5, Spillpack is faster",
    "1.0, 1.9, too close to call",
    "1.0, 9.0, too close to call",
    "3.1, 9.0, too close to call",
    "4.0, 4.5, stock lz4 is faster"
  })
  void aWinnerIsNamedOnlyIfTheRangesLieWellApart(double fastest, double slowest, String verdict) {
    Timing timing = new Timing("Spark", "window");
    timing.add(Codec.LZ4, 3.0);
    timing.add(Codec.SPILLPACK, fastest);
    timing.add(Codec.SPILLPACK, slowest);
    timing.add(Codec.LZ4, 2.0);
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    Timing.print(List.of(timing), new PrintStream(out, true, UTF_8));
    assertThat(out.toString(UTF_8))
        .containsPattern(
            "Spark +window +2.0 to 3.0 s +" + fastest + " to " + slowest + " s  " + verdict);
  }
}
