package io.spillpack.frame.internal;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import io.spillpack.frame.Compression;
import io.spillpack.testing.Streams;
import io.spillpack.testing.rows.Field;
import io.spillpack.testing.rows.Framing;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The buffers of {@code approx_count_distinct}, which are nearly empty over small groups. */
class SketchTest {
  private static final int REGISTERS_PER_WORD = 10;

  private final Random random = new Random(1);

  @ParameterizedTest
  @CsvSource({
    "52, 1, '', 1",
    "52, 3, '', 2",
    "52, 20, '', 2",
    "13, 3, '', 2",
    "52, 2, customer-number-, 2"
  })
  void theyTakeLittleMoreThanUnderSparksZstd(
      int words, int values, String keyPrefix, int fewestRows) throws IOException {
    for (int rows : new int[] {fewestRows, 4, 10, 100, 1000}) {
      long ours = 0;
      long stock = 0;
      for (int stream = 0; stream < Math.max(2, 100 / rows); stream++) {
        byte[] data = Framing.SPARK_SHUFFLE.records(fields(words, values, keyPrefix), rows);
        byte[] stored = Streams.compress(data, Compression.auto());
        assertThat(Streams.decompress(stored)).isEqualTo(data);
        ours += stored.length;
        stock += zstdLength(data);
      }
      assertThat((double) ours / stock).as("%d rows a stream", rows).isLessThanOrEqualTo(1.15);
    }
  }

  /** The key comes first, and fills the sketch that the fields after it show. */
  private List<Field> fields(int words, int values, String keyPrefix) {
    long[] sketch = new long[words];
    Field key =
        keyPrefix.isEmpty()
            ? Field.longs(() -> nextGroup(sketch, values))
            : Field.bytes(() -> (keyPrefix + nextGroup(sketch, values)).getBytes(US_ASCII));
    List<Field> fields = new ArrayList<>(List.of(key));
    for (int index = 0; index < words; index++) {
      int word = index;
      fields.add(Field.longs(() -> sketch[word]));
    }
    return fields;
  }

  private long nextGroup(long[] sketch, int values) {
    Arrays.fill(sketch, 0);
    for (int value = 0; value < values; value++) {
      long rank = 1L + Integer.numberOfLeadingZeros(random.nextInt());
      sketch[random.nextInt(sketch.length)] |= rank << (6 * random.nextInt(REGISTERS_PER_WORD));
    }
    return random.nextInt(100_000);
  }

  private static int zstdLength(byte[] data) throws IOException {
    ByteArrayOutputStream stored = new ByteArrayOutputStream();
    try (OutputStream stream = new ZstdOutputStreamNoFinalizer(stored).setLevel(1)) {
      stream.write(data);
      // As the buffered stream that Spark puts around it does when it is closed.
      stream.flush();
    }
    return stored.size();
  }
}
