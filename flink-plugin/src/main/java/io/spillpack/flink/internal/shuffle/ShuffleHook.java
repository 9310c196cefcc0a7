package io.spillpack.flink.internal.shuffle;

import io.spillpack.Statistics;
import io.spillpack.flink.internal.Accumulators;
import io.spillpack.flink.internal.DryRun;
import io.spillpack.flink.internal.Figures;
import io.spillpack.flink.internal.JobWarnings;
import io.spillpack.flink.internal.Metrics;
import io.spillpack.flink.internal.SpillpackIsMissingOnThisTaskManager;
import io.spillpack.frame.Compression;
import io.spillpack.frame.internal.BlockEncoder;
import io.spillpack.internal.settings.Settings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.JobManagerOptions.HybridPartitionDataConsumeConstraint;
import org.apache.flink.runtime.io.network.api.writer.ResultPartitionWriter;
import org.apache.flink.runtime.io.network.buffer.BufferCompressor;
import org.apache.flink.runtime.io.network.buffer.BufferDecompressor;
import org.apache.flink.runtime.io.network.partition.ResultPartition;
import org.apache.flink.runtime.io.network.partition.SortMergeResultPartition;
import org.apache.flink.runtime.io.network.partition.consumer.IndexedInputGate;
import org.apache.flink.runtime.io.network.partition.consumer.SingleInputGate;
import org.apache.flink.runtime.io.network.partition.hybrid.tiered.shuffle.TieredResultPartition;
import org.apache.flink.runtime.shuffle.ShuffleEnvironmentContext;
import org.apache.flink.runtime.taskmanager.Task;
import org.apache.flink.runtime.util.ConfigurationParserUtils;

/** Puts Spillpack into the partitions and the gates of one TaskManager's tasks. */
public final class ShuffleHook {
  private static final String COMPRESSION_IS_OFF =
      "Flink's own shuffle compression is off, so Spillpack sees no shuffle data. Leave"
          + " taskmanager.network.compression.codec at LZ4 (and in Flink 1.20,"
          + " taskmanager.network.batch-shuffle.compression.enabled at true).";
  private static final String CODEC_FAILED =
      "A codec failed on a shuffle buffer, which goes out under zstd or uncompressed instead.";

  private final ShuffleInternals internals;
  private final JobWarnings warnings;
  private final Blame blame;
  private final boolean hasPeers;
  private final int networkBufferSize;

  /**
   * Flink then forgets to count a hybrid partition as unfinished when it runs the producer again,
   * and its consumers hang. Only the cluster's configuration counts, whatever a job sets.
   */
  private final boolean awaitsAllProducers;

  private final Figures totals = new Figures();

  public ShuffleHook(
      ShuffleInternals internals,
      ShuffleEnvironmentContext context,
      JobWarnings warnings,
      Blame blame) {
    this.internals = internals;
    this.warnings = warnings;
    this.blame = blame;
    this.hasPeers = !context.isLocalCommunicationOnly();
    this.networkBufferSize = ConfigurationParserUtils.getPageSize(context.getConfiguration());
    this.awaitsAllProducers =
        context.getConfiguration().get(JobManagerOptions.HYBRID_PARTITION_DATA_CONSUME_CONSTRAINT)
            == HybridPartitionDataConsumeConstraint.ALL_PRODUCERS_FINISHED;
    Metrics.registerShuffle(context.getParentMetricGroup(), totals);
    SpillpackIsMissingOnThisTaskManager.pluginStarted();
  }

  /**
   * Hooks a batch task that is still in its constructor, and returns the gates that it is to use.
   */
  public List<IndexedInputGate> install(
      Task task, Settings settings, List<IndexedInputGate> gates) {
    Figures figures = new Figures(totals);
    Metrics.registerShuffle(task.getMetricGroup(), figures);
    Optional<Compression> compression = settings.shuffleCompression();
    if (compression.isPresent()) {
      boolean dryRun = settings.isDryRun();
      new Accumulators(task, dryRun).registerShuffle(figures);
      hookPartitions(task, compression.get(), figures, dryRun);
    }
    // Also under the codec stock: a cached result, or another TaskManager, may have other settings.
    return hookGates(gates, figures.statistics);
  }

  /**
   * Hooks a task that writes no frames, but may read what another job cached. Its pipelined gates,
   * its partitions and its metrics stay as they are.
   */
  public List<IndexedInputGate> installForReading(List<IndexedInputGate> gates) {
    return hookGates(gates, totals.statistics);
  }

  private void hookPartitions(Task task, Compression compression, Figures figures, boolean dryRun) {
    for (ResultPartitionWriter writer : internals.partitions(task)) {
      ResultPartition partition = (ResultPartition) writer;
      BufferCompressor stock = internals.compressor.get(partition);
      if (stock == null) {
        if (partition.getPartitionType().supportCompression()) {
          warnings.warn(task, COMPRESSION_IS_OFF);
        }
      } else if (hasExternalTier(partition)) {
        warnings.warn(
            task, "The hybrid shuffle has an external tier, so Spillpack covers only spills.");
      } else if (dryRun) {
        BlockEncoder encoder = ShuffleCompressor.newEncoder(compression, Statistics.disabled());
        DryRun estimate = DryRun.ofShuffle(encoder, figures, warnings.ofDryRun(task));
        setCompressor(partition, new DryRunCompressor(stock, networkBufferSize, estimate));
      } else {
        FrameRoom room = new FrameRoom(networkBufferSize);
        setCompressor(
            partition,
            new ShuffleCompressor(
                stock, room, compression, figures, warnings.ofFailure(task, CODEC_FAILED)));
        internals.framing.prepare(partition, room, blame, () -> announce(task, partition));
      }
    }
  }

  private boolean hasExternalTier(ResultPartition partition) {
    return partition instanceof TieredResultPartition
        && !internals.tiers.areFlinksOwn(internals.tiers.clientOf(partition));
  }

  private void setCompressor(ResultPartition partition, BufferCompressor compressor) {
    if (partition instanceof TieredResultPartition) {
      internals.tiers.setCompressors(internals.tiers.clientOf(partition), compressor);
    } else {
      internals.compressor.set(partition, compressor);
    }
  }

  private void announce(Task task, ResultPartition partition) throws IOException {
    if (hasPeers && partition instanceof TieredResultPartition) {
      internals.announcer.announceInTiers(
          internals.tiers.accumulatorOf(internals.tiers.clientOf(partition)),
          task.getMetricGroup().getIOMetricGroup());
    } else if (hasPeers && partition instanceof SortMergeResultPartition) {
      internals.announcer.announceInFile((SortMergeResultPartition) partition);
    }
  }

  private List<IndexedInputGate> hookGates(List<IndexedInputGate> gates, Statistics statistics) {
    List<IndexedInputGate> hooked = new ArrayList<>();
    for (IndexedInputGate gate : gates) {
      BufferDecompressor holder = internals.decompressor.get(gate);
      if (holder == null) {
        hooked.add(gate);
      } else {
        ShuffleDecompressor decompressor =
            new ShuffleDecompressor(internals.blockDecompressor.require(holder), statistics);
        internals.blockDecompressor.set(holder, decompressor);
        SingleInputGate stock = (SingleInputGate) gate;
        internals.tiers.hookConsumer(stock, blame);
        boolean canProduceAgain =
            !awaitsAllProducers || !stock.getConsumedPartitionType().isHybridResultPartition();
        hooked.add(new CheckedInputGate(gate, decompressor, blame, canProduceAgain));
      }
    }
    return hooked;
  }
}
