package io.spillpack.spark.internal.join;

import static io.spillpack.spark.internal.join.JoinRig.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillpack.CorruptDataException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.spark.memory.MemoryConsumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the join does with memory and disk. Each test that ends well checks the answer too. */
class HybridHashJoinTest {
  private static final long MIB = 1 << 20;

  @TempDir Path directory;

  /** Both sides have the keys from 0 on, in rows that take 1 KB of a table. */
  private JoinRig rig(long memory, int rowsOnEachSide) {
    JoinRig rig = new JoinRig(directory, memory, /* offHeap= */ false);
    rig.left = rows(rowsOnEachSide, id -> (long) id, 950);
    rig.right = rig.left;
    return rig;
  }

  @Test
  void aJoinThatFitsTouchesNoDisk() throws IOException {
    try (JoinRig rig = rig(4 * MIB, 3400)) {
      rig.check();
      assertThat(rig.join.batches()).isOne();
      assertThat(rig.statistics.files()).isZero();
      assertThat(rig.join.peakMemory()).isBetween(3 * MIB, 4 * MIB);
    }
  }

  @Test
  void whatFitsStaysInMemory() throws IOException {
    try (JoinRig rig = rig(4 * MIB, 5000)) {
      rig.check();
      assertThat(rig.join.rawSpillBytes()).isBetween(2 * MIB, 7 * MIB);
      assertThat(rig.join.storedSpillBytes()).isBetween(1L, rig.join.rawSpillBytes() / 4);
    }
  }

  @Test
  void aBatchThatIsStillTooLargeIsSplitAgain() throws IOException {
    try (JoinRig rig = rig(MIB / 8, 3000)) {
      rig.check();
      assertThat(rig.join.batches()).isGreaterThan(30);
      assertThat(rig.join.rawSpillBytes()).as("more than both inputs").isGreaterThan(12 * MIB);
    }
  }

  @ParameterizedTest
  @EnumSource
  void whenNoBatchFitsTheSplitWidensAndWritesProbeRowsOnce(JoinKind kind) throws IOException {
    try (JoinRig rig = rig(MIB, 12_000)) {
      rig.kind = kind;
      rig.condition = JoinRig.Condition.HALF;
      rig.check();
      assertThat(rig.join.batches()).isBetween(20L, 65L);
      assertThat(rig.join.rawSpillBytes()).as("inputs of 23 MiB").isBetween(22 * MIB, 32 * MIB);
    }
  }

  @Test
  void aWiderSplitLeavesHalfTheMemoryToTheProbeSide() throws IOException {
    try (JoinRig rig = rig(MIB, 12_000)) {
      AtomicInteger inputs = new AtomicInteger();
      AtomicLong granted = new AtomicLong();
      rig.onInput =
          () -> {
            if (inputs.incrementAndGet() == 13_000) {
              granted.set(MIB - rig.manager.getMemoryConsumptionForThisTask());
            }
          };
      rig.check();
      assertThat(granted.get()).isBetween(MIB / 2, MIB * 2 / 3);
    }
  }

  @Test
  void probeRowsWithoutAMatchAreNotSpilled() throws IOException {
    try (JoinRig rig = rig(MIB, 2000)) {
      rig.left = rows(10_000, id -> id + 1990L, 950);
      rig.kind = JoinKind.LEFT_OUTER;
      rig.check();
      assertThat(rig.join.rawSpillBytes()).isBetween(MIB, 2 * MIB);
    }
  }

  @Test
  void aSemiJoinKeepsOneRowForEachKey() throws IOException {
    try (JoinRig rig = rig(MIB / 2, 200)) {
      rig.right = rows(20_000, id -> id % 100L, 950);
      rig.kind = JoinKind.SEMI;
      rig.check();
      assertThat(rig.join.batches()).isOne();
    }
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "LEFT_SINGLE")
  void aKeyThatIsHotOnBothSidesIsJoinedInSeveralPasses(JoinKind kind) throws IOException {
    for (int leftRows : new int[] {500, 700}) {
      try (JoinRig rig = rig(MIB / 4, 0)) {
        rig.left = rows(leftRows, id -> 42L, 1500);
        rig.right = rows(600, id -> 42L, 1500);
        rig.kind = kind;
        rig.condition = JoinRig.Condition.RARE;
        rig.check();
        assertThat(rig.join.batches()).isBetween(5L, 20L);
      }
    }
  }

