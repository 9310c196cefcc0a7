package io.spillpack.spark.internal.shuffle;

import io.spillpack.spark.internal.ShuffleInternals;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.shuffle.checksum.RowBasedChecksum;

/**
 * The checksums by which Spark, from 4.1, sees that a retried task gave other rows. Without them it
 * would mix the output of two attempts.
 */
class RowChecksums {
  private static final RowChecksums NONE = new RowChecksums();

  static RowChecksums of(ShuffleDependency<?, ?, ?> dependency) {
    return ShuffleInternals.hasRowChecksums() ? Sparks.ifWanted(dependency) : NONE;
  }

  void add(int partition, Object key, Object row) {}

  long aggregate() {
    return 0;
  }

  /** A class of its own, so that an older Spark never loads what it lacks. */
  private static final class Sparks extends RowChecksums {
    private final RowBasedChecksum[] byPartition;

    private Sparks(RowBasedChecksum[] byPartition) {
      this.byPartition = byPartition;
    }

    static RowChecksums ifWanted(ShuffleDependency<?, ?, ?> dependency) {
      RowBasedChecksum[] byPartition = dependency.rowBasedChecksums();
      return byPartition.length == 0 ? NONE : new Sparks(byPartition);
    }

    @Override
    void add(int partition, Object key, Object row) {
      byPartition[partition].update(key, row);
    }

    @Override
    long aggregate() {
      return RowBasedChecksum.getAggregatedChecksumValue(byPartition);
    }
  }
}
