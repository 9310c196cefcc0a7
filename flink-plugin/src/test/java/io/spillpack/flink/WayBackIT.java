package io.spillpack.flink;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.runtime.io.disk.iomanager.IOManagerAsync;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** One setting gives a job, or a cluster, back to Flink. */
class WayBackIT {
  private static final Map<String, String> OFF = Map.of("spillpack.enabled", "false");
  private static final String SORT = "SELECT * FROM plain ORDER BY payload, id";
  private static final String AGGREGATE =
      "SELECT payload, COUNT(*), MAX(id) FROM plain GROUP BY payload";
  private static final String HOT_KEY =
      "SELECT /*+ SHUFFLE_HASH(s) */ * FROM plain r JOIN extremely_skewed s ON r.name = s.name";

  @Test
  void aJobThatIsNotEnabledWritesStocksBytes() throws IOException {
    Job job = Cluster.shared().job().set(OFF);

    Map<String, Long> written = writesOf(job, Tables.SPILLING_JOIN);

    Map<String, Long> stock = stockWrites(Tables.SPILLING_JOIN);
    assertThat(written.get("shuffle")).isEqualTo(stock.get("shuffle"));
    assertThat(written.get("spill")).isCloseTo(stock.get("spill"), withinPercentage(1));
    assertThat(job.figures().keySet()).noneMatch(name -> name.startsWith("spillpack"));
    assertThat(Gauges.namesIn(job.id())).noneMatch(name -> name.contains("spillpack"));
    assertThat(job.log.linesWith("Spillpack")).isEmpty();
    InTask.run(
        Cluster.shared().job().set(OFF),
        ioManager -> assertThat(ioManager).isInstanceOf(IOManagerAsync.class));
  }

  static Stream<List<String>> noMoreThanStock() {
    return Run.first(
        1,
        List.of("spillpack.codec", "stock", Tables.SPILLING_JOIN),
        List.of("spillpack.enabled", "false", Tables.SPILLING_JOIN),
        List.of("spillpack.dry-run", "true", Tables.SPILLING_JOIN),
        List.of("spillpack.spill.codec", "stock", SORT),
        List.of("spillpack.enabled", "false", AGGREGATE),
        List.of("spillpack.enabled", "false", HOT_KEY));
  }

  /** Release 0.2.0 had clusters switch Flink's spill compression off. */
  @ParameterizedTest
  @MethodSource("noMoreThanStock")
  void evenWithFlinksCompressionOffItSpillsNoMoreThanStock(List<String> settingAndQuery)
      throws IOException {
    String query = settingAndQuery.get(2);
    Job job =
        Cluster.shared()
            .job()
            .set(Cluster.FLINKS_SPILL_COMPRESSION, "false")
            .set(settingAndQuery.get(0), settingAndQuery.get(1));

    long spilled = writesOf(job, query).get("spill");

    assertThat(spilled).isPositive().isLessThanOrEqualTo(stockWrites(query).get("spill"));
    assertThat(job.spillMethods).containsExactly(Frames.FOREIGN);
    assertThat(job.log.linesWith("Spillpack")).isEmpty();
  }

  @Test
  void aClusterThatIsNotEnabledLeavesItToEachJob() {
    try (Cluster cluster = Cluster.withPlugin(1, OFF)) {
      Job off = cluster.job().stream(Programs::sort);
      assertThat(off.rows()).isEqualTo(Programs.texts());
      assertThat(off.spillMethods).containsExactly(Frames.FOREIGN);
      assertThat(off.shuffleMethods).containsExactly(Frames.FOREIGN);

      Job on = cluster.job().set("spillpack.enabled", "true").stream(Programs::sort);
      assertThat(on.rows()).isEqualTo(Programs.texts());
      on.assertSpilledWith(Codec.current());
    }
  }

  private static Map<String, Long> stockWrites(String query) throws IOException {
    return writesOf(Cluster.sharedStock().job(), query);
  }

  private static Map<String, Long> writesOf(Job job, String query) throws IOException {
    List<String> expected = Tables.stockRows(query);
    return DiskWrites.during(() -> assertThat(job.sql(query).rows()).isEqualTo(expected));
  }
}
