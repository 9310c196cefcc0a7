import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.TableEnvironment;

/** Prints the answer of a hash join that shuffles and spills through the plugin. */
public final class FlinkJoin {
  public static void main(String[] unused) {
    Configuration configuration =
        Configuration.fromMap(
            Map.of(
                "shuffle-service-factory.class", "io.spillpack.flink.SpillpackShuffleServiceFactory",
                "execution.runtime-mode", "batch",
                "parallelism.default", "1",
                "taskmanager.memory.managed.size", "4m",
                "table.exec.resource.external-buffer-memory", "256kb",
                "rest.bind-address", "127.0.0.1",
                "jobmanager.bind-host", "127.0.0.1",
                "taskmanager.bind-host", "127.0.0.1"));
    TableEnvironment tables = TableEnvironment.create(configuration);
    tables.executeSql(
        "CREATE TABLE numbers (id BIGINT) WITH ('connector' = 'datagen', 'number-of-rows' = '20000',"
            + " 'rows-per-second' = '1000000000', 'fields.id.kind' = 'sequence',"
            + " 'fields.id.start' = '1', 'fields.id.end' = '20000')");
    tables.executeSql(
        "CREATE VIEW items AS SELECT id, REPEAT(CAST(id AS STRING), 80) AS item FROM numbers");
    tables
        .executeSql(
            "SELECT /*+ SHUFFLE_HASH(b) */ SUM(a.id) FROM items a JOIN items b"
                + " ON a.id = b.id AND a.item >= b.item")
        .collect()
        .forEachRemaining(row -> System.out.println("answer " + row.getField(0)));
  }
}
