package io.spillpack.flink;

import io.spillpack.flink.internal.shuffle.Blame;
import org.apache.flink.runtime.io.network.partition.PartitionException;
import org.apache.flink.runtime.io.network.partition.ResultPartitionID;

/**
 * Damaged shuffle data. Only a {@link PartitionException} makes Flink run the producer again.
 *
 * <p>It travels serialized to consumers and to the JobManager, which may run another release of the
 * plugin. So its package, its name and its fields must never change.
 */
final class DamagedPartitionException extends PartitionException {
  private static final long serialVersionUID = 1L;

  static final Blame BLAME =
      new Blame() {
        @Override
        public PartitionException on(ResultPartitionID partition, Throwable damage) {
          return new DamagedPartitionException(partition, damage);
        }

        @Override
        public boolean isOurs(Throwable failure) {
          return failure instanceof DamagedPartitionException;
        }
      };

  private DamagedPartitionException(ResultPartitionID partition, Throwable damage) {
    super(
        "Spillpack found damaged shuffle data in partition "
            + partition
            + ", which must be produced again: "
            + damage.getMessage(),
        partition,
        damage);
  }
}
