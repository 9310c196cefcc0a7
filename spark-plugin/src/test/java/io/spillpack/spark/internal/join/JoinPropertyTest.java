package io.spillpack.spark.internal.join;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillpack.frame.Compression;
import io.spillpack.spark.internal.join.JoinRig.Row;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * The join against a nested loop, on inputs and memory that follow from a seed.
 *
 * <p>The system property {@code join.seeds} sets how many seeds each kind of join gets.
 */
class JoinPropertyTest {
  private static final int SEEDS = Integer.getInteger("join.seeds", 30);
  private static final long KIB = 1024;

  @TempDir Path directory;

  @ParameterizedTest
  @EnumSource
  void givesTheAnswerOfANestedLoop(JoinKind kind) {
    int spilled = 0;
    long mostBatches = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
      try {
        long batches = check(kind, new SplittableRandom(seed * 8L + kind.name().hashCode()));
        spilled += batches > 1 ? 1 : 0;
        mostBatches = Math.max(mostBatches, batches);
      } catch (IOException | RuntimeException | AssertionError failure) {
        throw new AssertionError(kind + ", seed " + seed, failure);
      }
    }
    assertThat(spilled).as("joins that spilled").isBetween(SEEDS / 4, SEEDS - 1);
    assertThat(mostBatches).as("the most batches").isGreaterThan(10);
  }

  private long check(JoinKind kind, SplittableRandom random) throws IOException {
    long memory = KIB * pick(random, 8, 100, 130, 160, 200, 400, 1000, 64_000);
    try (JoinRig rig = new JoinRig(directory, memory, random.nextBoolean())) {
      rig.kind = kind;
      rig.buildsLeft = kind != JoinKind.LEFT_SINGLE && random.nextBoolean();
      rig.keyForm = pick(random, JoinRig.KeyForm.values());
      rig.condition = pick(random, JoinRig.Condition.values());
      rig.compression = Compression.of(pick(random, "auto", "lz4", "none"));
      int keys = pick(random, 20, 300, 3000, 3000, 100_000);
      rig.left = rows(random, keys);
      rig.right = rows(random, keys);
      if (kind == JoinKind.LEFT_SINGLE) {
        rig.right = JoinRig.rows(rig.right.size(), id -> id % 9 == 0 ? null : key(id), 100);
      }

      rig.replaces = pick(random, StockJoin.values());
      rig.keepsOrder = random.nextBoolean();

      // Another operator takes memory at any moment, from below the join or from above it.
      JoinRig.Rival rival = rig.new Rival();
      int calm = pick(random, 50, 1000, 5000, Integer.MAX_VALUE);
      Runnable contend =
          () -> {
            if (random.nextInt(calm) == 0) {
              rival.freeAll();
              rival.acquireMemory(1 + random.nextLong(memory));
              if (random.nextInt(4) > 0) {
                rival.freeAll();
              }
            }
          };
      rig.onInput = random.nextInt(3) == 0 ? contend : () -> {};
      rig.onResult = contend;

      rig.check();
      rival.freeAll();
      assertThat(rig.manager.getMemoryConsumptionForThisTask()).as("memory at the end").isZero();
      return rig.join.batches();
    }
  }

  private static List<Row> rows(SplittableRandom random, int keys) {
    int count = random.nextInt(8) == 0 ? pick(random, 0, 1, 40) : 500 + random.nextInt(2000);
    double nullShare = pick(random, 0.0, 0.0, 0.1, 0.6);
    double hotShare = pick(random, 0.0, 0.0, 0.05, 0.25);
    int padding = pick(random, 0, 100, 400, 900);
    double wideShare = pick(random, 0.0, 0.0, 0.003);
    List<Row> rows = new ArrayList<>();
    for (int id = 0; id < count; id++) {
      Long key = key(random.nextDouble() < hotShare ? random.nextInt(2) : random.nextInt(keys));
      rows.add(
          new Row(
              id,
              random.nextDouble() < nullShare ? null : key,
              random.nextDouble() < wideShare
                  ? random.nextInt(320_000)
                  : random.nextInt(padding + 1)));
    }
    return rows;
  }

  /** Includes zero, negative keys, and keys that differ only in their upper half. */
  private static Long key(int number) {
    return number % 2 == 0 ? (long) number << 32 : (long) -number;
  }

  @SafeVarargs
  private static <T> T pick(SplittableRandom random, T... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
