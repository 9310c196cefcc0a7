package io.spillpack.spark.internal.task;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillpack.Statistics;
import io.spillpack.frame.internal.HistoryBudget;
import io.spillpack.frame.internal.StreamHistory;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SpillHistoriesTest {
  private final Semaphore shares = new Semaphore(2);
  private final SpillHistories task = new SpillHistories(shares);
  private final SpillHistories otherTask = new SpillHistories(shares);

  @TempDir Path directory;

  @Test
  void aFileKeepsOneShareForAllItsStreamsUntilItsTaskEnds() throws IOException {
    assertThat(getsHistory(task, "first")).isTrue();
    assertThat(getsHistory(task, "second")).isTrue();
    assertThat(getsHistory(task, "second")).isTrue();
    assertThat(getsHistory(task, "third")).isFalse();
    assertThat(getsHistory(otherTask, "other")).isFalse();

    task.end();

    assertThat(getsHistory(task, "late")).isFalse();
    assertThat(shares.availablePermits()).isEqualTo(2);
    assertThat(getsHistory(otherTask, "other")).isTrue();
  }

  @Test
  void aDeletedFileMakesRoomForAnother() throws IOException {
    getsHistory(task, "first");
    getsHistory(task, "second");
    Files.delete(directory.resolve("first"));

    assertThat(getsHistory(task, "third")).isTrue();
    assertThat(getsHistory(task, "fourth")).isFalse();
  }

  private boolean getsHistory(SpillHistories histories, String name) throws IOException {
    HistoryBudget budget =
        histories.budgetOf(Files.writeString(directory.resolve(name), "").toFile());
    StreamHistory stream = new StreamHistory(budget, Statistics.disabled());
    boolean granted = budget.take(stream);
    budget.giveBack(stream);
    return granted;
  }
}
