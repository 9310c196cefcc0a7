package io.spillpack.flink.internal.shuffle;

import io.spillpack.flink.internal.Compatibility;
import io.spillpack.flink.internal.PrivateField;
import java.io.IOException;
import org.apache.flink.runtime.io.network.buffer.BufferPool;
import org.apache.flink.runtime.io.network.partition.ResultPartition;
import org.apache.flink.runtime.io.network.partition.ResultPartitionID;
import org.apache.flink.runtime.io.network.partition.ResultPartitionManager;
import org.apache.flink.runtime.io.network.partition.ResultSubpartitionView;
import org.apache.flink.runtime.io.network.partition.SortMergeResultPartition;
import org.apache.flink.runtime.io.network.partition.hybrid.tiered.shuffle.TieredResultPartition;
import org.apache.flink.util.function.SupplierWithException;
import org.apache.flink.util.function.ThrowingRunnable;
import org.jspecify.annotations.Nullable;

/**
 * Changes a partition that is to hold frames: it leaves {@link FrameRoom room} for them, its files
 * are {@link StoredBuffers checked} as they are read, and it is {@link ServedPartition served} in a
 * way that can report damage.
 *
 * <p>The partition is changed in place, because Flink routes watermarks by its class.
 */
final class FramedPartitions {
  @SuppressWarnings("rawtypes") // A field's class has no type arguments.
  private final PrivateField<SupplierWithException> poolFactory =
      PrivateField.of(ResultPartition.class, "bufferPoolFactory", SupplierWithException.class);

  private final PrivateField<ResultPartitionManager> manager =
      PrivateField.of(ResultPartition.class, "partitionManager", ResultPartitionManager.class);

  private final SortShuffle sort = new SortShuffle();
  private final @Nullable Flink1Shuffles flink1 = Flink1Shuffles.ifPresent();
  private final HybridTiers tiers;

  FramedPartitions(HybridTiers tiers) {
    Compatibility.requireOverridden(ResultSubpartitionView.class, ServedView.class);
    this.tiers = tiers;
  }

  /** Takes a partition that is not set up yet. {@code afterSetup} runs before it is written. */
  void prepare(
      ResultPartition partition,
      FrameRoom room,
      Blame blame,
      ThrowingRunnable<IOException> afterSetup) {
    ServedPartition served =
        new ServedPartition(
            partition, blame, flink1 == null ? null : flink1.hashFilesOf(partition));
    if (partition instanceof SortMergeResultPartition) {
      sort.prepare((SortMergeResultPartition) partition, room, served);
    } else if (partition instanceof TieredResultPartition) {
      tiers.prepare(tiers.clientOf(partition), room, served);
    } else if (flink1 != null) {
      flink1.prepare(partition, room, served);
    }
    SupplierWithException<?, ?> stockPools = poolFactory.require(partition);
    poolFactory.set(partition, () -> room.lendingFrom((BufferPool) stockPools.get()));
    manager.replace(partition, register -> new Registration(register, served, afterSetup));
  }

  /** A partition tells its manager when it is set up, and when its task has failed. */
  private static final class Registration extends ResultPartitionManager {
    private final ResultPartitionManager register;
    private final ServedPartition served;
    private ThrowingRunnable<IOException> afterSetup;

    Registration(
        ResultPartitionManager register,
        ServedPartition served,
        ThrowingRunnable<IOException> afterSetup) {
      this.register = register;
      this.served = served;
      this.afterSetup = afterSetup;
    }

    /** Registers first, since only a registered partition has its files deleted after a failure. */
    @Override
    public void registerResultPartition(ResultPartition partition) throws IOException {
      register.registerResultPartition(served);
      afterSetup.run();
      // It knows the task, and through that the user's functions, which a partition outlives.
      afterSetup = () -> {};
    }

    @Override
    public void releasePartition(ResultPartitionID partition, Throwable cause) {
      register.releasePartition(partition, cause);
    }
  }
}
