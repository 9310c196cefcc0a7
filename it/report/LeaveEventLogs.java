import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;

/**
 * For it/report.sh: runs one spilling query in several applications, which leave their event
 * logs in DIRECTORY/logs, each in another form. Then it runs one job with and without the plugin,
 * and logs that to the HDFS at URL.
 */
public final class LeaveEventLogs {
  private static final String QUERY =
      """
      select /*+ repartition(2, customer) */ * from (
        select id, pmod(hash(id), 5000) as customer, concat('item ', pmod(hash(id, 1), 300)) as item
        from range(0, 200000, 1, 2))
      sort by item
      """;

  private static final String PLUGIN = "io.spillpack.spark.SpillpackPlugin";
  private static final String DRY_RUN = "spark.spillpack.dry-run";

  private final Path directory;

  private LeaveEventLogs(Path directory) throws IOException {
    this.directory = directory;
    Files.createDirectories(directory.resolve("logs"));
  }

  public static void main(String[] arguments) throws Exception {
    LeaveEventLogs logs = new LeaveEventLogs(Path.of(arguments[0]));
    logs.runAll();
    logs.runNightly("before", arguments[1], "");
    logs.runNightly("after", arguments[1], PLUGIN);
  }

  private void runNightly(String run, String hdfs, String plugins) throws IOException {
    Map<String, Object> settings =
        Map.of("spark.eventLog.dir", hdfs + "/spark%20logs/eventlog", "spark.plugins", plugins, "spark.sql.adaptive.enabled", true);
    try (SparkSession spark = start("nightly", "zstd", run.equals("after"), settings)) {
      spark.sparkContext().setJobDescription("store");
      spark.sql(QUERY).write().parquet(directory.resolve(run).toString());
      spark.sparkContext().setJobDescription("count");
      spark.sql(QUERY).count();
    }
  }

  private void runAll() throws Exception {
    try (SparkSession spark = start("stock", "plain", false, Map.of())) {
      query(spark);
    }
    try (SparkSession spark =
        start("dry", "snappy", false, Map.of("spark.plugins", PLUGIN, DRY_RUN, true))) {
      query(spark);
      copyLogInProgress(spark);
    }
    try (SparkSession spark = start("on", "lz4", false, Map.of("spark.plugins", PLUGIN))) {
      query(spark);
      copyLogInProgress(spark);
    }
    try (SparkSession spark = start("both", "zstd", true, Map.of("spark.plugins", PLUGIN))) {
      query(spark);
      // Enough of the log for Spark to start another file between the queries.
      spark.sparkContext().setJobDescription("long ".repeat(1 << 20));
      spark.range(1).count();
      spark.sparkContext().setJobDescription(null);
      spark.conf().set(DRY_RUN, true);
      query(spark);
      copyLogInProgress(spark);
    }
  }

  private SparkSession start(String name, String codec, boolean rolling, Map<String, Object> more) {
    return SparkSession.builder()
        .appName(name)
        .master("local[1]")
        .config("spark.ui.enabled", false)
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.driver.bindAddress", "127.0.0.1")
        .config("spark.sql.adaptive.enabled", false)
        .config("spark.shuffle.spill.numElementsForceSpillThreshold", 60_000)
        .config("spark.eventLog.enabled", true)
        .config("spark.eventLog.dir", directory.resolve("logs").toString())
        .config("spark.eventLog.compress", !codec.equals("plain"))
        .config("spark.eventLog.compression.codec", codec.equals("plain") ? "zstd" : codec)
        .config("spark.eventLog.rolling.enabled", rolling)
        .config("spark.eventLog.rolling.maxFileSize", "10m")
        .config(more)
        .getOrCreate();
  }

  private static void query(SparkSession spark) {
    spark.sql(QUERY).write().format("noop").mode("append").save();
  }

  /** Keeps the application's log as it is now, in DIRECTORY/running. */
  private void copyLogInProgress(SparkSession spark) throws Exception {
    // Spark's lz4 holds back its last block, so a job that writes nothing pushes the query out.
    spark.sparkContext().setJobDescription("long ".repeat(1 << 14));
    spark.range(1).collectAsList();
    spark.sparkContext().listenerBus().waitUntilEmpty();
    String id = spark.sparkContext().applicationId();
    Path logs = directory.resolve("logs");
    try (Stream<Path> paths = Files.walk(logs)) {
      for (Path file : paths.filter(Files::isRegularFile).toList()) {
        if (file.toString().contains(id)) {
          Path copy = directory.resolve("running").resolve(logs.relativize(file));
          Files.createDirectories(copy.getParent());
          Files.copy(file, copy);
        }
      }
    }
  }
}
