package io.spillpack.flink;

import static java.util.stream.Collectors.toSet;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.flink.configuration.NettyShuffleEnvironmentOptions.CompressionCodec;
import org.apache.flink.runtime.io.compression.BlockCompressor;
import org.apache.flink.runtime.io.compression.BlockDecompressor;
import org.apache.flink.runtime.io.disk.iomanager.IOManager;
import org.apache.flink.runtime.io.network.api.writer.ResultPartitionWriter;
import org.apache.flink.runtime.io.network.buffer.BufferCompressor;
import org.apache.flink.runtime.io.network.buffer.BufferDecompressor;
import org.apache.flink.runtime.io.network.partition.ResultPartition;
import org.apache.flink.runtime.io.network.partition.ResultSubpartitionView;
import org.apache.flink.runtime.io.network.partition.consumer.InputChannel;
import org.apache.flink.runtime.io.network.partition.consumer.LocalInputChannel;
import org.apache.flink.runtime.io.network.partition.consumer.SingleInputGate;
import org.apache.flink.runtime.io.network.partition.hybrid.tiered.file.PartitionFileReader;
import org.apache.flink.runtime.io.network.partition.hybrid.tiered.shuffle.TieredResultPartition;
import org.apache.flink.runtime.io.network.partition.hybrid.tiered.storage.TieredStorageProducerClient;
import org.apache.flink.runtime.io.network.partition.hybrid.tiered.tier.disk.DiskIOScheduler;
import org.apache.flink.runtime.io.network.partition.hybrid.tiered.tier.disk.DiskTierProducerAgent;
import org.apache.flink.runtime.io.network.partition.hybrid.tiered.tier.memory.MemoryTierProducerAgent;
import org.apache.flink.runtime.io.network.partition.hybrid.tiered.tier.remote.RemoteTierProducerAgent;
import org.apache.flink.runtime.jobgraph.JobType;
import org.apache.flink.runtime.shuffle.ShuffleEnvironment;
import org.apache.flink.runtime.taskmanager.Task;
import org.apache.flink.runtime.util.EnvironmentInformation;
import org.jspecify.annotations.Nullable;

/** All of the plugin's access to Flink's private fields. An instance exists only if all is well. */
final class FlinkInternals {
  private final Field jobType = field(Task.class, "jobType", JobType.class);
  private final Field ioManager = field(Task.class, "ioManager", IOManager.class);
  private final Field partitionWriters =
      field(Task.class, "partitionWriters", ResultPartitionWriter[].class);

  private final Field partitionCompressor = compressorField(ResultPartition.class);
  private final Field tierClient =
      field(
          TieredResultPartition.class,
          "tieredStorageProducerClient",
          TieredStorageProducerClient.class);
  private final Field tiers =
      field(TieredStorageProducerClient.class, "tierProducerAgents", List.class);
  private final List<Field> tierCompressors =
      List.of(
          compressorField(MemoryTierProducerAgent.class),
          compressorField(DiskTierProducerAgent.class),
          compressorField(RemoteTierProducerAgent.class));
  private final Field diskScheduler =
      field(DiskTierProducerAgent.class, "diskIOScheduler", DiskIOScheduler.class);
  private final Field fileReader =
      field(DiskIOScheduler.class, "partitionFileReader", PartitionFileReader.class);
  private final Field blockCompressor =
      field(BufferCompressor.class, "blockCompressor", BlockCompressor.class);

  private final Field gateDecompressor =
      field(SingleInputGate.class, "bufferDecompressor", BufferDecompressor.class);
  private final Field blockDecompressor =
      field(BufferDecompressor.class, "blockDecompressor", BlockDecompressor.class);
  private final Field channelFailure = field(InputChannel.class, "cause", AtomicReference.class);
  private final Field localView =
      field(LocalInputChannel.class, "subpartitionView", ResultSubpartitionView.class);

  private FlinkInternals() {}

  /**
   * Finds every field, and tries a write to a final one.
   *
   * @throws IllegalStateException if this Flink or this JVM does not allow the hook
   */
  static FlinkInternals check() {
    try {
      FlinkInternals internals = new FlinkInternals();
      requireOverridden(IOManager.class, SpillIOManager.class);
      requireOverridden(ShuffleEnvironment.class, HookedShuffleEnvironment.class);
      requireOverridden(PartitionFileReader.class, CutFileReporter.class);
      internals.replace(new BufferCompressor(1, CompressionCodec.LZ4), stock -> stock);
      return internals;
    } catch (LinkageError missing) {
      throw unsupported(missing.toString());
    }
  }

  static IllegalStateException unsupported(String reason) {
    return new IllegalStateException(
        "Spillpack cannot hook into Flink "
            + EnvironmentInformation.getVersion()
            + ": "
            + reason
            + ". It supports Flink 1.20 and 2.0 to 2.3. Install a release of Spillpack for this"
            + " Flink, or remove shuffle-service-factory.class from the configuration.");
  }

