package io.spillpack.spark.internal.shuffle;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class PlannerSizesTest {
  @Test
  void anEmptyPartitionStaysAtZeroAndNoneIsBelowWhatIsStored() {
    assertThat(PlannerSizes.of(new long[] {100, 0, 100, 100}, new long[] {5, 9, -30, 7}))
        .containsExactly(105, 0, 100, 107);
  }

  @Test
  void aPartitionFarAboveTheOthersGetsAMargin() {
    assertThat(PlannerSizes.of(new long[] {10, 10, 500}, new long[] {0, 0, 500}))
        .containsExactly(10, 10, 1060);
  }
}