  @Test
  void aKeyThatIsHotOnOneSideTakesOneMorePass() throws IOException {
    try (JoinRig rig = rig(MIB / 4, 100)) {
      rig.right = rows(5000, id -> 42L, 950);
      rig.check();
      assertThat(rig.join.batches()).isEqualTo(2);
    }
  }

  @Test
  void aScalarSubqueryFailsWhenItsSecondRowIsInALaterPass() throws IOException {
    try (JoinRig rig = rig(MIB / 4, 1)) {
      // Under this condition the left row matches the right rows 0 and 701.
      rig.right = rows(1000, id -> 0L, 950);
      rig.condition = JoinRig.Condition.RARE;
      rig.kind = JoinKind.LEFT_SINGLE;
      assertThatThrownBy(rig::check).hasMessageContaining("SCALAR_SUBQUERY_TOO_MANY_ROWS");
      assertThat(rig.join.batches()).isGreaterThan(2);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aStarvingOperatorGetsTheTablesMemoryInMidChain(boolean onOtherThread) throws IOException {
    try (JoinRig rig = rig(4 * MIB, 50)) {
      rig.right = rows(3400, id -> id % 60L, 950);
      rig.kind = JoinKind.FULL_OUTER;
      rig.condition = JoinRig.Condition.HALF;
      JoinRig.Rival rival = rig.new Rival();
      AtomicInteger results = new AtomicInteger();
      rig.onResult =
          () -> {
            if (results.incrementAndGet() == 100) {
              long granted =
                  onOtherThread
                      ? CompletableFuture.supplyAsync(() -> rival.acquireMemory(3 * MIB)).join()
                      : rival.acquireMemory(3 * MIB);
              assertThat(granted).isEqualTo(3 * MIB);
            }
          };
      rig.check();
      rival.freeAll();
      assertThat(rig.join.batches()).isGreaterThan(1);
    }
  }

  @ParameterizedTest
  @CsvSource({"HASH, 2000, false", "MERGE, 2000, true", "HASH, 9000, true"})
  void aSortSpillsBeforeTheTableButOnlyAFewTimes(StockJoin replaces, int probeRows, boolean yields)
      throws IOException {
    try (JoinRig rig = rig(4 * MIB, 2000)) {
      rig.replaces = replaces;
      rig.left = rows(probeRows, id -> id % 2000L, 10);
      AtomicInteger spillsBesideTable = new AtomicInteger();
      MemoryConsumer sorter =
          new MemoryConsumer(rig.manager, rig.manager.getTungstenMemoryMode()) {
            @Override
            public long spill(long size, MemoryConsumer trigger) {
              long held = trigger.equals(this) ? getUsed() : 0;
              freeMemory(held);
              spillsBesideTable.addAndGet(held > 0 && rig.statistics.files() == 0 ? 1 : 0);
              return held;
            }
          };
      rig.onResult = () -> assertThat(sorter.acquireMemory(10_000)).isEqualTo(10_000);
      rig.check();
      assertThat(spillsBesideTable.get()).isBetween(4, replaces.patience);
      assertThat(rig.join.batches() > 1).isEqualTo(yields);
      sorter.spill();
    }
  }

  @Test
  void anOperatorThatWouldFailGetsEveryByte() throws IOException {
    try (JoinRig rig = rig(4 * MIB, 3000)) {
      JoinRig.Rival hashJoin = rig.new Rival();
      rig.onResult =
          () -> {
            // The page of the current result must stay.
            if (hashJoin.getUsed() < 4 * MIB - 320 * 1024) {
              assertThat(hashJoin.acquireMemory(16 * 1024)).isEqualTo(16 * 1024);
            }
          };
      rig.check();
      assertThat(hashJoin.getUsed()).isEqualTo(4 * MIB - 320 * 1024);
      hashJoin.freeAll();
    }
  }

  @Test
  void anotherThreadGetsMemoryWhileTheJoinFindsNoResult() throws IOException {
    try (JoinRig rig = rig(4 * MIB, 3000)) {
      rig.left = rows(100, id -> -1L, 10);
      JoinRig.Rival rival = rig.new Rival();
      AtomicInteger inputs = new AtomicInteger();
      rig.onInput =
          () -> {
            if (inputs.incrementAndGet() == 3050) {
              CompletableFuture.runAsync(() -> rival.acquireMemory(3 * MIB)).join();
            }
          };
      rig.check();
      assertThat(rival.getUsed()).isEqualTo(3 * MIB);
      rival.freeAll();
    }
  }

  @ParameterizedTest
  @EnumSource
  void anEmptyBuildSideEndsAJoinThatNeedsIt(JoinKind kind) throws IOException {
    try (JoinRig rig = rig(MIB, 100)) {
      rig.right = List.of();
      rig.kind = kind;
      AtomicInteger inputs = new AtomicInteger();
      rig.onInput = inputs::incrementAndGet;
      rig.check();
      boolean ends = Set.of(JoinKind.INNER, JoinKind.SEMI, JoinKind.RIGHT_OUTER).contains(kind);
      assertThat(inputs.get()).isEqualTo(ends ? 1 : 102);
    }
  }

  @ParameterizedTest
  @EnumSource
  void theOrderIsKeptThroughTheManyPassesOfAHotKey(StockJoin replaces) throws IOException {
    try (JoinRig rig = rig(MIB / 4, 0)) {
      rig.left = rows(30, id -> id % 3 == 0 ? 42L : id, 100);
      rig.right = rows(2000, id -> id % 10 == 0 ? id : 42L, 950);
      rig.kind = JoinKind.FULL_OUTER;
      rig.condition = JoinRig.Condition.HALF;
      rig.replaces = replaces;
      rig.keepsOrder = true;
      rig.check();
      assertThat(rig.join.batches()).isGreaterThan(10);
    }
  }

  @Test
  void anOperatorThatNeverGivesBackLeavesEnoughForTheBatches() throws IOException {
    try (JoinRig rig = rig(4 * MIB, 8000)) {
      JoinRig.Rival aggregation = rig.new Aggregation();
      rig.onResult = () -> aggregation.acquireMemory(32 * 1024);
      rig.check();
      assertThat(aggregation.getUsed()).isGreaterThan(2 * MIB);
      aggregation.freeAll();
      assertThat(rig.join.rawSpillBytes()).as("no second split").isLessThan(16 * MIB);
    }
  }

  @Test
  void eachFileGoesOnceItHasBeenRead() throws IOException {
    try (JoinRig rig = rig(MIB, 4000)) {
      AtomicInteger most = new AtomicInteger();
      AtomicInteger last = new AtomicInteger();
      rig.onResult =
          () -> {
            last.set(directory.toFile().list().length);
            most.accumulateAndGet(last.get(), Math::max);
          };
      rig.check();
      assertThat(most.get()).isGreaterThan(8);
      assertThat(last.get()).isOne();
    }
  }

  @Test
  void closingEarlyFreesEverything() throws IOException {
    try (JoinRig rig = rig(MIB, 4000)) {
      assertThat(rig.start().next()).isTrue();
      assertThat(directory).isNotEmptyDirectory();
      rig.join.close();
      assertThat(rig.join.next()).isFalse();
    }
  }

  @Test
  void cancellationIsNoticedWhileBatchesAreRead() throws IOException {
    try (JoinRig rig = rig(MIB, 4000)) {
      rig.onFileRead =
          () -> {
            throw new CancellationException();
          };
      assertThatThrownBy(rig::check).isInstanceOf(CancellationException.class);
    }
  }

  @Test
  void aDamagedFileFailsTheJoinForGood() throws IOException {
    try (JoinRig rig = rig(MIB, 4000)) {
      AtomicBoolean damaged = new AtomicBoolean();
      rig.onFileRead =
          () -> {
            if (!damaged.getAndSet(true)) {
              flipABitInEachFile();
            }
          };
      assertThatThrownBy(rig::check).isInstanceOf(CorruptDataException.class);
      assertThatThrownBy(rig.join::next).hasCauseInstanceOf(CorruptDataException.class);
    }
  }

  @Test
  void aFailedSpillFailsTheJoinThoughAnotherOperatorSwallowsIt() throws IOException {
    try (JoinRig rig = rig(4 * MIB, 3000)) {
      rig.diskLimit = 1000;
      JoinRig.Rival rival = rig.new Rival();
      assertThat(rig.start().next()).isTrue();
      // A rival that holds nothing is starving, so the table must go.
      assertThatThrownBy(() -> rival.acquireMemory(2 * MIB))
          .hasMessageContaining("temp-file-limit");
      assertThatThrownBy(rig.join::next).hasMessageContaining("temp-file-limit");
      rig.join.close();
      // Spark keeps what it had granted before the failure, until the task ends.
      rig.manager.cleanUpAllAllocatedMemory();
    }
  }

  private void flipABitInEachFile() {
    try (Stream<Path> files = Files.list(directory)) {
      for (Path file : files.toList()) {
        byte[] bytes = Files.readAllBytes(file);
        bytes[bytes.length / 2] ^= 1;
        Files.write(file, bytes);
      }
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