  boolean isStreaming(Task task) {
    return require(jobType, task) == JobType.STREAMING;
  }

  void replaceIoManager(Task task, UnaryOperator<IOManager> replacement) {
    set(ioManager, task, replacement.apply((IOManager) require(ioManager, task)));
  }

  /** Returns the task's own array, not a copy. */
  ResultPartitionWriter[] partitions(Task task) {
    return (ResultPartitionWriter[]) require(partitionWriters, task);
  }

  /** Returns a partition's compressors: none if Flink does not compress it. */
  List<BufferCompressor> compressors(ResultPartition partition) {
    List<BufferCompressor> compressors = new ArrayList<>();
    addNew(compressors, get(partitionCompressor, partition));
    // In Flink 1.20 each tier of the hybrid shuffle has its own; later ones share the partition's.
    for (Object tier : tiersOf(partition)) {
      for (Field field : tierCompressors) {
        if (field.getDeclaringClass().isInstance(tier)) {
          addNew(compressors, get(field, tier));
        }
      }
    }
    return compressors;
  }

  /** Replaces the reader of a hybrid partition's file. Other partitions have none. */
  void replaceFileReader(
      ResultPartition partition, UnaryOperator<PartitionFileReader> replacement) {
    for (Object tier : tiersOf(partition)) {
      if (tier instanceof DiskTierProducerAgent) {
        Object scheduler = require(diskScheduler, tier);
        PartitionFileReader stock = (PartitionFileReader) require(fileReader, scheduler);
        set(fileReader, scheduler, replacement.apply(stock));
      }
    }
  }

  void replace(BufferCompressor holder, UnaryOperator<BlockCompressor> replacement) {
    BlockCompressor stock = (BlockCompressor) require(blockCompressor, holder);
    set(blockCompressor, holder, replacement.apply(stock));
  }

  /** Returns a gate's decompressor, or null if Flink does not compress what the gate reads. */
  @Nullable BufferDecompressor decompressor(SingleInputGate gate) {
    return (BufferDecompressor) get(gateDecompressor, gate);
  }

  ShuffleDecompressor replace(BufferDecompressor holder, ShuffleDecompressor.Factory replacement) {
    ShuffleDecompressor ours =
        replacement.over((BlockDecompressor) require(blockDecompressor, holder));
    set(blockDecompressor, holder, ours);
    return ours;
  }

  /** Returns why the producer's side could not serve a channel, if it could not. */
  @Nullable Throwable failure(InputChannel channel) {
    Object view = channel instanceof LocalInputChannel ? get(localView, channel) : null;
    return view != null
        ? ((ResultSubpartitionView) view).getFailureCause()
        : (Throwable) ((AtomicReference<?>) require(channelFailure, channel)).get();
  }

  private List<?> tiersOf(ResultPartition partition) {
    return partition instanceof TieredResultPartition
        ? (List<?>) require(tiers, require(tierClient, partition))
        : List.of();
  }

  private static void addNew(List<BufferCompressor> compressors, @Nullable Object compressor) {
    if (compressor instanceof BufferCompressor && !compressors.contains(compressor)) {
      compressors.add((BufferCompressor) compressor);
    }
  }

  private static Field compressorField(Class<?> owner) {
    return field(owner, "bufferCompressor", BufferCompressor.class);
  }

  static Field field(Class<?> owner, String name, Class<?> type) {
    for (Field field : owner.getDeclaredFields()) {
      if (field.getName().equals(name) && field.getType() == type) {
        field.setAccessible(true);
        return field;
      }
    }
    throw unsupported(owner.getName() + " has no field " + type.getSimpleName() + " " + name);
  }

  /** A method that a later Flink adds would bypass the object that {@code ours} stands for. */
  static void requireOverridden(Class<?> flinks, Class<?> ours) {
    Set<String> overridden =
        Stream.of(ours.getDeclaredMethods()).map(FlinkInternals::signature).collect(toSet());
    for (Method method : flinks.getDeclaredMethods()) {
      if (Modifier.isPublic(method.getModifiers())
          && !Modifier.isStatic(method.getModifiers())
          && !overridden.contains(signature(method))) {
        throw unsupported(flinks.getName() + " has an unknown method " + method.getName());
      }
    }
  }

  private static String signature(Method method) {
    return method.getName() + Arrays.toString(method.getParameterTypes());
  }

  private static Object require(Field field, Object owner) {
    return Objects.requireNonNull(get(field, owner), field.getName());
  }

  private static @Nullable Object get(Field field, Object owner) {
    try {
      return field.get(owner);
    } catch (IllegalAccessException refused) {
      throw unsupported(refused.toString());
    }
  }

  private static void set(Field field, Object owner, Object value) {
    try {
      field.set(owner, value);
    } catch (IllegalAccessException refused) {
      throw new IllegalStateException(
          "Spillpack must write to final fields of Flink, and this JVM refuses. Add"
              + " --enable-final-field-mutation=ALL-UNNAMED to env.java.opts.taskmanager.",
          refused);
    }
  }
}
