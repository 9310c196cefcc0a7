package io.spillpack.spark.internal.hook;

import io.spillpack.spark.internal.ShuffleInternals;
import java.io.IOException;
import org.apache.spark.scheduler.MapStatus;
import org.apache.spark.shuffle.ShuffleWriter;
import org.apache.spark.shuffle.sort.UnsafeShuffleWriter;
import scala.Option;
import scala.Product2;
import scala.collection.Iterator;

/**
 * One of Spark's shuffle writers, whose streams the {@link RoutingCodec} may take over. Under any
 * other writer they stay in the user's codec, since a planner may read their sizes.
 */
final class CodecShuffleWriter<K, V> extends ShuffleWriter<K, V> {
  private static final ThreadLocal<Boolean> IS_WRITING = ThreadLocal.withInitial(() -> false);

  private final ShuffleWriter<K, V> writer;
  private final StockCodecs stock;

  CodecShuffleWriter(ShuffleWriter<K, V> writer, StockCodecs stock) {
    this.writer = writer;
    this.stock = stock;
  }

  static boolean isWritingOnThisThread() {
    return IS_WRITING.get();
  }

  @Override
  public void write(Iterator<Product2<K, V>> records) throws IOException {
    if (writer instanceof UnsafeShuffleWriter && stock.decodesSpillsToMerge()) {
      if (!findsOurCodecByName()) {
        writer.write(records);
        return;
      }
      ShuffleInternals.setMergeSettings(writer, stock.slowMergeWithOurs());
    }
    IS_WRITING.set(true);
    try {
      writer.write(records);
    } finally {
      IS_WRITING.remove();
    }
  }

  @Override
  public Option<MapStatus> stop(boolean success) {
    return writer.stop(success);
  }

  @Override
  public long[] getPartitionLengths() {
    return writer.getPartitionLengths();
  }

  /** The tasks of a Spark Connect session may not see the jars of {@code --jars}. */
  @SuppressWarnings("ReferenceEquality")
  private boolean findsOurCodecByName() {
    try {
      ClassLoader tasks = Thread.currentThread().getContextClassLoader();
      return Class.forName(StockCodecs.OUR_NAME, false, tasks).getClassLoader()
          == getClass().getClassLoader();
    } catch (ClassNotFoundException hidden) {
      return false;
    }
  }
}
