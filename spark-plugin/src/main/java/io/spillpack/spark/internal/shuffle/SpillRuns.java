package io.spillpack.spark.internal.shuffle;

import io.spillpack.internal.Bytes;
import io.spillpack.internal.Cleanup;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.SparkEnv;
import org.apache.spark.serializer.SerializerManager;
import org.apache.spark.shuffle.ShuffleWriteMetricsReporter;
import org.apache.spark.storage.TimeTrackingOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * The frames that have left memory, in one temporary file. Each spill adds a run: pieces of frames
 * in the order of their partitions, each after its partition and its length. A run is encrypted as
 * one stream if the application asks for that.
 */
final class SpillRuns implements Closeable {
  /** Fills a run. */
  interface Contents {
    void writeTo(Run run) throws IOException;
  }

  private static final int END = Integer.MAX_VALUE;
  private static final int LARGEST_BUFFER = 64 * 1024;
  private static final int SMALLEST_BUFFER = 1024;

  /** All runs are read at once, and share this much for their buffers. */
  private static final int READ_BUFFERS = 2 << 20;

  private final SerializerManager serializers = SparkEnv.get().serializerManager();
  private final ShuffleWriteMetricsReporter metrics;
  private final List<Cursor> runs = new ArrayList<>();
  private @Nullable File file;
  private @Nullable RandomAccessFile reading;

  SpillRuns(ShuffleWriteMetricsReporter metrics) {
    this.metrics = metrics;
  }

  /** Adds a run, and returns its bytes on disk. It may follow the copying of earlier partitions. */
  long add(Contents contents) throws IOException {
    if (file == null) {
      file = SparkEnv.get().blockManager().diskBlockManager().createTempShuffleBlock()._2();
    }
    long start = file.length();
    try (OutputStream disk = new FileOutputStream(file, /* append= */ true);
        OutputStream sink =
            new BufferedOutputStream(
                serializers.wrapForEncryption(new TimeTrackingOutputStream(metrics, disk)),
                LARGEST_BUFFER)) {
      Run run = new Run(sink);
      contents.writeTo(run);
      run.of(END).write(new byte[0]);
    }
    runs.add(new Cursor(file, start));
    return file.length() - start;
  }

  /** Copies a partition's frames, oldest first, and returns their bytes. Partitions must rise. */
  long copy(int partition, OutputStream sink, byte[] buffer) throws IOException {
    long copied = 0;
    for (Cursor run : runs) {
      copied += run.copy(partition, sink, buffer);
    }
    return copied;
  }

  /** Deletes the file. */
  @Override
  public void close() throws IOException {
    Cleanup.all(() -> Cleanup.forEach(runs, Cursor::close), this::closeFile, this::deleteFile);
  }

  private void closeFile() throws IOException {
    if (reading != null) {
      reading.close();
    }
  }

  private void deleteFile() throws IOException {
    if (file != null) {
      Files.deleteIfExists(file.toPath());
    }
  }

  /** Takes the frames of one partition after another. */
  static final class Run extends OutputStream {
    private final OutputStream sink;
    private final byte[] header = new byte[2 * Integer.BYTES];

    private Run(OutputStream sink) {
      this.sink = sink;
    }

    /** Gives the bytes that follow to a partition, which is not below the last. */
    Run of(int partition) {
      Bytes.putBigEndianInt(header, 0, partition);
      return this;
    }

    @Override
    public void write(int value) throws IOException {
      write(new byte[] {(byte) value});
    }

    @Override
    public void write(byte[] source, int offset, int length) throws IOException {
      Bytes.putBigEndianInt(header, Integer.BYTES, length);
      sink.write(header);
      sink.write(source, offset, length);
    }
  }

  /** Reads one run. Cursors share the open file, so a thousand runs need one descriptor. */
  private final class Cursor implements Closeable {
    private final File file;
    private final long start;
    private @Nullable DataInputStream pieces;
    private int nextPartition;

    Cursor(File file, long start) {
      this.file = file;
      this.start = start;
    }

    long copy(int partition, OutputStream sink, byte[] buffer) throws IOException {
      if (pieces == null) {
        if (reading == null) {
          reading = new RandomAccessFile(file, "r");
        }
        int size = Math.max(SMALLEST_BUFFER, Math.min(LARGEST_BUFFER, READ_BUFFERS / runs.size()));
        InputStream stored = new BufferedInputStream(new Tail(reading, start), size);
        pieces = new DataInputStream(serializers.wrapForEncryption(stored));
        nextPartition = pieces.readInt();
      }
      long copied = 0;
      while (nextPartition == partition) {
        for (int left = pieces.readInt(); left > 0; ) {
          int count = Math.min(left, buffer.length);
          pieces.readFully(buffer, 0, count);
          sink.write(buffer, 0, count);
          left -= count;
          copied += count;
        }
        nextPartition = pieces.readInt();
      }
      return copied;
    }

    @Override
    public void close() throws IOException {
      if (pieces != null) {
        pieces.close();
      }
    }
  }

  /** A file from some offset on, read without regard to where others have left it. */
  private static final class Tail extends InputStream {
    private final RandomAccessFile file;
    private long position;

    Tail(RandomAccessFile file, long position) {
      this.file = file;
      this.position = position;
    }

    @Override
    public int read() throws IOException {
      file.seek(position++);
      return file.read();
    }

    @Override
    public int read(byte[] target, int offset, int length) throws IOException {
      file.seek(position);
      int count = file.read(target, offset, length);
      position += Math.max(count, 0);
      return count;
    }
  }
}
