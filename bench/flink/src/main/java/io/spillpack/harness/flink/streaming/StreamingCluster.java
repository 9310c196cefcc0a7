package io.spillpack.harness.flink.streaming;

import io.spillpack.harness.flink.Gauges;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/**
 * An embedded Flink with two TaskManagers of one slot each, so that half of a job's bids cross the
 * network. At most one cluster with Spillpack may run at a time, since its metrics are the JVM's.
 */
public final class StreamingCluster implements AutoCloseable {
  static final int TASK_MANAGERS = 2;

  private final MiniCluster cluster;

  /** Takes the settings of Spillpack. With none, the cluster does not have the plugin. */
  public StreamingCluster(Map<String, String> spillpack) throws Exception {
    Configuration configuration = Configuration.fromMap(spillpack);
    for (String host : List.of("jobmanager", "taskmanager")) {
      configuration.setString(host + ".bind-host", "127.0.0.1");
    }
    configuration.setString("taskmanager.host", "127.0.0.1");
    configuration.setString("rest.bind-address", "127.0.0.1");
    configuration.setString("rest.bind-port", "0");
    if (!spillpack.isEmpty()) {
      configuration.setString(
          "shuffle-service-factory.class", "io.spillpack.flink.SpillpackShuffleServiceFactory");
      configuration.setString("metrics.reporter.bench.factory.class", Gauges.class.getName());
    }
    cluster =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(configuration)
                .setNumTaskManagers(TASK_MANAGERS)
                .setNumSlotsPerTaskManager(1)
                .build());
    cluster.start();
  }

  /** Returns a metric of the network, such as {@code sentBytes}, summed over the TaskManagers. */
  public static long metric(String name) {
    return Gauges.total("network." + name);
  }

  /** Runs a query at a steady rate, with Flink's default of 100 ms between flushes. */
  public void run(StreamingQuery query, int bids, int bidsPerSecond) throws Exception {
    try (RunningJob job = start(query, 100)) {
      job.runUntil(bids, bidsPerSecond);
    }
  }

  /** Starts a job that is paused. */
  RunningJob start(StreamingQuery query, int bufferTimeoutMillis) throws Exception {
    StreamExecutionEnvironment environment = new StreamExecutionEnvironment(new Configuration());
    environment.setParallelism(TASK_MANAGERS).setBufferTimeout(bufferTimeoutMillis);
    environment.getConfig().enableObjectReuse();
    Meter meter = Meter.create();
    query.addTo(environment, meter);
    JobID id = cluster.submitJob(environment.getStreamGraph().getJobGraph()).get().getJobID();
    return new RunningJob(cluster, id, meter);
  }

  @Override
  public void close() throws Exception {
    cluster.close();
  }
}
