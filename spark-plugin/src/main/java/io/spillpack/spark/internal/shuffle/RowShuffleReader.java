package io.spillpack.spark.internal.shuffle;

import io.spillpack.spark.internal.ShuffleInternals;
import java.io.BufferedInputStream;
import java.io.InputStream;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.internal.config.package$;
import org.apache.spark.shuffle.ShuffleReadMetricsReporter;
import org.apache.spark.shuffle.ShuffleReader;
import org.apache.spark.storage.BlockId;
import org.apache.spark.storage.ShuffleBlockFetcherIterator;
import org.apache.spark.util.SystemClock;
import scala.Product2;
import scala.Tuple2;
import scala.collection.Iterator;

/**
 * Reads a {@link RowExchange} through Spark's own fetcher. Which blocks to fetch, and whether in
 * batches, is left to the reader that Spark would have used.
 */
public final class RowShuffleReader<K, C> implements ShuffleReader<K, C> {
  private final RowExchange exchange;
  private final ShuffleReader<K, C> sparks;
  private final TaskContext task;
  private final ShuffleReadMetricsReporter metrics;
  private final int blockSize;

  /** Takes {@code blockSize} as a hint: longer blocks are read too, with one more copy. */
  public RowShuffleReader(
      RowExchange exchange,
      ShuffleReader<K, C> sparks,
      TaskContext task,
      ShuffleReadMetricsReporter metrics,
      int blockSize) {
    this.exchange = exchange;
    this.sparks = sparks;
    this.task = task;
    this.metrics = metrics;
    this.blockSize = blockSize;
  }

  @Override
  @SuppressWarnings("unchecked") // SQL's exchanges are of ints and rows.
  public Iterator<Product2<K, C>> read() {
    Iterator<?> rows = new FetchedRows(fetch(), exchange.fields(), blockSize, task, metrics);
    return (Iterator<Product2<K, C>>) rows;
  }

  /**
   * The decoder lies inside the fetcher's stream. Only there is damage a failed fetch, after which
   * Spark recomputes the map output.
   */
  private Iterator<Tuple2<BlockId, InputStream>> fetch() {
    SparkEnv spark = SparkEnv.get();
    SparkConf conf = spark.conf();
    package$ keys = package$.MODULE$;
    return new ShuffleBlockFetcherIterator(
            task,
            spark.blockManager().blockStoreClient(),
            spark.blockManager(),
            spark.mapOutputTracker(),
            ShuffleInternals.blocksOf(sparks),
            // A frame's header is read byte by byte, and a local file has no buffer of its own.
            (block, stored) ->
                spark.serializerManager().wrapStream(block, new BufferedInputStream(stored)),
            (Long) conf.get(keys.REDUCER_MAX_SIZE_IN_FLIGHT()) << 20,
            (Integer) conf.get(keys.REDUCER_MAX_REQS_IN_FLIGHT()),
            (Integer) conf.get(keys.REDUCER_MAX_BLOCKS_IN_FLIGHT_PER_ADDRESS()),
            (Long) conf.get(keys.MAX_REMOTE_BLOCK_SIZE_FETCH_TO_MEM()),
            (Integer) conf.get(keys.SHUFFLE_MAX_ATTEMPTS_ON_NETTY_OOM()),
            (Boolean) conf.get(keys.SHUFFLE_DETECT_CORRUPT()),
            (Boolean) conf.get(keys.SHUFFLE_DETECT_CORRUPT_MEMORY()),
            (Boolean) conf.get(keys.SHUFFLE_CHECKSUM_ENABLED()),
            conf.get(keys.SHUFFLE_CHECKSUM_ALGORITHM()),
            metrics,
            ShuffleInternals.fetchesInBatches(sparks),
            new SystemClock())
        .toCompletionIterator();
  }
}
