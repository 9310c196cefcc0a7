package io.spillpack;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.spillpack.internal.count.Counters;
import io.spillpack.testing.Threads;
import java.util.List;
import org.junit.jupiter.api.Test;

class StatisticsTest {
  @Test
  void aParentCountsWhatItsChildrenDo() {
    Statistics parent = new Statistics();
    Statistics first = new Statistics(parent);
    countOneOfEach(first);
    countOneOfEach(new Statistics(new Statistics(parent)));

    assertThat(figures(first)).containsExactly(100L, 42L, 7L, 3L, 1L, 1L, 50L, 50L, 60L, 60L);
    assertThat(figures(parent)).containsExactly(200L, 84L, 14L, 6L, 2L, 2L, 100L, 100L, 120L, 120L);
    assertThat(parent.blocksByMethod()).containsExactly(entry("zstd", 2L));
  }

  @Test
  void aParentsPeakIsOfTheSumAndNotTheSumOfPeaks() {
    Statistics parent = new Statistics();
    for (int size : new int[] {30, 50, 20}) {
      Statistics child = new Statistics(parent);
      Counters.of(child).countDisk(size);
      Counters.of(child).countDisk(-size);
    }
    assertThat(parent.peakDiskBytes()).isEqualTo(50);
    assertThat(parent.diskBytes()).isZero();
  }

  @Test
  void theDisabledInstanceCountsNothingEvenAsAParent() {
    Statistics child = new Statistics(Statistics.disabled());
    countOneOfEach(Statistics.disabled());
    countOneOfEach(child);

    assertThat(figures(Statistics.disabled())).containsOnly(0L);
    assertThat(Statistics.disabled().blocksByMethod()).isEmpty();
    assertThat(child.rawBytes()).isEqualTo(100);
  }

  @Test
  void threadsLoseNoCount() throws Exception {
    Statistics parent = new Statistics();
    Threads.together(
        8,
        unused -> {
          Statistics child = new Statistics(parent);
          for (int round = 0; round < 10_000; round++) {
            countOneOfEach(child);
          }
        });

    Statistics once = new Statistics();
    countOneOfEach(once);
    assertThat(figures(parent))
        .isEqualTo(figures(once).stream().map(figure -> 80_000 * figure).toList());
    assertThat(parent.blocksByMethod()).containsExactly(entry("zstd", 80_000L));
  }

  private static void countOneOfEach(Statistics statistics) {
    Counters.of(statistics).countEncoded("zstd", 100, 40, 7);
    Counters.of(statistics).countFraming(2);
    Counters.of(statistics).countDecoded(3);
    Counters.of(statistics).countFile();
    Counters.of(statistics).countFallback();
    Counters.of(statistics).countDisk(50);
    Counters.of(statistics).countBuffer(60);
  }

  private static List<Long> figures(Statistics statistics) {
    return List.of(
        statistics.rawBytes(),
        statistics.storedBytes(),
        statistics.encodeNanos(),
        statistics.decodeNanos(),
        statistics.files(),
        statistics.fallbacks(),
        statistics.diskBytes(),
        statistics.peakDiskBytes(),
        statistics.bufferBytes(),
        statistics.peakBufferBytes());
  }
}
