package io.spillpack.flink;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A failure in the plugin's own code stays with its task. Here a log that throws causes it. */
class HookFailureIT {
  private static final String FAILURE = "a check has failed";

  private final Cluster cluster = Cluster.shared();
  private Logger broken;

  @AfterEach
  void theTaskManagersStillWork() {
    broken.setFilter(null);
    assertThat(cluster.job().stream(Programs::gather).rows()).isEqualTo(Programs.texts());
  }

  @Test
  void asATaskIsHookedItFailsThatTask() {
    breakLogOf("JobWarnings");

    Job job = InTask.submit(cluster.job().set("spillpack.codecs", "lz4"), ioManager -> {});

    assertThat(job.failure()).contains(FAILURE);
  }

  @Test
  void afterATaskHasEndedItIsLogged() {
    breakLogOf("spill.TaskSpills");

    Job job = InTask.run(cluster.job(), ioManager -> Pages.write(ioManager, 2));

    assertThat(job.log.awaitLinesWith("could not clean up"))
        .singleElement()
        .asString()
        .contains(FAILURE);
  }

  private void breakLogOf(String internalClass) {
    broken = Logger.getLogger("io.spillpack.flink.internal." + internalClass);
    broken.setFilter(
        line -> {
          throw new AssertionError(FAILURE);
        });
  }
}
