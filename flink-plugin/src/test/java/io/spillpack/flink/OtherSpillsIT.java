package io.spillpack.flink;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.flink.api.common.typeutils.GenericPairComparator;
import org.apache.flink.api.common.typeutils.base.StringComparator;
import org.apache.flink.api.common.typeutils.base.StringSerializer;
import org.apache.flink.runtime.io.disk.iomanager.IOManager;
import org.apache.flink.runtime.operators.hash.MutableHashTable;
import org.apache.flink.runtime.util.RegularToMutableObjectIterator;
import org.apache.flink.util.MutableObjectIterator;
import org.junit.jupiter.api.Test;

/** Every spill but the SQL hash join's. */
class OtherSpillsIT {
  @Test
  void sortInSeveralMergePasses() {
    Job job =
        runInOrder(
            "SELECT * FROM plain ORDER BY name DESC",
            Map.of("table.exec.sort.max-num-file-handles", "2"));

    assertThat(job.producers).anyMatch(name -> name.endsWith(".SortOperator"));
    assertThat(job.added("spill.files")).isGreaterThan(3);
  }

  @Test
  void hashAggregate() {
    Job job =
        runInOrder(
            "SELECT payload, COUNT(*), SUM(id) FROM (TABLE plain UNION ALL TABLE evens) GROUP BY payload",
            Map.of(
                "table.exec.disabled-operators", "SortAgg",
                "table.optimizer.agg-phase-strategy", "ONE_PHASE"));

    assertThat(job.producers).anyMatch(name -> name.contains("HashAggregateWithKeys"));
  }

  /** For each row the frame starts further on, so the buffer is read again from a seek. */
  @Test
  void overWindowSeeksInItsBuffer() {
    String query =
        """
        SELECT id, MIN(payload) OVER (ORDER BY id ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING)
        FROM bigger_than_it_looks WHERE id <= 400""";

    Job job = runInOrder(query, Map.of("table.exec.resource.external-buffer-memory", "32mb"));

    assertThat(job.producers).anyMatch(name -> name.endsWith(".BufferDataOverWindowOperator"));
    assertThat(job.log.linesWith("here spill the reset buffer data")).isNotEmpty();
  }

  @Test
  void sortMergeJoinRescansItsBuffer() {
    String query =
        """
        SELECT /*+ SHUFFLE_MERGE(s) */ *
        FROM (SELECT id / 4 + 42 AS id, name FROM small WHERE id <= 3) r
        JOIN extremely_skewed s ON r.id = s.id""";

    Job job = runInOrder(query, Map.of("table.exec.resource.external-buffer-memory", "128kb"));

    assertThat(job.producers).anyMatch(name -> name.endsWith(".SortMergeJoinOperator"));
    assertThat(job.log.linesWith("here spill the reset buffer data")).isNotEmpty();
  }

  @Test
  void dataStreamSorter() {
    List<String> expected = Cluster.sharedStock().job().stream(Programs::sort).rowsInOrder();

    Job job = Cluster.shared().job().stream(Programs::sort);

    assertThat(job.rowsInOrder()).hasSize(Tables.ROWS).isEqualTo(expected);
    job.assertSpilledWith(Codec.current());
  }

  /** Only the DataSet API of Flink 1.20 plans this table, so the test drives it itself. */
  @Test
  void runtimesHashTable() {
    List<String> expected = new ArrayList<>();
    Job stock = Cluster.sharedStock().job();
    InTask.run(stock, ioManager -> join(ioManager, stock, expected));

    List<String> rows = new ArrayList<>();
    Job job = Cluster.shared().job();
    InTask.run(job, ioManager -> join(ioManager, job, rows));

    assertThat(rows).hasSize(Tables.ROWS / 2).isEqualTo(expected);
    job.assertSpilledWith(Codec.current());
  }

  private static void join(IOManager ioManager, Job job, List<String> matches) throws Exception {
    StringComparator comparator = new StringComparator(true);
    MutableHashTable<String, String> table =
        new MutableHashTable<>(
            StringSerializer.INSTANCE,
            StringSerializer.INSTANCE,
            comparator.duplicate(),
            comparator.duplicate(),
            new GenericPairComparator<>(comparator.duplicate(), comparator.duplicate()),
            Pages.blank(40),
            ioManager);
    table.open(texts(1), texts(2));
    job.inspectSpills();
    while (table.nextRecord()) {
      String match = table.getBuildSideIterator().next();
      if (match != null) {
        matches.add(match);
      }
    }
    table.close();
  }

  private static MutableObjectIterator<String> texts(int step) {
    return new RegularToMutableObjectIterator<>(
        LongStream.rangeClosed(1, Tables.ROWS)
            .mapToObj(row -> Programs.text(row * step))
            .iterator(),
        StringSerializer.INSTANCE);
  }

  private static Job runInOrder(String query, Map<String, String> settings) {
    List<String> expected = Cluster.sharedStock().job().set(settings).sql(query).rowsInOrder();

    Job job = Cluster.shared().job().set(settings).sql(query);

    assertThat(job.rowsInOrder()).isNotEmpty().isEqualTo(expected);
    job.assertSpilledWith(Codec.current());
    return job;
  }
}
