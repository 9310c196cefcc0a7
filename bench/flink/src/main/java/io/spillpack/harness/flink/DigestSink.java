package io.spillpack.harness.flink;

import java.util.Arrays;
import java.util.Objects;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.Collector;

/**
 * Counts the rows of a result and adds up their hashes, into two accumulators. It emits nothing.
 */
final class DigestSink extends RichFlatMapFunction<RowData, Boolean> {
  static final String ROWS = "rows";
  static final String DIGEST = "digest";

  private static final long serialVersionUID = 1;
  private static final long MIXER = 0x9E3779B97F4A7C15L;

  private final RowData.FieldGetter[] fields;
  private final LongCounter rows = new LongCounter();
  private final LongCounter digest = new LongCounter();

  DigestSink(RowType type) {
    fields = new RowData.FieldGetter[type.getFieldCount()];
    Arrays.setAll(fields, index -> RowData.createFieldGetter(type.getTypeAt(index), index));
  }

  @Override
  public void open(OpenContext context) {
    getRuntimeContext().addAccumulator(ROWS, rows);
    getRuntimeContext().addAccumulator(DIGEST, digest);
  }

  @Override
  public void flatMap(RowData row, Collector<Boolean> nothing) {
    rows.add(1L);
    digest.add(hash(row));
  }

  long hash(RowData row) {
    long hash = 0;
    for (RowData.FieldGetter field : fields) {
      Object value = field.getFieldOrNull(row);
      hash += value instanceof byte[] bytes ? Arrays.hashCode(bytes) : Objects.hashCode(value);
      // Not linear, or values that changed places between rows would leave the sum as it was.
      hash = (hash ^ (hash >>> 29)) * MIXER;
    }
    return hash;
  }
}
