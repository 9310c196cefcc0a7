package io.spillpack.harness.flink;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillpack.harness.trial.Codec;
import io.spillpack.harness.trial.Engine;
import io.spillpack.harness.trial.EngineProcess;
import io.spillpack.harness.trial.Outcome;
import io.spillpack.harness.trial.Trial;
import io.spillpack.harness.workload.Workload;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** One of the demo's workloads on the real engine. The CI step {@code demo} runs them all. */
class FlinkClusterIT {
  private static final Workload WORKLOAD = Workload.named("A");

  @Test
  void spillsThroughTheShippedJarAndAnswersAsStockDoes() throws IOException {
    try (EngineProcess flink = Engine.FLINK.start(Path.of("../.."), "-XX:TieredStopAtLevel=1")) {
      Outcome raw = flink.run(new Trial(WORKLOAD, Codec.NONE, 0.2, 4)).outcome();
      Outcome packed = flink.run(new Trial(WORKLOAD, Codec.SPILLPACK, 0.2, 4)).outcome();

      assertThat(raw.rows()).isEqualTo(10_000);
      assertThat(packed.sameAnswerAs(raw)).isTrue();
      assertThat(raw.shuffleBytes()).isBetween(20_000_000L, 23_000_000L);
      assertThat(packed.shuffleBytes()).isBetween(1L, raw.shuffleBytes() / 10);
      assertThat(packed.spillBytes()).isBetween(1L, raw.spillBytes() / 10);
      assertThat(raw.codecMemoryBytes()).isZero();
      assertThat(packed.codecMemoryBytes()).isPositive();
    }
  }
}
