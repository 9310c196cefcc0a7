import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.MiniYARNCluster;

/**
 * Runs YARN with one NodeManager and Spark's shuffle service until it is killed. Its argument is
 * where to write the configuration for clients.
 */
public final class MiniYarn {
  private MiniYarn() {}

  public static void main(String[] arguments) {
    YarnConfiguration conf = new YarnConfiguration();
    conf.set("yarn.nodemanager.aux-services", "spark_shuffle");
    conf.set(
        "yarn.nodemanager.aux-services.spark_shuffle.class",
        "org.apache.spark.network.yarn.YarnShuffleService");
    conf.set(
        "spark.shuffle.push.server.mergedShuffleFileManagerImpl",
        "org.apache.spark.network.shuffle.RemoteBlockPushResolver");
    conf.setBoolean("yarn.nodemanager.disk-health-checker.enable", false);
    conf.setBoolean("yarn.nodemanager.vmem-check-enabled", false);
    conf.set("yarn.scheduler.capacity.root.queues", "default");
    conf.set("yarn.scheduler.capacity.root.default.capacity", "100");

    try (MiniYARNCluster cluster = new MiniYARNCluster("spillpack", 1, 1, 1)) {
      cluster.init(conf);
      cluster.start();
      cluster.waitForNodeManagersToConnect(120_000);
      try (OutputStream site = Files.newOutputStream(Path.of(arguments[0]))) {
        cluster.getConfig().writeXml(site);
      }
      System.out.println("YARN is up");
      Thread.currentThread().join();
    } catch (Exception | LinkageError failure) {
      // YARN's threads would keep a JVM alive that has failed to start.
      failure.printStackTrace();
      System.exit(1);
    }
  }
}
