package io.spillpack.flink.internal.shuffle;

import org.apache.flink.runtime.io.network.partition.PartitionException;
import org.apache.flink.runtime.io.network.partition.ResultPartitionID;

/** Makes the failure that has Flink produce a damaged partition again. */
public interface Blame {
  PartitionException on(ResultPartitionID partition, Throwable damage);

  /** Returns whether a failure was made by {@link #on}, in this TaskManager or another. */
  boolean isOurs(Throwable failure);
}
