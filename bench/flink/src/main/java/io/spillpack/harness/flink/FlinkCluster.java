package io.spillpack.harness.flink;

import io.spillpack.harness.trial.Cluster;
import io.spillpack.harness.trial.Codec;
import io.spillpack.harness.trial.Estimate;
import io.spillpack.harness.trial.Outcome;
import io.spillpack.harness.trial.Stopwatch;
import io.spillpack.harness.workload.GeneratedTable;
import io.spillpack.harness.workload.Workload;
import java.io.File;
import java.util.Map;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.ExternalTypeInfo;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.apache.flink.table.types.utils.TypeConversions;
import org.apache.flink.types.Row;

/**
 * An embedded Flink with two slots, which joins with the hybrid hash join alone. With {@code
 * -Dexecutors=true} each slot has its own TaskManager, so that the shuffle crosses the network.
 * {@code -Dflink.KEY=VALUE} gives it other settings.
 */
public final class FlinkCluster implements Cluster {
  private static final String SETTING_PREFIX = "flink.";
  private static final int SLOTS = 2;

  private final Configuration configuration = new Configuration();
  private final MiniCluster cluster;

  public static void main(String[] arguments) {
    Cluster.serve(FlinkCluster::new);
  }

  public FlinkCluster(Codec codec, int memoryMiB) throws Exception {
    int taskManagers = Boolean.getBoolean("executors") ? SLOTS : 1;
    set("jobmanager.bind-host", "127.0.0.1");
    set("taskmanager.bind-host", "127.0.0.1");
    set("taskmanager.host", "127.0.0.1");
    set("rest.bind-address", "127.0.0.1");
    set("rest.bind-port", "0");
    set("metrics.reporter.demo.factory.class", Gauges.class.getName());
    set("taskmanager.memory.managed.size", (memoryMiB << 10) / taskManagers + "k");
    set("execution.runtime-mode", "batch");
    set("parallelism.default", Integer.toString(SLOTS));
    set("pipeline.object-reuse", "true");
    // One plan under every codec, in which every join is a hash join over a shuffle.
    set("jobmanager.scheduler", "Default");
    set("table.exec.disabled-operators", "NestedLoopJoin,SortMergeJoin");
    set("table.optimizer.join.broadcast-threshold", "-1");
    set("table.optimizer.adaptive-broadcast-join.strategy", "none");
    set("table.optimizer.skewed-join-optimization.strategy", "none");
    switch (codec) {
      case NONE -> {
        set("taskmanager.network.compression.codec", "NONE");
        set("table.exec.spill-compression.enabled", "false");
      }
      case LZ4 -> set("taskmanager.network.compression.codec", "LZ4");
      case ZSTD -> set("taskmanager.network.compression.codec", "ZSTD");
      case SPILLPACK ->
          set("shuffle-service-factory.class", "io.spillpack.flink.SpillpackShuffleServiceFactory");
    }
    for (String property : System.getProperties().stringPropertyNames()) {
      if (property.startsWith(SETTING_PREFIX)) {
        set(property.substring(SETTING_PREFIX.length()), System.getProperty(property));
      }
    }
    cluster =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(configuration)
                .setNumTaskManagers(taskManagers)
                .setNumSlotsPerTaskManager(SLOTS / taskManagers)
                .build());
    cluster.start();
  }

  /** Changes a setting. Once the cluster has started, this reaches only the jobs that follow. */
  public void set(String key, String value) {
    configuration.setString(key, value);
  }

  @Override
  public Outcome run(Workload workload, double scale, Stopwatch stopwatch) throws Exception {
    JobGraph job = plan(workload, scale);
    try (FileWrites writes = new FileWrites()) {
      JobExecutionResult result = stopwatch.time(() -> cluster.executeJobBlocking(job));
      Map<String, Long> bytes = writes.stop();
      Cluster.requireNoFallbacks(
          Gauges.total("spill.fallbacks") + Gauges.total("shuffle.fallbacks"));
      return new Outcome(
          result.<Long>getAccumulatorResult(DigestSink.ROWS),
          result.<Long>getAccumulatorResult(DigestSink.DIGEST),
          inDirectories("flink-netty-shuffle-", bytes),
          inDirectories("flink-io-", bytes),
          Gauges.total("spill.peakBufferBytes"),
          new Estimate(
              figure(result, "shuffle.stockBytes"),
              figure(result, "spill.stockBytes"),
              figure(result, "shuffle.estimateTimeMs") + figure(result, "spill.estimateTimeMs")));
    }
  }

  /** Returns one of Spillpack's accumulators, or 0 if the job has none of that name. */
  private static long figure(JobExecutionResult result, String name) {
    return (Long) result.getAllAccumulatorResults().getOrDefault("spillpack." + name, 0L);
  }

  @Override
  public void stop() throws Exception {
    cluster.close();
  }

  private JobGraph plan(Workload workload, double scale) {
    StreamExecutionEnvironment environment =
        StreamExecutionEnvironment.getExecutionEnvironment(configuration);
    StreamTableEnvironment tables = StreamTableEnvironment.create(environment);
    for (GeneratedTable table : workload.tables()) {
      tables.createTemporaryView(
          table.name(), generate(environment, workload.name(), table, scale));
    }
    var result = tables.sqlQuery(workload.query());
    DataType type = result.getResolvedSchema().toPhysicalRowDataType();
    tables
        .<RowData>toDataStream(result, type.toInternal())
        .flatMap(new DigestSink((RowType) type.getLogicalType()))
        .sinkTo(new DiscardingSink<>());
    return environment.getStreamGraph().getJobGraph();
  }

  private static DataStream<Row> generate(
      StreamExecutionEnvironment environment, String workload, GeneratedTable table, double scale) {
    String name = table.name();
    FlatMapFunction<Long, Row> generator =
        (part, rows) ->
            Workload.named(workload)
                .table(name)
                .generator()
                .rows(scale, part.intValue())
                .forEachRemaining(values -> rows.collect(Row.of(values)));
    String rowType = "ROW<" + table.columns().replace(" BINARY", " BYTES") + ">";
    DataType type =
        TypeConversions.fromLogicalToDataType(
            LogicalTypeParser.parse(rowType, FlinkCluster.class.getClassLoader()));
    return environment
        .fromSequence(0, GeneratedTable.PARTS - 1)
        .flatMap(generator, ExternalTypeInfo.<Row>of(type));
  }

  private static long inDirectories(String prefix, Map<String, Long> bytesByFile) {
    return bytesByFile.entrySet().stream()
        .filter(file -> file.getKey().contains(File.separator + prefix))
        .mapToLong(Map.Entry::getValue)
        .sum();
  }
}
