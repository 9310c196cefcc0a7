package io.spillpack.spark.internal.hook;

import io.spillpack.spark.internal.SparkInternals;
import java.io.OutputStream;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.executor.ShuffleWriteMetrics;
import org.apache.spark.serializer.DummySerializerInstance;
import org.apache.spark.storage.DiskBlockObjectWriter;
import org.apache.spark.storage.TempLocalBlockId;
import org.apache.spark.storage.TempShuffleBlockId;
import org.apache.spark.storage.TimeTrackingOutputStream;
import org.apache.spark.util.io.ChunkedByteBufferOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * Finds out what a stream is for. Spark hands its codec a sink and says no more, so there are two
 * clues, which are tried in turn:
 *
 * <ol>
 *   <li>The sink. Its class, or the temporary file behind it, settles every shuffle and every spill
 *       of SQL, at no cost.
 *   <li>The caller, which is the nearest class on the stack that does more than pass the call on.
 *       Finding it costs as much as compressing 4 KB, too much for a shuffle's many short streams.
 * </ol>
 */
final class Destinations {
  private static final Set<String> GO_BETWEENS =
      Set.of(
          Destinations.class.getName(),
          RoutingCodec.class.getName(),
          StockCodecs.OUR_NAME,
          "org.apache.spark.serializer.SerializerManager",
          "org.apache.spark.storage.DiskBlockObjectWriter",
          "org.apache.spark.util.collection.WritablePartitionedIterator");

  private Destinations() {}

  /** Returns the destination of a stream that the calling thread is opening for an application. */
  static Destination of(OutputStream sink, @Nullable TaskContext task) {
    Optional<Destination> known = bySink(sink, task);
    return known.isPresent() ? known.get() : byCaller(caller());
  }

  /** Returns the destination of a stream where Spark is not running. */
  static Destination outsideApplication(OutputStream sink) {
    return isCheckpoint(sink) ? Destination.STOCK : Destination.CACHE;
  }

  private static Optional<Destination> bySink(OutputStream sink, @Nullable TaskContext task) {
    if (isCheckpoint(sink) || isResultOrBroadcast(sink)) {
      return Optional.of(Destination.STOCK);
    }
    DiskBlockObjectWriter file = SparkInternals.diskWriterBehind(sink);
    if (file != null && file.blockId() instanceof TempLocalBlockId) {
      return Optional.of(Destination.SPILL);
    }
    if (isShuffleFile(sink) || (file != null && task != null && feedsShuffleFile(file, task))) {
      return Optional.of(Destination.SHUFFLE);
    }
    return Optional.empty();
  }

  private static boolean isCheckpoint(OutputStream sink) {
    return sink instanceof FSDataOutputStream;
  }

  private static boolean isResultOrBroadcast(OutputStream sink) {
    return sink instanceof ChunkedByteBufferOutputStream;
  }

  /** The sort writer and the slow merge write straight into the map output, and time that. */
  private static boolean isShuffleFile(OutputStream sink) {
    return SparkInternals.innermost(sink) instanceof TimeTrackingOutputStream;
  }

  /**
   * Three kinds of file are named as shuffle blocks. The bypass writer's and the serialized
   * writer's are copied into the map output. ExternalSorter's are spills that it decodes again.
   */
  @SuppressWarnings("ReferenceEquality")
  private static boolean feedsShuffleFile(DiskBlockObjectWriter file, TaskContext task) {
    if (!(file.blockId() instanceof TempShuffleBlockId)) {
      return false;
    }
    // A sorter counts its spills in metrics of its own, not in the task's or SQL's wrapper of them.
    Object metrics = SparkInternals.metricsOf(file);
    boolean isOfBypassWriter =
        metrics == task.taskMetrics().shuffleWriteMetrics()
            || !(metrics instanceof ShuffleWriteMetrics);
    boolean isOfSerializedWriter =
        SparkInternals.serializerOf(file) instanceof DummySerializerInstance;
    return isOfBypassWriter || isOfSerializedWriter;
  }

  /** Also lists those that the sink gives away, for a Spark that hides what is behind a sink. */
  private static Destination byCaller(String className) {
    switch (className) {
      case "org.apache.spark.shuffle.ShufflePartitionPairsWriter":
      case "org.apache.spark.shuffle.sort.BypassMergeSortShuffleWriter":
      case "org.apache.spark.shuffle.sort.ShuffleExternalSorter":
      case "org.apache.spark.shuffle.sort.UnsafeShuffleWriter":
        return Destination.SHUFFLE;
      case "org.apache.spark.util.collection.ExternalAppendOnlyMap":
      case "org.apache.spark.util.collection.ExternalSorter":
      case "org.apache.spark.util.collection.unsafe.sort.UnsafeSorterSpillWriter":
        return Destination.SPILL;
      case "org.apache.spark.storage.memory.SerializedValuesHolder":
      case "org.apache.spark.storage.BlockManager":
        // Broadcasts, such as each stage's code, come this way too when memory is short.
        SparkEnv spark = SparkEnv.get();
        return spark != null && SparkInternals.compressesACache(spark)
            ? Destination.CACHE
            : Destination.STOCK;
      case "org.apache.spark.serializer.GenericAvroSerializer":
      case "org.apache.spark.streaming.Checkpoint":
        return Destination.STOCK;
      default:
        return Destination.UNKNOWN;
    }
  }

  private static String caller() {
    return StackWalker.getInstance()
        .walk(
            frames ->
                frames
                    .map(frame -> topLevelName(frame.getClassName()))
                    .filter(name -> !GO_BETWEENS.contains(name))
                    .findFirst())
        .orElse("");
  }

  private static String topLevelName(String className) {
    int nested = className.indexOf('$');
    return nested < 0 ? className : className.substring(0, nested);
  }
}
