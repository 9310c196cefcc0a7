package io.spillpack.flink.internal.shuffle;

import io.spillpack.flink.internal.Compatibility;
import io.spillpack.flink.internal.PrivateField;
import java.lang.reflect.Array;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.runtime.io.network.api.writer.ResultPartitionWriter;
import org.apache.flink.runtime.io.network.buffer.BufferCompressor;
import org.apache.flink.runtime.io.network.partition.consumer.SingleInputGate;
import org.apache.flink.runtime.io.network.partition.hybrid.tiered.file.PartitionFileReader;
import org.apache.flink.runtime.io.network.partition.hybrid.tiered.file.PartitionFileWriter;
import org.apache.flink.runtime.io.network.partition.hybrid.tiered.file.ProducerMergedPartitionFileReader;
import org.apache.flink.runtime.io.network.partition.hybrid.tiered.file.SegmentPartitionFileReader;
import org.apache.flink.runtime.io.network.partition.hybrid.tiered.shuffle.TieredResultPartition;
import org.apache.flink.runtime.io.network.partition.hybrid.tiered.storage.BufferAccumulator;
import org.apache.flink.runtime.io.network.partition.hybrid.tiered.storage.HashBufferAccumulator;
import org.apache.flink.runtime.io.network.partition.hybrid.tiered.storage.HashSubpartitionBufferAccumulator;
import org.apache.flink.runtime.io.network.partition.hybrid.tiered.storage.SortBufferAccumulator;
import org.apache.flink.runtime.io.network.partition.hybrid.tiered.storage.TieredStorageConsumerClient;
import org.apache.flink.runtime.io.network.partition.hybrid.tiered.storage.TieredStorageProducerClient;
import org.apache.flink.runtime.io.network.partition.hybrid.tiered.tier.disk.DiskIOScheduler;
import org.apache.flink.runtime.io.network.partition.hybrid.tiered.tier.disk.DiskTierProducerAgent;
import org.apache.flink.runtime.io.network.partition.hybrid.tiered.tier.memory.MemoryTierProducerAgent;
import org.apache.flink.runtime.io.network.partition.hybrid.tiered.tier.remote.RemoteTierConsumerAgent;
import org.apache.flink.runtime.io.network.partition.hybrid.tiered.tier.remote.RemoteTierProducerAgent;

/** The private fields of the hybrid shuffle, which keeps data in memory, on disk or remotely. */
final class HybridTiers {
  private static final String REMOTE_TIER = RemoteTierProducerAgent.class.getPackageName();

  private final PrivateField<TieredStorageProducerClient> producerClient =
      PrivateField.of(
          TieredResultPartition.class,
          "tieredStorageProducerClient",
          TieredStorageProducerClient.class);
  private final PrivateField<?> producers =
      PrivateField.of(TieredStorageProducerClient.class, "tierProducerAgents", List.class);
  private final List<PrivateField<BufferCompressor>> compressors = new ArrayList<>();

  private final PrivateField<BufferAccumulator> accumulator =
      PrivateField.of(
          TieredStorageProducerClient.class, "bufferAccumulator", BufferAccumulator.class);
  private final PrivateField<Integer> sortBufferSize =
      PrivateField.of(SortBufferAccumulator.class, "bufferSizeBytes", int.class);
  private final PrivateField<HashSubpartitionBufferAccumulator[]> hashAccumulators =
      PrivateField.of(
          HashBufferAccumulator.class,
          "hashSubpartitionBufferAccumulators",
          HashSubpartitionBufferAccumulator[].class);
  private final PrivateField<Integer> hashBufferSize =
      PrivateField.of(HashSubpartitionBufferAccumulator.class, "bufferSize", int.class);

  private final PrivateField<DiskIOScheduler> diskScheduler =
      PrivateField.of(DiskTierProducerAgent.class, "diskIOScheduler", DiskIOScheduler.class);
  private final PrivateField<PartitionFileReader> diskReader =
      PrivateField.of(DiskIOScheduler.class, "partitionFileReader", PartitionFileReader.class);
  private final PrivateField<FileChannel> diskChannel =
      PrivateField.of(ProducerMergedPartitionFileReader.class, "fileChannel", FileChannel.class);

  private final PrivateField<?> remoteCache;
  private final PrivateField<?> remoteSubpartitions;
  private final PrivateField<PartitionFileWriter> remoteWriter;

  private final PrivateField<TieredStorageConsumerClient> consumerClient =
      PrivateField.of(
          SingleInputGate.class, "tieredStorageConsumerClient", TieredStorageConsumerClient.class);
  private final PrivateField<?> consumers =
      PrivateField.of(TieredStorageConsumerClient.class, "tierConsumerAgents", List.class);
  private final PrivateField<PartitionFileReader> remoteReader =
      PrivateField.of(
          RemoteTierConsumerAgent.class, "partitionFileReader", PartitionFileReader.class);
  private final PrivateField<String> remoteDirectory =
      PrivateField.of(SegmentPartitionFileReader.class, "dataFilePath", String.class);

