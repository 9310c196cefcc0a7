import org.apache.spark.sql.SparkSession;

/** Prints the answer of a join that shuffles and spills through the plugin. */
public final class SparkJoin {
  private static final String SIDE =
      "(SELECT id, CONCAT('item ', id % 300) AS item FROM RANGE(1, 20001, 1, 2))";

  public static void main(String[] unused) {
    try (SparkSession spark =
        SparkSession.builder()
            .master("local[1]")
            .config("spark.plugins", "io.spillpack.spark.SpillpackPlugin")
            .config("spark.ui.enabled", false)
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.driver.bindAddress", "127.0.0.1")
            .config("spark.sql.autoBroadcastJoinThreshold", -1)
            .config("spark.sql.shuffle.partitions", 1)
            .config("spark.shuffle.spill.numElementsForceSpillThreshold", 5000)
            .getOrCreate()) {
      String join = SIDE + " a JOIN " + SIDE + " b USING (id) WHERE a.item >= b.item";
      System.out.println("answer " + spark.sql("SELECT SUM(id) FROM " + join).head().get(0));
    }
  }
}
