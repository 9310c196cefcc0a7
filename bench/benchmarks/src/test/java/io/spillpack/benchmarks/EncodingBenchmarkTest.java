package io.spillpack.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillpack.CorruptDataException;
import io.spillpack.codec.internal.rows.column.Encoding;
import io.spillpack.codec.internal.rows.column.Encodings;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.openjdk.jmh.annotations.Param;

class EncodingBenchmarkTest {
  static Stream<String> encodings() {
    return Encodings.all().stream().map(Encoding::name);
  }

  @ParameterizedTest
  @MethodSource("encodings")
  void everyEncodingHasATableThatIsStoredInIt(String encoding)
      throws CorruptDataException, NoSuchFieldException {
    EncodingBenchmark benchmark = new EncodingBenchmark();
    benchmark.encoding = encoding;
    benchmark.setUp();

    assertThat(EncodingBenchmark.class.getField("encoding").getAnnotation(Param.class).value())
        .contains(encoding);
  }
}
