package io.spillpack.spark.internal.shuffle;

import java.io.IOException;
import java.io.OutputStream;
import java.util.zip.Checksum;
import org.apache.spark.SparkEnv;
import org.apache.spark.serializer.SerializerManager;
import org.apache.spark.shuffle.ShuffleWriteMetricsReporter;
import org.apache.spark.shuffle.api.ShuffleMapOutputWriter;
import org.apache.spark.shuffle.checksum.ShuffleChecksumSupport;
import org.jspecify.annotations.Nullable;

/**
 * The output of one map task, wherever the application's {@code ShuffleDataIO} puts it. Each
 * partition is encrypted alone, and its checksum covers the bytes as they are stored.
 */
final class DataFile implements ShuffleChecksumSupport {
  private final SerializerManager serializers = SparkEnv.get().serializerManager();
  private final ShuffleMapOutputWriter output;
  private final ShuffleWriteMetricsReporter metrics;
  private final @Nullable Checksum checksum;
  private final long[] checksums;
  private long bytes;
  private long nanos;

  DataFile(ShuffleMapOutputWriter output, int partitions, ShuffleWriteMetricsReporter metrics) {
    Checksum[] oneIfWanted = createPartitionChecksums(1, SparkEnv.get().conf());
    this.output = output;
    this.metrics = metrics;
    this.checksum = oneIfWanted.length == 0 ? null : oneIfWanted[0];
    this.checksums = new long[checksum == null ? 0 : partitions];
  }

  /** Returns the sink of the next partition, which must be closed before the one after. */
  OutputStream open(int partition) throws IOException {
    OutputStream stored = output.getPartitionWriter(partition).openStream();
    return serializers.wrapForEncryption(new StoredPartition(partition, stored));
  }

  /** Leaves the next partition empty. */
  void skip(int partition) throws IOException {
    output.getPartitionWriter(partition);
    endChecksum(partition);
  }

  /** Returns the partitions' lengths, which are those of an earlier attempt if that one won. */
  long[] commit() throws IOException {
    long start = System.nanoTime();
    long[] lengths = output.commitAllPartitions(checksums).getPartitionLengths();
    metrics.incWriteTime(nanos + System.nanoTime() - start);
    if (bytes > 0) {
      metrics.incBytesWritten(bytes);
    }
    return lengths;
  }

  private void endChecksum(int partition) {
    if (checksum != null) {
      checksums[partition] = checksum.getValue();
      checksum.reset();
    }
  }

  private final class StoredPartition extends OutputStream {
    private final int partition;
    private final OutputStream sink;
    private boolean closed;

    StoredPartition(int partition, OutputStream sink) {
      this.partition = partition;
      this.sink = sink;
    }

    @Override
    public void write(int value) throws IOException {
      write(new byte[] {(byte) value});
    }

    @Override
    public void write(byte[] source, int offset, int length) throws IOException {
      long start = System.nanoTime();
      sink.write(source, offset, length);
      nanos += System.nanoTime() - start;
      bytes += length;
      if (checksum != null) {
        checksum.update(source, offset, length);
      }
    }

    @Override
    public void close() throws IOException {
      if (!closed) {
        closed = true;
        endChecksum(partition);
        sink.close();
      }
    }
  }
}
