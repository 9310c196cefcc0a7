package io.spillpack.harness.flink;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigDecimal;
import java.util.List;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.junit.jupiter.api.Test;

class DigestSinkTest {
  private final DigestSink sink =
      new DigestSink(
          (RowType)
              LogicalTypeParser.parse(
                  "ROW<a BIGINT, b STRING, c BYTES, d DECIMAL(12,2)>",
                  getClass().getClassLoader()));

  @Test
  void equalRowsHashAlikeAndEveryColumnCounts() {
    assertThat(hash(1, "b", 3, 4)).isEqualTo(hash(1, "b", 3, 4));
    assertThat(
            List.of(
                hash(1, "b", 3, 4),
                hash(0, "b", 3, 4),
                hash(1, "c", 3, 4),
                hash(1, "b", 2, 4),
                hash(1, "b", 3, 5)))
        .doesNotHaveDuplicates();
  }

  @Test
  void rowsJoinedToTheWrongPartnersChangeTheSum() {
    assertThat(hash(1, "b", 3, 4) + hash(2, "b", 3, 5))
        .isNotEqualTo(hash(1, "b", 3, 5) + hash(2, "b", 3, 4));
  }

  private long hash(long number, String text, int oneByte, int cents) {
    return sink.hash(
        GenericRowData.of(
            number,
            StringData.fromString(text),
            new byte[] {(byte) oneByte},
            DecimalData.fromBigDecimal(BigDecimal.valueOf(cents, 2), 12, 2)));
  }
}
