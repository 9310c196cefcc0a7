package io.spillpack.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillpack.cli.race.Contender;
import io.spillpack.cli.race.RoundTrip;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Holds the bytes that docs/benchmarks.md promises. The times are left to the benchmark. */
class AwkwardDataTest {
  private static final Set<AwkwardData> VECTORS =
      Set.of(AwkwardData.EMBEDDINGS, AwkwardData.FEW_EMBEDDINGS, AwkwardData.LONG_VECTORS);

  @ParameterizedTest
  @EnumSource
  void noKindIsMuchLargerThanUnderZstdOrLargerThanUnderLz4(AwkwardData table) throws IOException {
    List<byte[]> streams = table.streams();
    for (Placement placement : Placement.values()) {
      RoundTrip trip = new RoundTrip(placement.of(streams));
      long lz4 = trip.write(Contender.STOCK_LZ4);
      long zstd = trip.write(Contender.STOCK_ZSTD);
      long allowed = VECTORS.contains(table) ? zstd : zstd * 115 / 100 + trip.rawBytes() / 200;

      assertThat(trip.write(ForkedRace.SPILLPACK))
          .as(placement.label())
          .isLessThanOrEqualTo(Math.min(lz4, allowed));
      trip.verify(ForkedRace.SPILLPACK);
    }
  }
}
