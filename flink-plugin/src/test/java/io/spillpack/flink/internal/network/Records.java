package io.spillpack.flink.internal.network;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Random;
import java.util.function.Consumer;
import org.apache.flink.shaded.netty4.io.netty.buffer.ByteBuf;
import org.apache.flink.shaded.netty4.io.netty.buffer.Unpooled;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.writer.BinaryRowWriter;

/** The bytes of one channel, cut into buffers of any length, as Flink cuts them. */
final class Records {
  private final ByteBuf pending = Unpooled.buffer();
  private final Random random = new Random(7);
  private final Consumer<Records> appendRecord;
  private long count;

  private Records(Consumer<Records> appendRecord) {
    this.appendRecord = appendRecord;
  }

  /** Rows of SQL, which gain from columns. */
  static Records rows() {
    return new Records(Records::appendRow);
  }

  /** Lines that repeat those of earlier buffers, and so gain from a stream. */
  static Records text() {
    return new Records(Records::appendLine);
  }

  static Records noise() {
    return new Records(records -> records.pending.writeLong(records.random.nextLong()));
  }

  byte[] next(int length) {
    while (pending.readableBytes() < length) {
      count++;
      appendRecord.accept(this);
    }
    byte[] buffer = new byte[length];
    pending.readBytes(buffer).discardReadBytes();
    return buffer;
  }

  private void appendRow() {
    BinaryRowData row = new BinaryRowData(4);
    BinaryRowWriter writer = new BinaryRowWriter(row);
    writer.writeLong(0, count);
    writer.writeLong(1, 1_700_000_000_000L + count / 10);
    writer.writeLong(2, random.nextInt(100_000));
    writer.writeString(3, StringData.fromString("channel-" + random.nextInt(20)));
    writer.complete();
    int size = row.getSizeInBytes();
    // The record's length, the tag of a record with no timestamp, and the row's length.
    pending.writeInt(size + 5).writeByte(1).writeInt(size);
    pending.writeBytes(row.getSegments()[0].getArray(), 0, size);
  }

  private void appendLine() {
    Random page = new Random(random.nextInt(100));
    pending.writeCharSequence(
        "GET /pages/" + page.nextLong() + "/" + page.nextLong() + "/index.html\n", UTF_8);
  }
}
