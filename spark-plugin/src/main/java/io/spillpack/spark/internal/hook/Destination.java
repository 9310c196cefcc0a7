package io.spillpack.spark.internal.hook;

import static java.util.Map.entry;

import io.spillpack.frame.Compression;
import io.spillpack.internal.settings.Settings;
import io.spillpack.spark.internal.SparkInternals;
import java.io.OutputStream;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.fs.FSDataOutputStream;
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
 * What a stream is for. Spark does not tell its codec, so this is learned from the sink, and where
 * that says nothing, from the caller. Finding the caller costs as much as compressing 4 KB, and no
 * shuffle or SQL spill needs it unless I/O encryption hides the sink.
 */
enum Destination {
  /** Bytes that end up in a shuffle file as they are, the serialized writer's spills included. */
  SHUFFLE,

  /** Bytes that only the task that wrote them reads back. */
  SPILL,

  /** Cached blocks, and whatever is written where Spark is not running. */
  CACHE,

  /**
   * Bytes that stay in the user's codec. Checkpoints and Avro schemas outlive the application, and
   * Spark guards the driver's memory by the compressed size of results and broadcasts.
   */
  STOCK,

  /** Bytes of a writer that is not Spark's own, such as a foreign shuffle manager. */
  UNKNOWN;

  /** The classes between a writer and the codec. */
  private static final Set<String> GO_BETWEENS =
      Set.of(
          Destination.class.getName(),
          RoutingCodec.class.getName(),
          StockCodecs.OUR_NAME,
          "org.apache.spark.serializer.SerializerManager",
          "org.apache.spark.storage.DiskBlockObjectWriter",
          "org.apache.spark.util.collection.WritablePartitionedIterator");

  private static final Map<String, Destination> WRITERS =
      Map.ofEntries(
          entry("org.apache.spark.shuffle.ShufflePartitionPairsWriter", SHUFFLE),
          entry("org.apache.spark.shuffle.sort.BypassMergeSortShuffleWriter", SHUFFLE),
          entry("org.apache.spark.shuffle.sort.ShuffleExternalSorter", SHUFFLE),
          entry("org.apache.spark.shuffle.sort.UnsafeShuffleWriter", SHUFFLE),
          entry("org.apache.spark.util.collection.ExternalAppendOnlyMap", SPILL),
          entry("org.apache.spark.util.collection.ExternalSorter", SPILL),
          entry("org.apache.spark.util.collection.unsafe.sort.UnsafeSorterSpillWriter", SPILL),
          entry("org.apache.spark.storage.BlockManager", CACHE),
          entry("org.apache.spark.storage.memory.SerializedValuesHolder", CACHE),
          entry("org.apache.spark.streaming.Checkpoint", STOCK),
          entry("org.apache.spark.serializer.GenericAvroSerializer", STOCK));

  /** Returns the destination of a stream that the calling thread is opening for an application. */
  static Destination of(OutputStream sink, @Nullable TaskContext task) {
    DiskBlockObjectWriter writer = SparkInternals.diskWriterBehind(sink);
    if (writer != null && writer.blockId() instanceof TempLocalBlockId) {
      return SPILL;
    }
    if (writer != null && task != null && writer.blockId() instanceof TempShuffleBlockId) {
      // ExternalSorter names its spills as shuffle blocks, though it decodes them again itself.
      return feedsShuffleFile(writer, task) ? SHUFFLE : ofCaller();
    }
    if (SparkInternals.withoutChecksum(sink) instanceof TimeTrackingOutputStream) {
      return SHUFFLE;
    }
    boolean isResultOrBroadcast = sink instanceof ChunkedByteBufferOutputStream;
    return isResultOrBroadcast || sink instanceof FSDataOutputStream ? STOCK : ofCaller();
  }

  /** Returns the destination of a stream where Spark is not running. */
  static Destination outsideApplication(OutputStream sink) {
    return sink instanceof FSDataOutputStream ? STOCK : CACHE;
  }

  /** Returns how to write our frames here, or nothing under the codec {@code stock}. */
  Optional<Compression> compression(Settings settings) {
    return this == SHUFFLE
        ? settings.shuffleCompression()
        : this == SPILL ? settings.spillCompression() : settings.compression();
  }

  /**
   * The bypass writer reports to the task's metrics, or to SQL's wrapper of them, and the
   * serialized writer has no serializer. A sorter's spill has a serializer, and metrics of its own.
   */
  @SuppressWarnings("ReferenceEquality")
  private static boolean feedsShuffleFile(DiskBlockObjectWriter writer, TaskContext task) {
    Object metrics = SparkInternals.metricsOf(writer);
    return !(metrics instanceof ShuffleWriteMetrics)
        || metrics == task.taskMetrics().shuffleWriteMetrics()
        || SparkInternals.serializerOf(writer) instanceof DummySerializerInstance;
  }

  private static Destination ofCaller() {
    return StackWalker.getInstance()
        .walk(
            frames ->
                frames
                    .map(frame -> topLevelName(frame.getClassName()))
                    .filter(name -> !GO_BETWEENS.contains(name))
                    .findFirst())
        .map(WRITERS::get)
        .orElse(UNKNOWN);
  }

  private static String topLevelName(String className) {
    int nested = className.indexOf('$');
    return nested < 0 ? className : className.substring(0, nested);
  }
}
