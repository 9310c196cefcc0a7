package io.spillpack.flink;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The scenarios of PostgreSQL's hash join test, and more, through both hybrid hash tables. */
@ParameterizedClass(name = "{1}")
@CsvSource({"id, LongHashJoinOperator", "name, .HashJoinOperator"})
class HashJoinIT {
  @Parameter(0)
  String key;

  @Parameter(1)
  String operator;

  @Test
  void fitsInMemory() {
    Job job = run(join("plain", "JOIN", "small"), 500);

    assertThat(job.spillMethods).isEmpty();
    assertThat(job.added("spill.files")).isZero();
  }

  @Test
  void spills() {
    Job job = runSpilling(join("plain", "JOIN", "plain"), Tables.ROWS);

    assertThat(job.producers).anyMatch(name -> name.contains(operator));
    assertThat(job.log.linesWith("Build in memory hash table from spilled partition")).isNotEmpty();
  }

  @Test
  void underestimatedBuildSideSpillsAgain() {
    Job job = runSpilling(join("plain", "JOIN", "bigger_than_it_looks"), Tables.ROWS);

    assertThat(job.log.linesWith("Build hybrid hash table from spilled partition")).isNotEmpty();
  }

  @Test
  void oneHotKeyFallsBackToSortMerge() {
    Job job = runSpilling(join("plain", "JOIN", "extremely_skewed"), Tables.ROWS);

    assertThat(job.log.linesWith("Fallback to sort merge join")).isNotEmpty();
  }

  /** Flink rescans when several probe rows meet a hot key: it reads that key's spill for each. */
  @Test
  void rescan() {
    String threeRows =
        "(SELECT id / 4 + 42 AS id, 'name-' || CAST(id / 4 + 42 AS STRING) AS name, id AS pass"
            + " FROM small WHERE id <= 3)";

    Job job = runSpilling(join(threeRows, "JOIN", "extremely_skewed"), 3 * Tables.ROWS);

    assertThat(job.log.linesWith("here spill the reset buffer data")).isNotEmpty();
  }

  @Test
  void fullOuterWithAllMatched() {
    runSpilling(join("plain", "FULL JOIN", "plain"), Tables.ROWS);
  }

  @Test
  void fullOuterWithNoneMatched() {
    runSpilling(join("plain", "FULL JOIN", "strangers"), 2 * Tables.ROWS);
  }

  @Test
  void rowsOf320000Characters() {
    runSpilling(join("wide", "LEFT JOIN", "wide"), 24);
  }

  @ParameterizedTest
  @ValueSource(strings = {"EXISTS", "NOT EXISTS"})
  void semiAndAntiJoin(String test) {
    // The second condition keeps the payload in the build side.
    String query =
        "SELECT * FROM plain r WHERE %s (SELECT 1 FROM evens s WHERE r.%s = s.%2$s AND r.payload <> s.payload)"
            .formatted(test, key);

    runSpilling(query, Tables.ROWS / 2);
  }

  @Test
  void incompressibleRowsHardlyGrow() {
    Job job = run(join("incompressible", "JOIN", "incompressible"), 2000);

    assertThat(job.spillMethods).isNotEmpty().doesNotContain(Frames.FOREIGN);
    long rawBytes = job.added("spill.rawBytes");
    assertThat(job.added("spill.storedBytes")).isBetween(rawBytes / 2, rawBytes + rawBytes / 1000);
  }

  private String join(String probe, String kind, String build) {
    return "SELECT /*+ SHUFFLE_HASH(s) */ * FROM %s r %s %s s ON r.%s = s.%4$s"
        .formatted(probe, kind, build, key);
  }

  private static Job runSpilling(String query, int rowCount) {
    Job job = run(query, rowCount);
    job.assertSpilledWith(Codec.current());
    return job;
  }

  private static Job run(String query, int rowCount) {
    String otherJoins = "SortMergeJoin,NestedLoopJoin";
    List<String> expected =
        Cluster.sharedStock()
            .job()
            .set("table.exec.disabled-operators", otherJoins)
            .sql(query)
            .rows();

    Job job = Cluster.shared().job().set("table.exec.disabled-operators", otherJoins).sql(query);

    assertThat(job.rows()).hasSize(rowCount).isEqualTo(expected);
    assertThat(job.log.linesWith("Initialize hash table")).isNotEmpty();
    return job;
  }
}
