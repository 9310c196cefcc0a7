package io.spillpack.harness.spark;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.spillpack.harness.trial.Cluster;
import io.spillpack.harness.trial.QueryTrial;
import io.spillpack.harness.workload.GeneratedTable;
import io.spillpack.harness.workload.Workload;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.executor.TaskMetrics;
import org.apache.spark.scheduler.AccumulableInfo;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;

/**
 * An embedded Spark that runs a {@link QueryTrial} for each line of its input, one task at a time.
 * It keeps its tables as Parquet under {@code -Dtables}, and takes its settings as {@code
 * -Dspark.*}.
 */
public final class QuerySession {
  private final SparkSession spark;
  private final int memoryMiB;
  private final Map<QueryTrial, JavaRDD<InternalRow>> lastStages = new HashMap<>();
  private final Map<String, Path> views = new HashMap<>();

  private QuerySession(int memoryMiB) {
    this.memoryMiB = memoryMiB;
    SparkSession.Builder builder =
        SparkSession.builder()
            .master("local[1]")
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.ui.enabled", false)
            .config("spark.sql.datetime.java8API.enabled", true)
            // A task's CPU time would leave out the threads that read ahead.
            .config("spark.unsafe.sorter.spill.read.ahead.enabled", false);
    if (memoryMiB != QueryTrial.SPARKS_OWN_MEMORY) {
      builder
          .config("spark.testing.memory", (long) memoryMiB << 20)
          .config("spark.testing.reservedMemory", 0)
          .config("spark.memory.fraction", 1)
          .config("spark.buffer.pageSize", ((long) memoryMiB << 20) / 64);
    }
    this.spark = builder.getOrCreate();
  }

  /** It ends the JVM, since Spark leaves threads that would not. */
  @SuppressWarnings("CatchAndPrintStackTrace")
  public static void main(String[] arguments) {
    try {
      serve(new BufferedReader(new InputStreamReader(System.in, UTF_8)));
      System.exit(0);
    } catch (Throwable failure) {
      failure.printStackTrace();
      System.exit(1);
    }
  }

  private static void serve(BufferedReader requests) throws Exception {
    String line = requests.readLine();
    while (line != null) {
      QuerySession session = new QuerySession(QueryTrial.parse(line).memoryMiB());
      do {
        System.out.println(Cluster.MEASURED + session.run(QueryTrial.parse(line)).format());
        line = requests.readLine();
      } while (line != null && QueryTrial.parse(line).memoryMiB() == session.memoryMiB);
      session.spark.stop();
    }
  }

  private QueryTrial.Result run(QueryTrial trial) throws Exception {
    List<String> words = List.of(trial.query().split("\\W+"));
    for (String workload : trial.workloads()) {
      for (GeneratedTable table : Workload.named(workload).tables()) {
        if (words.contains(table.name())) {
          register(workload, table, trial.scale());
        }
      }
    }
    Totals totals = new Totals();
    spark.sparkContext().listenerBus().waitUntilEmpty();
    spark.sparkContext().addSparkListener(totals);
    long start = System.nanoTime();
    long answer = trial.whole() ? collect(trial) : runLastStage(trial);
    double seconds = (System.nanoTime() - start) / 1e9;
    spark.sparkContext().listenerBus().waitUntilEmpty();
    spark.sparkContext().removeSparkListener(totals);
    return totals.with(answer, seconds);
  }

  private long collect(QueryTrial trial) {
    return spark.sql(trial.query()).collectAsList().stream()
        .mapToLong(row -> row.toString().hashCode())
        .sum();
  }

  /** Only the first run, which is a warm-up, pays for hashing the rows. */
  private long runLastStage(QueryTrial trial) {
    boolean hashes = !lastStages.containsKey(trial);
    return lastStages
        .computeIfAbsent(
            trial, unused -> spark.sql(trial.query()).queryExecution().toRdd().toJavaRDD())
        .mapPartitions(rows -> List.of(digest(rows, hashes)).iterator())
        .reduce(Long::sum);
  }

  private static long digest(Iterator<InternalRow> rows, boolean hashes) {
    long sum = 0;
    while (rows.hasNext()) {
      InternalRow row = rows.next();
      sum += hashes ? row.hashCode() : 1;
    }
    return sum;
  }

  /** Two workloads may each have a table of one name, so the columns are part of its path. */
  private void register(String workload, GeneratedTable table, double scale) {
    String name = table.name();
    Path directory =
        Path.of(
            System.getProperty("tables"),
            "%s-%x-%s".formatted(name, table.columns().hashCode(), scale));
    if (directory.equals(views.put(name, directory))) {
      return;
    }
    StructType schema = StructType.fromDDL(table.columns());
    if (!directory.resolve("_SUCCESS").toFile().exists()) {
      List<Integer> parts = IntStream.range(0, GeneratedTable.PARTS).boxed().toList();
      JavaRDD<Object[]> rows =
          JavaSparkContext.fromSparkContext(spark.sparkContext())
              .parallelize(parts, parts.size())
              .flatMap(part -> Workload.named(workload).table(name).generator().rows(scale, part));
      spark
          .createDataFrame(rows.map(RowFactory::create), schema)
          .write()
          .mode("overwrite")
          .parquet(directory.toString());
    }
    spark.read().schema(schema).parquet(directory.toString()).createOrReplaceTempView(name);
  }

  private static final class Totals extends SparkListener {
    private long taskNanos;
    private long joinNanos;
    private long spillBytes;
    private long peakBytes;
    private long shuffleBytes;
    private long runMillis;
    private long writeNanos;
    private long waitMillis;
    private long sortMillis;

    @Override
    public synchronized void onTaskEnd(SparkListenerTaskEnd task) {
      TaskMetrics metrics = task.taskMetrics();
      taskNanos += metrics.executorCpuTime();
      spillBytes += metrics.diskBytesSpilled();
      shuffleBytes += metrics.shuffleWriteMetrics().bytesWritten();
      runMillis += metrics.executorRunTime();
      writeNanos += metrics.shuffleWriteMetrics().writeTime();
      waitMillis += metrics.shuffleReadMetrics().fetchWaitTime();
      for (var all = task.taskInfo().accumulables().iterator(); all.hasNext(); ) {
        AccumulableInfo metric = all.next();
        if (metric.name().contains("sort time")) {
          sortMillis += (Long) metric.update().get();
        }
      }
      if (metrics.shuffleReadMetrics().recordsRead() > 0) {
        joinNanos += metrics.executorCpuTime();
        peakBytes = Math.max(peakBytes, metrics.peakExecutionMemory());
      }
    }

    synchronized QueryTrial.Result with(long answer, double seconds) {
      return new QueryTrial.Result(
          answer,
          seconds,
          taskNanos / 1e9,
          joinNanos / 1e9,
          spillBytes,
          peakBytes,
          shuffleBytes,
          new QueryTrial.TaskTime(
              runMillis / 1e3, writeNanos / 1e9, waitMillis / 1e3, sortMillis / 1e3));
    }
  }
}
