import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.StorageLevels;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.storage.RDDBlockId;

/**
 * Makes Spark load its codec on two threads whose class loader does not see the jars of {@code
 * --jars}, and prints what happens. The CI step {@code install} submits it.
 */
public final class ClassLoaderTraps {
  private ClassLoaderTraps() {}

  public static void main(String[] arguments) throws Exception {
    try (SparkSession spark = SparkSession.builder().getOrCreate()) {
      System.out.println("replicas: " + replicateToAnIdleExecutor(spark));
      System.out.println("common pool: " + workOnTheCommonPool(spark));
    }
  }

  private static int replicateToAnIdleExecutor(SparkSession spark) throws Exception {
    JavaSparkContext context = JavaSparkContext.fromSparkContext(spark.sparkContext());
    var blocks = spark.sparkContext().env().blockManager().master();
    // An executor counts as registered before it can take a block. The driver is the third.
    while (blocks.getMemoryStatus().size() < 3) {
      Thread.sleep(50);
    }
    JavaRDD<Integer> cached =
        context.parallelize(List.of(1, 2, 3), 1).persist(StorageLevels.MEMORY_ONLY_2);
    cached.count();
    return blocks.getLocations(new RDDBlockId(cached.id(), 0)).size();
  }

  private static String workOnTheCommonPool(SparkSession spark) {
    // Not supplyAsync, which on two cores starts a thread of its own.
    CompletableFuture<String> result = new CompletableFuture<>();
    ForkJoinPool.commonPool()
        .execute(
            () -> {
              try {
                spark.range(0, 3, 1, 1).write().parquet("written");
                var rows = spark.read().parquet("written").as(Encoders.LONG()).collectAsList();
                var context = JavaSparkContext.fromSparkContext(spark.sparkContext());
                result.complete(rows + " " + context.broadcast("shared").value());
              } catch (Throwable failure) {
                result.complete(failure.toString());
              }
            });
    return result.join();
  }
}
