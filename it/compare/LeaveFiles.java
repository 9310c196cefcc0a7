import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.stream.Stream;
import org.apache.spark.api.java.function.ForeachPartitionFunction;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * For it/compare.sh: has a stock Spark shuffle and spill under lz4 and under zstd, and keeps
 * its files in DIRECTORY/lz4 and DIRECTORY/zstd.
 */
public final class LeaveFiles {
  private static final String QUERY =
      """
      select /*+ repartition(50, customer) */ * from (
        select id, pmod(hash(id), 5000) as customer, concat('item ', pmod(hash(id, 1), 300)) as item,
          cast(pmod(hash(id, 2), 10000) / 100 as decimal(10, 2)) as price
        from range(0, 200000, 1, 2))
      """;

  public static void main(String[] arguments) throws IOException {
    for (String codec : new String[] {"lz4", "zstd"}) {
      String local = arguments[0] + "/local-" + codec;
      String kept = arguments[0] + "/" + codec;
      try (SparkSession spark =
          SparkSession.builder()
              .master("local[1]")
              .config("spark.ui.enabled", false)
              .config("spark.driver.host", "127.0.0.1")
              .config("spark.driver.bindAddress", "127.0.0.1")
              .config("spark.local.dir", local)
              .config("spark.io.compression.codec", codec)
              .config("spark.shuffle.spill.numElementsForceSpillThreshold", 60_000)
              .getOrCreate()) {
        // A spill is deleted when its task ends, so the sorting task itself must keep it.
        spark
            .sql(QUERY)
            .coalesce(1)
            .sortWithinPartitions("item")
            .foreachPartition((ForeachPartitionFunction<Row>) rows -> keep(rows, local, kept));
      }
    }
  }

  private static void keep(Iterator<Row> sorted, String local, String kept) throws IOException {
    // Spark sorts, and so spills, when it is asked for the first row.
    if (!sorted.hasNext()) {
      throw new IOException("the query gave no rows");
    }
    Files.createDirectories(Path.of(kept));
    try (Stream<Path> paths = Files.walk(Path.of(local))) {
      for (Path file : paths.filter(Files::isRegularFile).toList()) {
        Files.copy(file, Path.of(kept).resolve(file.getFileName()));
      }
    }
  }
}
