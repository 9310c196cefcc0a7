package io.spillpack.flink;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.runtime.typeutils.ExternalTypeInfo;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Whole results against stock Flink's, with spills forced. Run by it/flink.sh: a slice, or with
 * FULL=true all 22 TPC-H queries and 40 random schemas.
 */
class DifferentialCheck {
  private static final double SCALE = 0.05;
  private static final Map<String, String> MEMORY = Map.of("taskmanager.memory.managed.size", "4m");

  private static Cluster stock;
  private static Cluster ours;

  @BeforeAll
  static void start() {
    stock = Cluster.stock(2, MEMORY);
    ours = Cluster.withPlugin(2, MEMORY);
  }

  @AfterAll
  static void stop() {
    stock.close();
    ours.close();
  }

  static IntStream queries() {
    return Run.FULL
        ? IntStream.rangeClosed(1, 22).filter(number -> number != 16)
        : IntStream.of(18);
  }

  static IntStream seeds() {
    return IntStream.rangeClosed(1, Run.FULL ? 40 : 3);
  }

  @ParameterizedTest(name = "Q{0}")
  @MethodSource("queries")
  void tpch(int number) {
    Job job =
        compare(
            stock,
            ours,
            (environment, tables) -> {
              tables.getConfig().set("table.optimizer.join-reorder-enabled", "true");
              if (Run.FULL) {
                // Some queries chain a hash aggregate to a join, and this memory cannot start both.
                tables.getConfig().set("table.exec.disabled-operators", "HashAgg");
              }
              Tpch.createTables(environment, tables, SCALE);
              return Tpch.query(tables, number);
            });

    assertThat(job.added("shuffle.rawBytes")).isPositive();
    // Not every query has an operator that holds enough rows to spill, but this one has.
    if (number == 18) {
      assertThat(job.added("spill.rawBytes")).isPositive();
    }
  }

  /** With the others' memory, stock Flink cannot start all the operators of this query. */
  @Test
  void tpch16() {
    Map<String, String> memory = Map.of("taskmanager.memory.managed.size", "16m");
    BiFunction<StreamExecutionEnvironment, StreamTableEnvironment, Table> query =
        (environment, tables) -> {
          tables.getConfig().set("table.optimizer.join-reorder-enabled", "true");
          Tpch.createTables(environment, tables, SCALE);
          return Tpch.query(tables, 16);
        };
    try (Cluster roomyStock = Cluster.stock(2, memory);
        Cluster roomyOurs = Cluster.withPlugin(2, memory)) {
      assertThat(compare(roomyStock, roomyOurs, query).added("shuffle.rawBytes")).isPositive();
    }
  }

  @ParameterizedTest(name = "seed {0}")
  @MethodSource("seeds")
  void randomSchemaThroughAJoinAndASort(int seed) {
    RandomColumn schema = RandomColumn.table(seed);
    RandomColumn.Values rows = schema.values();
    TypeInformation<Row> type = ExternalTypeInfo.of(schema.type());
    // Even seeds join through BinaryHashTable, and odd ones through LongHybridHashTable.
    String condition =
        seed % 2 == 0 ? "CAST(r.f0 AS STRING) = CAST(s.f0 AS STRING)" : "r.f0 = s.f0";
    int count = 400_000 / schema.type().getChildren().size();

    Job job =
        compare(
            stock,
            ours,
            (environment, tables) -> {
              tables.createTemporaryView(
                  "data", environment.fromSequence(1, count).map(row -> (Row) rows.of(row), type));
              return tables.sqlQuery(
                  "SELECT /*+ SHUFFLE_HASH(s) */ s.* FROM data r JOIN data s ON "
                      + condition
                      + " ORDER BY s.f0");
            });

    job.assertSpilledWith(Codec.current());
  }

  private static Job compare(
      Cluster stock,
      Cluster ours,
      BiFunction<StreamExecutionEnvironment, StreamTableEnvironment, Table> query) {
    List<String> expected = stock.job().table(query).rowsInOrder();

    Job job = ours.job().table(query);

    assertThat(job.rowsInOrder()).isNotEmpty().isEqualTo(expected);
    return job;
  }
}
