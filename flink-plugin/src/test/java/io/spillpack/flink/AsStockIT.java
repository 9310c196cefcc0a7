package io.spillpack.flink;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.metrics.groups.TaskIOMetricGroup;
import org.apache.flink.streaming.api.datastream.CachedDataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What Flink's scheduler, its metrics and its other jobs see must not change. */
class AsStockIT {
  @Test
  void aStreamingJobReadsWhatABatchJobCached() throws Exception {
    Job job = Cluster.shared().job();
    StreamExecutionEnvironment environment = job.environment();
    CachedDataStream<String> cached =
        environment.fromSequence(1, Tables.ROWS).map(Programs::text, Types.STRING).cache();
    cached.executeAndCollect(2 * Tables.ROWS);
    long cachedBytes = job.added("shuffle.rawBytes");

    environment.setRuntimeMode(RuntimeExecutionMode.STREAMING);
    List<String> rows = cached.map(row -> row, Types.STRING).executeAndCollect(2 * Tables.ROWS);
    cached.invalidate();

    assertThat(cachedBytes).isGreaterThan(150L * Tables.ROWS);
    assertThat(rows.stream().sorted().toList()).isEqualTo(Programs.texts());
  }

  @Test
  void theSchedulerSeesStocksSizes() {
    assertThat(countsOn(Cluster.shared())).isEqualTo(countsOn(Cluster.sharedStock()));
  }

  @Test
  void theSchedulerSeesStocksSizesUnderTheHybridShuffle() {
    try (Cluster stock = Cluster.stock(2, ShuffleIT.HYBRID)) {
      assertThat(countsOn(Cluster.sharedHybrid())).isEqualTo(countsOn(stock));
    }
  }

  /**
   * With 69 bytes more in each of these 16,000 subpartitions, the small side would be too large.
   */
  @Test
  @FullRunOnly
  void aSmallSideIsStillBroadcast() {
    Map<String, String> adaptive = new HashMap<>(ShuffleIT.ADAPTIVE);
    adaptive.put("execution.batch.adaptive.auto-parallelism.max-parallelism", "1000");
    adaptive.put("table.optimizer.join.broadcast-threshold", "1048576");
    Job job =
        Cluster.shared()
            .job()
            .set(adaptive)
            .table(
                (environment, tables) -> {
                  tables.createTemporaryView(
                      "small", environment.fromSequence(1, 1000).setParallelism(16));
                  tables.createTemporaryView(
                      "big", environment.fromSequence(1, 300_000).setParallelism(2));
                  return tables.sqlQuery(
                      "SELECT COUNT(*) FROM big JOIN small ON big.f0 = small.f0");
                });

    assertThat(job.rows()).containsExactly("+I[1000]");
    // Flink 1.20 has no adaptive broadcast join.
    assertThat(job.log.linesWith("small enough")).hasSize(Run.FLINK_1 ? 0 : 1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"batch", "streaming"})
  void tasksHaveStocksMetrics(String mode) {
    Set<String> expected = metricNamesOn(Cluster.sharedStock(), mode);

    Set<String> names = metricNamesOn(Cluster.shared(), mode);

    assertThat(names.removeIf(name -> name.contains(".spillpack.")))
        .isEqualTo(mode.equals("batch"));
    assertThat(names).isEqualTo(expected).anyMatch(name -> name.endsWith(".inputQueueLength"));
    assertThat(names).filteredOn(name -> name.contains(".buffers.")).hasSize(Run.FLINK_1 ? 8 : 0);
  }

  private static Set<String> metricNamesOn(Cluster cluster, String mode) {
    Job job = cluster.job().set("execution.runtime-mode", mode).stream(Programs::gather);
    assertThat(job.rows()).hasSize(Tables.ROWS);
    return Gauges.namesIn(job.id());
  }

  /** Returns what a producer reports when it ends, and the bytes that its consumers counted. */
  private static List<Long> countsOn(Cluster cluster) {
    Job job =
        cluster.job().stream(
            environment ->
                environment
                    .fromSequence(1, 5000)
                    .transform("producer", Types.LONG, new KeepMetrics("producer"))
                    .partitionCustom((Long key, int count) -> (int) (key % (count - 1)), row -> row)
                    .transform("consumer", Types.LONG, new KeepMetrics("consumer"))
                    .setParallelism(3));
    assertThat(job.rows()).hasSize(5000);

    TaskIOMetricGroup producer = KeepMetrics.BY_TASK.remove("producer0");
    List<Long> counts = new ArrayList<>();
    for (var partition : producer.createSnapshot().getResultPartitionBytes().values()) {
      Arrays.stream(partition.getSubpartitionBytes()).forEach(counts::add);
    }
    assertThat(counts).hasSize(3);
    counts.add(producer.getNumBytesOutCounter().getCount());
    counts.add(producer.getNumBuffersOutCounter().getCount());
    for (int index = 0; index < 3; index++) {
      counts.add(KeepMetrics.BY_TASK.remove("consumer" + index).getNumBytesInCounter().getCount());
    }
    return counts;
  }

  /** Passes rows on, and lets the test read its task's counters after the task has gone. */
  private static final class KeepMetrics extends AbstractStreamOperator<Long>
      implements OneInputStreamOperator<Long, Long> {
    static final Map<String, TaskIOMetricGroup> BY_TASK = new ConcurrentHashMap<>();
    private static final long serialVersionUID = 1L;

    private final String name;

    KeepMetrics(String name) {
      this.name = name;
    }

    @Override
    public void open() {
      BY_TASK.put(
          name + getRuntimeContext().getTaskInfo().getIndexOfThisSubtask(),
          getContainingTask().getEnvironment().getMetricGroup().getIOMetricGroup());
    }

    @Override
    public void processElement(StreamRecord<Long> row) {
      output.collect(row);
    }
  }
}
