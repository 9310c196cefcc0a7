package io.spillpack.flink;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.junit.jupiter.api.Test;

/** Run by it/flink.sh on Flink 1.19, whose internals are not those that the hook needs. */
class UnsupportedFlinkCheck {
  @Test
  void theTaskManagerDoesNotStart() {
    assertThatThrownBy(() -> Cluster.withPlugin(1, Map.of()))
        .hasStackTraceContaining("cannot hook into Flink " + System.getProperty("flink.version"))
        .hasStackTraceContaining("It supports Flink 1.20 and 2.");
  }
}
