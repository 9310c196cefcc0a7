package io.spillpack.spark.internal.shuffle;

import io.spillpack.frame.Compression;
import io.spillpack.internal.Cleanup;
import io.spillpack.spark.internal.ShuffleInternals;
import io.spillpack.spark.internal.task.Account;
import io.spillpack.spark.internal.task.TaskScope;
import io.spillpack.stream.internal.SizeEstimator;
import java.io.IOException;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.spark.Partitioner;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.scheduler.MapStatus;
import org.apache.spark.shuffle.ShuffleWriteMetricsReporter;
import org.apache.spark.shuffle.ShuffleWriter;
import org.apache.spark.shuffle.api.ShuffleExecutorComponents;
import org.apache.spark.shuffle.api.ShuffleMapOutputWriter;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.storage.BlockManagerId;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.Product2;
import scala.collection.Iterator;

/**
 * Writes the map output of a {@link RowExchange}, and reports it as Spark's writers would. However
 * {@link #write} ends, it leaves no memory taken and no temporary file.
 */
public final class RowShuffleWriter<K, V> extends ShuffleWriter<K, V> {
  private final RowExchange exchange;
  private final long mapId;
  private final TaskContext task;
  private final ShuffleWriteMetricsReporter metrics;
  private final ShuffleExecutorComponents storage;
  private final Compression compression;
  private final Account account;
  private final SizeEstimator estimator;
  private final boolean reportsStoredSizes;
  private final RowChecksums checksums;

  private long rows;
  private long rowBytes;
  private long @Nullable [] lengths;
  private @Nullable MapStatus status;

  /**
   * Makes the writer of one task attempt.
   *
   * @param stockEstimator makes an estimator of the user's own codec
   * @param reportsStoredSizes whether the planner is to see the bytes on disk, and not those
   */
  public RowShuffleWriter(
      RowExchange exchange,
      long mapId,
      TaskContext task,
      ShuffleWriteMetricsReporter metrics,
      ShuffleExecutorComponents storage,
      Compression compression,
      Supplier<SizeEstimator> stockEstimator,
      boolean reportsStoredSizes) {
    this.exchange = exchange;
    this.mapId = mapId;
    this.task = task;
    this.metrics = metrics;
    this.storage = storage;
    this.compression = compression;
    this.account = TaskScope.of(task).shuffle();
    this.estimator = account.estimator(stockEstimator);
    this.reportsStoredSizes = reportsStoredSizes;
    this.checksums = RowChecksums.of(exchange.dependency());
  }

  @Override
  public void write(Iterator<Product2<K, V>> records) throws IOException {
    try (ShuffleBuffer buffer =
        new ShuffleBuffer(exchange, task, compression, account.statistics(), estimator, metrics)) {
      addAll(records, buffer);
      long[] stored = writeDataFile(buffer);
      long[] savings = IntStream.range(0, stored.length).mapToLong(buffer::saving).toArray();
      report(stored, savings);
    }
  }

  @Override
  public Option<MapStatus> stop(boolean success) {
    return Option.apply(success ? status : null);
  }

  /** Push-based shuffle takes its offsets from these, so they are the true ones. */
  @Override
  public long[] getPartitionLengths() {
    return Objects.requireNonNull(lengths, "nothing has been written");
  }

  private void addAll(Iterator<Product2<K, V>> records, ShuffleBuffer buffer) throws IOException {
    Partitioner partitioner = exchange.dependency().partitioner();
    while (records.hasNext()) {
      Product2<K, V> record = records.next();
      K key = record._1();
      UnsafeRow row = (UnsafeRow) record._2();
      int partition = partitioner.getPartition(key);
      checksums.add(partition, key, row);
      rows++;
      rowBytes += row.getSizeInBytes();
      buffer.add(partition, row);
    }
  }

  private long[] writeDataFile(ShuffleBuffer buffer) throws IOException {
    int partitions = exchange.partitions();
    ShuffleMapOutputWriter output =
        storage.createMapOutputWriter(exchange.dependency().shuffleId(), mapId, partitions);
    try {
      // Like Spark's writers, a task with no rows writes an index and nothing else.
      int written = rows == 0 ? 0 : partitions;
      DataFile file = new DataFile(output, written, metrics);
      for (int partition = 0; partition < written; partition++) {
        task.killTaskIfInterrupted();
        buffer.writePartition(partition, file);
      }
      return file.commit();
    } catch (Throwable failure) {
      Cleanup.after(failure, () -> output.abort(failure));
      throw failure;
    }
  }

  /** Adaptive execution drops a stage that wrote no records, and broadcasts by their size. */
  private void report(long[] stored, long[] savings) {
    if (rows > 0) {
      metrics.incRecordsWritten(rows);
      Object dataSize = ShuffleInternals.dataSizeOf(exchange.dependency().serializer());
      if (dataSize != null) {
        ((SQLMetric) dataSize).add(rowBytes);
      }
    }
    account.addSaving(LongStream.of(savings).sum());
    long[] sizes = reportsStoredSizes ? stored : PlannerSizes.of(stored, savings);
    BlockManagerId location = SparkEnv.get().blockManager().shuffleServerId();
    lengths = stored;
    status = ShuffleInternals.newStatus(location, sizes, mapId, checksums.aggregate());
  }
}
