package io.spillpack.flink;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Damage to a running job's spill files fails a task, and a restart gives the right answer. */
class DamageIT {
  enum SpillDamage {
    FLIPPED_BIT,
    CUT,
    CUT_TO_NOTHING;

    void applyTo(Path file) throws IOException {
      switch (this) {
        case FLIPPED_BIT -> Frames.flipBit(file, Files.size(file) / 2);
        case CUT -> Frames.cut(file, Files.size(file) / 2);
        case CUT_TO_NOTHING -> Frames.cut(file, 0);
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void aDamagedSpillFailsTheTask(SpillDamage damage) {
    assertThat(joinWith(damage, 0).failure())
        .contains("io.spillpack.CorruptDataException: corrupt data in ", ".channel");
  }

  @ParameterizedTest
  @EnumSource(names = {"FLIPPED_BIT", "CUT"})
  void aDamagedSpillIsMendedByARestart(SpillDamage damage) {
    List<String> expected = Tables.stockRows(Tables.SPILLING_JOIN);

    Job job = joinWith(damage, 1);

    assertThat(job.rows()).isEqualTo(expected);
    assertThat(job.log.linesWith("CorruptDataException")).isNotEmpty();
  }

  /** At the first result the spilled partitions' build sides are complete, and still unread. */
  private static Job joinWith(SpillDamage damage, int restarts) {
    Cluster cluster = Cluster.shared();
    return cluster
        .job()
        .withRestarts(restarts)
        .atFirstRow(
            () -> {
              for (Path file : cluster.spillFiles()) {
                if (file.toFile().length() > 0) {
                  damage.applyTo(file);
                }
              }
            })
        .sql(Tables.SPILLING_JOIN);
  }
}
