package io.spillpack.benchmarks;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** Where an engine puts rows, which decides their headers and how long a codec's streams are. */
enum Placement {
  SPARK_SHUFFLE,
  SPARK_SPILL,
  FLINK_SHUFFLE;

  /** Flink compresses each buffer alone, under any codec. */
  private static final int FLINK_BUFFER = 32 * 1024;

  String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** Returns the streams that hold the same rows as those of a Spark shuffle. */
  List<byte[]> of(List<byte[]> shuffle) {
    List<byte[]> streams = new ArrayList<>();
    for (byte[] stream : shuffle) {
      byte[] records = reframe(ByteBuffer.wrap(stream));
      int longest = this == FLINK_SHUFFLE ? FLINK_BUFFER : records.length;
      for (int from = 0; from < records.length; from += longest) {
        streams.add(Arrays.copyOfRange(records, from, Math.min(records.length, from + longest)));
      }
    }
    return streams;
  }

  private byte[] reframe(ByteBuffer shuffle) {
    ByteArrayOutputStream records = new ByteArrayOutputStream();
    while (shuffle.hasRemaining()) {
      byte[] row = new byte[shuffle.getInt()];
      shuffle.get(row);
      records.writeBytes(headerOf(row).array());
      records.writeBytes(row);
    }
    return records.toByteArray();
  }

  private ByteBuffer headerOf(byte[] row) {
    return switch (this) {
      case SPARK_SHUFFLE -> ByteBuffer.allocate(4).putInt(row.length);
      case SPARK_SPILL -> {
        long sortPrefix = Long.reverseBytes(ByteBuffer.wrap(row).getLong(Long.BYTES));
        yield ByteBuffer.allocate(12).putInt(row.length).putLong(sortPrefix);
      }
      case FLINK_SHUFFLE ->
          ByteBuffer.allocate(9).putInt(row.length + 5).put((byte) 1).putInt(row.length);
    };
  }
}
