package io.spillpack.testing.rows;

import static io.spillpack.testing.rows.Engine.FLINK;
import static io.spillpack.testing.rows.Engine.SPARK;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;

/** The ways in which the engines put rows in a stream. Where there are keys, field 0 is the key. */
public enum Framing {
  SPARK_SHUFFLE(SPARK, "length-prefixed"),
  SPARK_SORTER(SPARK, "spark-sorter"),
  SPARK_AGGREGATE(SPARK, "spark-key-value"),
  FLINK_SPILL(FLINK, "length-prefixed"),
  FLINK_AGGREGATE(FLINK, "flink-key-value"),
  FLINK_SHUFFLE(FLINK, "flink-shuffle"),
  FLINK_TIMED_SHUFFLE(FLINK, "flink-timed-shuffle"),
  FLINK_LONG_HASH(FLINK, "flink-long-hash");

  private final Engine engine;
  private final String layout;

  Framing(Engine engine, String layout) {
    this.engine = engine;
    this.layout = layout;
  }

  /** Returns the name of the record layout that the row codec should find. */
  public String layout() {
    return layout;
  }

  /** Returns that many whole records. */
  public byte[] records(List<Field> fields, int count) {
    ByteArrayOutputStream records = new ByteArrayOutputStream();
    for (int index = 0; index < count; index++) {
      records.writeBytes(record(fields, index));
    }
    return records.toByteArray();
  }

  /** Returns records up to a length, which cuts the last one short. */
  public byte[] bytes(List<Field> fields, int length) {
    ByteArrayOutputStream records = new ByteArrayOutputStream();
    for (int index = 0; records.size() < length; index++) {
      records.writeBytes(record(fields, index));
    }
    return Arrays.copyOf(records.toByteArray(), length);
  }

  private byte[] record(List<Field> fields, long index) {
    boolean pairs = this == SPARK_AGGREGATE || this == FLINK_AGGREGATE;
    List<Field> first = pairs ? fields.subList(0, 1) : fields;
    byte[] row = engine.row(first);
    byte[] value = pairs ? engine.row(fields.subList(1, fields.size())) : new byte[0];
    ByteBuffer record = ByteBuffer.allocate(17 + row.length + value.length);
    switch (this) {
      case SPARK_SHUFFLE, FLINK_SPILL -> record.putInt(row.length).put(row);
      case SPARK_SORTER -> record.putInt(row.length).putLong(sortPrefix(first, row)).put(row);
      case SPARK_AGGREGATE -> {
        record.putInt(4 + row.length + value.length).putLong(sortPrefix(first, row));
        record.putInt(Integer.reverseBytes(row.length)).put(row).put(value);
      }
      case FLINK_AGGREGATE -> record.putInt(row.length).put(row).putInt(value.length).put(value);
      case FLINK_SHUFFLE -> record.putInt(row.length + 5).put((byte) 1).putInt(row.length).put(row);
      case FLINK_TIMED_SHUFFLE -> {
        record.putInt(row.length + 13).put((byte) 0).putLong(1_700_000_000_000L + index * index);
        record.putInt(row.length).put(row);
      }
      case FLINK_LONG_HASH -> {
        long link = index % 5 == 4 ? 40 * index : -1;
        record.putLong(Long.reverseBytes(link << 28 | row.length)).put(row);
      }
    }
    return Arrays.copyOf(record.array(), record.position());
  }

  private long sortPrefix(List<Field> fields, byte[] row) {
    Field key = fields.get(0);
    long slot =
        ByteBuffer.wrap(row)
            .order(ByteOrder.LITTLE_ENDIAN)
            .getLong(engine.nullBytes(fields.size()));
    if ((row[0] & 1) != 0) {
      return Long.MIN_VALUE;
    }
    return switch (key.kind()) {
      case FIXED, FINE_TIMESTAMP -> key.width() == Integer.BYTES ? (int) slot : slot;
      case DOUBLE -> slot < 0 ? ~slot : slot ^ Long.MIN_VALUE;
      case BYTES ->
          ByteBuffer.allocate(8).put(row, (int) (slot >>> 32), Math.min(8, (int) slot)).getLong(0);
      case NESTED, WIDE_DECIMAL -> 0;
    };
  }
}
