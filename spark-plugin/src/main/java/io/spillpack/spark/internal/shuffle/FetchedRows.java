package io.spillpack.spark.internal.shuffle;

import static io.spillpack.spark.internal.Unchecked.asScalaThrows;

import io.spillpack.internal.Bytes;
import java.io.IOException;
import java.io.InputStream;
import java.util.NoSuchElementException;
import org.apache.spark.TaskContext;
import org.apache.spark.shuffle.ShuffleReadMetricsReporter;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.storage.BlockId;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;
import scala.collection.AbstractIterator;
import scala.collection.Iterator;

/**
 * The rows of fetched streams, each where it was decoded. One read of a stream of frames decodes
 * one block straight into our array. Any other stream is simply read, and its rows may then span
 * reads.
 *
 * <p>As under Spark's reader, a row lasts until the next call of {@link #next}. So {@link #hasNext}
 * reads into a second array, and the two take turns.
 */
final class FetchedRows extends AbstractIterator<Tuple2<Object, UnsafeRow>> {
  private static final byte[] NONE = new byte[0];

  private final Iterator<Tuple2<BlockId, InputStream>> streams;
  private final int blockSize;
  private final TaskContext task;
  private final ShuffleReadMetricsReporter metrics;
  private final UnsafeRow row;

  /** Spark's serializer does not store the key either. */
  private final Tuple2<Object, UnsafeRow> record;

  private @Nullable InputStream stream;
  private boolean ended;
  private byte[] block = NONE;
  private byte[] earlierBlock = NONE;
  private int position;
  private int limit;

  /** Holds a row that no one block does. */
  private byte[] joined = new byte[Integer.BYTES];

  FetchedRows(
      Iterator<Tuple2<BlockId, InputStream>> streams,
      int fields,
      int blockSize,
      TaskContext task,
      ShuffleReadMetricsReporter metrics) {
    this.streams = streams;
    this.blockSize = blockSize;
    this.task = task;
    this.metrics = metrics;
    this.row = new UnsafeRow(fields);
    this.record = new Tuple2<>(0, row);
  }

  @Override
  public boolean hasNext() {
    task.killTaskIfInterrupted();
    return position < limit || findBlock();
  }

  @Override
  public Tuple2<Object, UnsafeRow> next() {
    if (position == limit && !findBlock()) {
      throw new NoSuchElementException();
    }
    int start = position + Integer.BYTES;
    int size = start <= limit ? Bytes.getBigEndianInt(block, position) : -1;
    if (size >= 0 && size <= limit - start) {
      row.pointTo(block, Platform.BYTE_ARRAY_OFFSET + (long) start, size);
      position = start + size;
    } else {
      joinRow();
    }
    metrics.incRecordsRead(1);
    return record;
  }

  private boolean findBlock() {
    while (!ended && !readBlock()) {
      if (streams.hasNext()) {
        stream = streams.next()._2();
      } else {
        end();
      }
    }
    return !ended;
  }

  /**
   * Some of Spark's operators keep their input and its last row until the task ends. So that row
   * moves to an array of its own, and the blocks go.
   */
  private void end() {
    ended = true;
    block = NONE;
    earlierBlock = NONE;
    joined = NONE;
    row.pointTo(row.getBytes(), row.getSizeInBytes());
    task.taskMetrics().mergeShuffleReadMetrics();
  }

  /** Reads on in the current stream, or closes it and returns false. */
  private boolean readBlock() {
    if (stream == null) {
      return false;
    }
    if (earlierBlock.length == 0) {
      earlierBlock = new byte[blockSize];
    }
    try {
      int length = stream.read(earlierBlock, 0, earlierBlock.length);
      if (length < 0) {
        stream.close();
        stream = null;
        return false;
      }
      byte[] filled = earlierBlock;
      earlierBlock = block;
      block = filled;
      position = 0;
      limit = length;
      return true;
    } catch (IOException failure) {
      throw asScalaThrows(failure);
    }
  }

  private void joinRow() {
    join(Integer.BYTES);
    int size = Bytes.getBigEndianInt(joined, 0);
    if (size < 0) {
      throw asScalaThrows(new IOException("a shuffled row claims to have " + size + " bytes"));
    }
    if (joined.length < size) {
      joined = new byte[size];
    }
    join(size);
    row.pointTo(joined, size);
  }

  private void join(int length) {
    for (int done = 0, count; done < length; done += count) {
      if (position == limit && !readBlock()) {
        throw asScalaThrows(new IOException("a shuffle block ends within a row"));
      }
      count = Math.min(length - done, limit - position);
      System.arraycopy(block, position, joined, done, count);
      position += count;
    }
  }
}
