package io.spillpack.flink.internal.shuffle;

import io.spillpack.flink.internal.Compatibility;
import io.spillpack.flink.internal.PrivateField;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.configuration.NettyShuffleEnvironmentOptions.CompressionCodec;
import org.apache.flink.runtime.io.compression.BlockDecompressor;
import org.apache.flink.runtime.io.network.NettyShuffleEnvironment;
import org.apache.flink.runtime.io.network.api.writer.ResultPartitionWriter;
import org.apache.flink.runtime.io.network.buffer.BufferCompressor;
import org.apache.flink.runtime.io.network.buffer.BufferDecompressor;
import org.apache.flink.runtime.io.network.partition.ResultPartition;
import org.apache.flink.runtime.io.network.partition.consumer.IndexedInputGate;
import org.apache.flink.runtime.io.network.partition.consumer.InputGate;
import org.apache.flink.runtime.io.network.partition.consumer.SingleInputGate;
import org.apache.flink.runtime.taskmanager.Task;

/** The private fields of Flink's shuffle. An instance exists only if all of them are there. */
public final class ShuffleInternals {
  final HybridTiers tiers = new HybridTiers();
  final FramedPartitions framing = new FramedPartitions(tiers);
  final PartitionAnnouncer announcer = new PartitionAnnouncer();

  /** Null in a partition that Flink does not compress. */
  final PrivateField<BufferCompressor> compressor =
      PrivateField.of(ResultPartition.class, "bufferCompressor", BufferCompressor.class);

  /** Null in a gate whose partitions Flink does not compress. */
  final PrivateField<BufferDecompressor> decompressor =
      PrivateField.of(SingleInputGate.class, "bufferDecompressor", BufferDecompressor.class);

  final PrivateField<BlockDecompressor> blockDecompressor =
      PrivateField.of(BufferDecompressor.class, "blockDecompressor", BlockDecompressor.class);

  private final PrivateField<ResultPartitionWriter[]> partitionWriters =
      PrivateField.of(Task.class, "partitionWriters", ResultPartitionWriter[].class);

  /** Only Flink 1.20 has this method. */
  private final Optional<Method> legacyMetrics =
      Stream.of(NettyShuffleEnvironment.class.getMethods())
          .filter(method -> method.getName().equals("registerLegacyNetworkMetrics"))
          .findAny();

  /** Finds every field, and tries a write to a final one. */
  public ShuffleInternals() {
    Compatibility.requireOverridden(BufferCompressor.class, ShuffleCompressor.class);
    Compatibility.requireOverridden(BufferCompressor.class, DryRunCompressor.class);
    blockDecompressor.replace(new BufferDecompressor(1, CompressionCodec.LZ4), stock -> stock);
  }

  /**
   * Gives a task of Flink 1.20 its {@code buffers.*} and {@code Network.*} metrics. The task would
   * ask for them itself, but only of an environment of Netty's class. This must come before the
   * hook, since Flink casts the partitions and the gates to its own classes.
   */
  public void registerLegacyMetrics(
      NettyShuffleEnvironment netty, Task task, List<IndexedInputGate> gates) {
    if (legacyMetrics.isEmpty()) {
      return;
    }
    try {
      legacyMetrics
          .get()
          .invoke(
              netty,
              task.getMetricGroup().getIOMetricGroup(),
              partitions(task),
              gates.toArray(new InputGate[0]));
    } catch (ReflectiveOperationException failure) {
      throw new IllegalStateException("Cannot register Flink's network metrics", failure);
    }
  }

  ResultPartitionWriter[] partitions(Task task) {
    return partitionWriters.require(task);
  }
}