  HybridTiers() {
    Compatibility.requireOverridden(PartitionFileReader.class, DiskTierReader.class);
    Compatibility.requireOverridden(PartitionFileReader.class, RemoteSegmentReader.class);
    Compatibility.requireOverridden(PartitionFileWriter.class, RemoteSegmentWriter.class);
    // In Flink 1.20.0 the client compresses for all its tiers. From 1.20.1 each tier does.
    boolean clientCompresses =
        Stream.of(TieredStorageProducerClient.class.getDeclaredMethods())
            .anyMatch(method -> method.getName().equals("compressBufferIfPossible"));
    List<Class<?>> holders =
        clientCompresses
            ? List.of(TieredStorageProducerClient.class)
            : List.of(
                MemoryTierProducerAgent.class,
                DiskTierProducerAgent.class,
                RemoteTierProducerAgent.class);
    for (Class<?> holder : holders) {
      compressors.add(PrivateField.of(holder, "bufferCompressor", BufferCompressor.class));
    }
    Class<?> cache = Compatibility.requireClass(REMOTE_TIER + ".RemoteCacheManager");
    Class<?> subpartition =
        Compatibility.requireClass(REMOTE_TIER + ".SubpartitionRemoteCacheManager");
    remoteCache = PrivateField.of(RemoteTierProducerAgent.class, "cacheDataManager", cache);
    remoteSubpartitions =
        PrivateField.of(
            cache, "subpartitionCacheDataManagers", Array.newInstance(subpartition, 0).getClass());
    remoteWriter = PrivateField.of(subpartition, "partitionFileWriter", PartitionFileWriter.class);
  }

  /** Takes a {@link TieredResultPartition}. */
  TieredStorageProducerClient clientOf(ResultPartitionWriter partition) {
    return producerClient.require(partition);
  }

  /** A tier from another project, such as Celeborn's, has readers that know nothing of frames. */
  boolean areFlinksOwn(TieredStorageProducerClient client) {
    return tiersOf(client).stream()
        .allMatch(
            tier ->
                tier instanceof MemoryTierProducerAgent
                    || tier instanceof DiskTierProducerAgent
                    || tier instanceof RemoteTierProducerAgent);
  }

  void setCompressors(TieredStorageProducerClient client, BufferCompressor compressor) {
    setCompressor(client, compressor);
    tiersOf(client).forEach(tier -> setCompressor(tier, compressor));
  }

  BufferAccumulator accumulatorOf(TieredStorageProducerClient client) {
    return accumulator.require(client);
  }

  /** Has the partition leave room for frames, and every tier keep files in which damage shows. */
  void prepare(TieredStorageProducerClient client, FrameRoom room, ServedPartition served) {
    BufferAccumulator buffers = accumulatorOf(client);
    if (sortBufferSize.isIn(buffers)) {
      sortBufferSize.set(buffers, room.usableSize);
    } else {
      for (HashSubpartitionBufferAccumulator subpartition : hashAccumulators.require(buffers)) {
        hashBufferSize.set(subpartition, room.usableSize);
      }
    }
    for (Object tier : tiersOf(client)) {
      if (diskScheduler.isIn(tier)) {
        diskReader.replace(
            diskScheduler.require(tier), stock -> new DiskTierReader(stock, diskChannel, served));
      } else if (remoteCache.isIn(tier)) {
        for (Object subpartition :
            (Object[]) remoteSubpartitions.require(remoteCache.require(tier))) {
          remoteWriter.replace(subpartition, RemoteSegmentWriter::new);
        }
      }
    }
  }

  /** Makes a gate check the remote tier's files, if it reads any. */
  void hookConsumer(SingleInputGate gate, Blame blame) {
    TieredStorageConsumerClient client = consumerClient.get(gate);
    if (client == null) {
      return;
    }
    for (Object tier : (List<?>) consumers.require(client)) {
      if (remoteReader.isIn(tier)) {
        remoteReader.replace(
            tier, stock -> new RemoteSegmentReader(remoteDirectory.require(stock), blame));
      }
    }
  }

  private List<?> tiersOf(TieredStorageProducerClient client) {
    return (List<?>) producers.require(client);
  }

  private void setCompressor(Object holder, BufferCompressor compressor) {
    for (PrivateField<BufferCompressor> field : compressors) {
      if (field.isIn(holder)) {
        field.set(holder, compressor);
      }
    }
  }
}
