package io.spillpack.harness.spark;

import io.spillpack.harness.trial.Cluster;
import io.spillpack.harness.trial.Codec;
import io.spillpack.harness.trial.Outcome;
import io.spillpack.harness.trial.Stopwatch;
import io.spillpack.harness.workload.GeneratedTable;
import io.spillpack.harness.workload.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.executor.TaskMetrics;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerStageCompleted;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructType;

/**
 * A Spark that joins by sorting and merging. It is embedded, or with {@code -Dexecutors=true} has
 * two executor JVMs and reads its tables from Parquet. As ever, {@code -Dspark.*} gives it other
 * settings.
 *
 * <p>A JVM runs one task at a time. Two would race for memory, and how much they spilled would vary
 * more from run to run than from codec to codec.
 */
public final class SparkCluster implements Cluster {
  private static final long START_TIMEOUT_MILLIS = 300_000;

  private static final String FIGURE_PREFIX = "spillpack.";

  private static final boolean EXECUTORS = Boolean.getBoolean("executors");

  private final SparkSession spark;

  public static void main(String[] arguments) {
    Cluster.serve(SparkCluster::new);
  }

  private SparkCluster(Codec codec, int memoryMiB) throws IOException {
    SparkConf conf =
        new SparkConf()
            .setAppName("Spillpack demo")
            .set("spark.driver.host", "127.0.0.1")
            .set("spark.ui.enabled", "false")
            .set("spark.sql.datetime.java8API.enabled", "true")
            // One plan under every codec: these would follow the compressed sizes.
            .set("spark.sql.adaptive.enabled", "false")
            .set("spark.sql.autoBroadcastJoinThreshold", "-1")
            .set("spark.sql.shuffle.partitions", "2")
            // The only way to give Spark less than about 100 MiB, whatever the size of its heap.
            .set("spark.testing.memory", Long.toString((long) memoryMiB << 20))
            .set("spark.testing.reservedMemory", "0")
            .set("spark.memory.fraction", "1")
            .set("spark.buffer.pageSize", "256k");
    switch (codec) {
      case NONE ->
          conf.set("spark.shuffle.compress", "false").set("spark.shuffle.spill.compress", "false");
      case LZ4 -> conf.set("spark.io.compression.codec", "lz4");
      case ZSTD -> conf.set("spark.io.compression.codec", "zstd");
      case SPILLPACK -> conf.set("spark.plugins", "io.spillpack.spark.SpillpackPlugin");
    }
    if (EXECUTORS) {
      // Executors start from a Spark home, which is our working directory.
      Files.createDirectories(Path.of("jars"));
      conf.setMaster("local-cluster[2,1,1536]")
          .set("spark.executor.memory", "1536m")
          .set("spark.executor.extraClassPath", System.getProperty("java.class.path"))
          .set("spark.executor.extraJavaOptions", "-XX:+UseSerialGC -Djava.io.tmpdir=.")
          .set("spark.cores.max", "2")
          .set("spark.scheduler.minRegisteredResourcesRatio", "1")
          .set("spark.scheduler.maxRegisteredResourcesWaitingTime", START_TIMEOUT_MILLIS + "ms")
          // Fetch over the network, as executors on two hosts would.
          .set("spark.shuffle.readHostLocalDisk", "false");
    } else {
      conf.setMaster("local[1]");
    }
    spark = SparkSession.builder().config(conf).getOrCreate();
  }

  @Override
  public Outcome run(Workload workload, double scale, Stopwatch stopwatch) throws Exception {
    for (GeneratedTable table : workload.tables()) {
      Dataset<Row> rows =
          spark.createDataFrame(
              generate(workload.name(), table.name(), scale), StructType.fromDDL(table.columns()));
      (EXECUTORS ? stored(rows, table.name() + "-" + scale) : rows)
          .createOrReplaceTempView(table.name());
    }
    Dataset<Row> digest =
        spark
            .sql(workload.queryAt(scale))
            .selectExpr("count(*)", "coalesce(sum(xxhash64(*) % 4294967291), 0)");
    digest.queryExecution().executedPlan();

    Totals totals = new Totals();
    spark.sparkContext().addSparkListener(totals);
    Row answer = stopwatch.time(digest::collectAsList).get(0);
    spark.sparkContext().listenerBus().waitUntilEmpty();
    spark.sparkContext().removeSparkListener(totals);
    return totals.with(answer.getLong(0), answer.getLong(1));
  }

  @Override
  public void stop() {
    spark.stop();
  }

  /** Writes a table to Parquet unless an earlier trial has, and reads it from there. */
  private Dataset<Row> stored(Dataset<Row> rows, String name) {
    String directory = Path.of("tables", name).toAbsolutePath().toString();
    rows.write().mode("ignore").option("parquet.block.size", 1 << 20).parquet(directory);
    return spark.read().schema(rows.schema()).parquet(directory);
  }

  private JavaRDD<Row> generate(String workload, String table, double scale) {
    return JavaSparkContext.fromSparkContext(spark.sparkContext())
        .parallelize(
            IntStream.range(0, GeneratedTable.PARTS).boxed().toList(), GeneratedTable.PARTS)
        .flatMap(part -> Workload.named(workload).table(table).generator().rows(scale, part))
        .map(RowFactory::create);
  }

  /** Adds up Spark's own counts of the bytes that it put into shuffle and spill files. */
  private static final class Totals extends SparkListener {
    private long shuffleBytes;
    private long spillBytes;
    private long codecMemoryBytes;
    private long fallbacks;

    @Override
    public synchronized void onStageCompleted(SparkListenerStageCompleted stage) {
      TaskMetrics metrics = stage.stageInfo().taskMetrics();
      Map<String, Long> figures = figuresOf(stage);
      shuffleBytes += metrics.shuffleWriteMetrics().bytesWritten();
      // Our shuffle writer calls it a spill when it runs short. Stock's puts all in files,
      // unreported.
      spillBytes +=
          figures.isEmpty()
              ? metrics.diskBytesSpilled()
              : figures.getOrDefault("spill.storedBytes", 0L);
      codecMemoryBytes = Math.max(codecMemoryBytes, figures.getOrDefault("peakBufferBytes", 0L));
      fallbacks += figures.getOrDefault("fallbacks", 0L);
    }

    private static Map<String, Long> figuresOf(SparkListenerStageCompleted stage) {
      Map<String, Long> figures = new HashMap<>();
      var accumulators = stage.stageInfo().accumulables().valuesIterator();
      while (accumulators.hasNext()) {
        var accumulator = accumulators.next();
        String name = accumulator.name().getOrElse(() -> "");
        if (name.startsWith(FIGURE_PREFIX)) {
          figures.put(
              name.substring(FIGURE_PREFIX.length()),
              Long.valueOf(accumulator.value().get().toString()));
        }
      }
      return figures;
    }

    synchronized Outcome with(long rows, long digest) {
      Cluster.requireNoFallbacks(fallbacks);
      return new Outcome(rows, digest, shuffleBytes, spillBytes, codecMemoryBytes);
    }
  }
}
