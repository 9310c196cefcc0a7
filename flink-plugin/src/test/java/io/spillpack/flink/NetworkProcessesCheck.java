package io.spillpack.flink;

import static org.assertj.core.api.Assertions.assertThat;

import io.spillpack.flink.Processes.TaskManager;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/** Streaming jobs between TaskManagers that are processes. CI names it; `mvn verify` does not. */
class NetworkProcessesCheck {
  private static final Map<String, String> PLUGIN =
      Map.of(
          Cluster.FACTORY,
          SpillpackShuffleServiceFactory.class.getName(),
          "spillpack.network.codec",
          "auto");

  private static final long ROWS = 600_000;

  /** It has the log of each process. */
  @TempDir(cleanup = CleanupMode.ON_SUCCESS)
  Path directory;

  @Test
  void aJobSurvivesDamageBothWaysAndALostTaskManagerWhoseSuccessorIsStock() throws Exception {
    try (Processes cluster = new Processes(directory, Map.of());
        StreamingJob job = new StreamingJob(ROWS, directory).withRestarts().inBursts()) {
      Rest rest = cluster.rest;
      TaskManager first = cluster.addTaskManager(PLUGIN);
      TaskManager second = cluster.addTaskManager(PLUGIN);
      cluster.awaitTaskManagers(2);
      job.submitTo(rest.address()).awaitCheckpoint();
      assertCompresses(rest);

      first.link().damagesResponse.set(true);
      Await.until("the damage to be found", () -> rest.network("damagedConnections") == 1);
      awaitRecovery(rest, job, "Spillpack found damage on the connection");

      second.link().damagesRequest.set(true);
      Await.until("the damage to be found", () -> rest.network("damagedConnections") == 2);
      awaitRecovery(rest, job, "Fatal error at remote task manager");

      second.process().destroyForcibly();
      cluster.addTaskManager(Map.of());
      // Not by the metrics, which stand still for minutes if they were asked of a killed process.
      Await.until(
          "a connection with the stock one",
          () -> Files.readString(first.log()).contains("stays uncompressed and unchecked"));
      job.hurry().assertRightAnswer();
    }
  }

  /** A checkpoint that was under way may still complete, and the REST API shows failures late. */
  private static void awaitRecovery(Rest rest, StreamingJob job, String cause) throws Exception {
    Await.until("the failure '" + cause + "'", () -> rest.failuresOf(job.id()).contains(cause));
    job.awaitCheckpoint();
  }

  @FullRunOnly
  @Test
  void aCheckpointOfAJobUnderTlsIsRestoredOnStockAtAnotherParallelism() throws Exception {
    Path checkpoint;
    try (Processes cluster = new Processes(directory, tls());
        StreamingJob job = new StreamingJob(ROWS, directory)) {
      cluster.addTaskManager(PLUGIN);
      TaskManager second = cluster.addTaskManager(PLUGIN);
      cluster.awaitTaskManagers(2);
      job.withRestarts().submitTo(cluster.rest.address()).awaitCheckpoint();
      assertCompresses(cluster.rest);
      assertThat(cluster.rest.failuresOf(job.id())).isEqualTo("[]");

      // That TLS is the first to notice shows that it is on, and that it lies below Spillpack.
      second.link().damagesResponse.set(true);
      Await.until("a failure", () -> cluster.rest.failuresOf(job.id()).contains("javax.net.ssl"));
      job.awaitCheckpoint();
      checkpoint = job.cancel();
      assertThat(cluster.rest.inFlightBytes(job.id())).isPositive();
    }
    try (Cluster stock = Cluster.stock(3, Map.of());
        StreamingJob job = new StreamingJob(ROWS, directory).restoring(checkpoint, 3)) {
      job.hurry().submitTo(stock.restAddress()).assertRightAnswer();
    }
  }

  /** Damage every quarter of a minute makes the connections, and their streams, start anew. */
  @FullRunOnly
  @Test
  void memoryStaysFlatForTenMinutes() throws Exception {
    try (Processes cluster = new Processes(directory, Map.of());
        StreamingJob job = new StreamingJob(10 * ROWS, directory).withRestarts().inBursts()) {
      List<TaskManager> pair =
          List.of(cluster.addTaskManager(PLUGIN), cluster.addTaskManager(PLUGIN));
      cluster.awaitTaskManagers(2);
      job.set("execution.checkpointing.interval", "2 s").submitTo(cluster.rest.address());
      List<Long> residentMiB = new ArrayList<>();
      for (int quarter = 0; quarter < 40; quarter++) {
        Thread.sleep(15_000);
        residentMiB.add(residentMiB(pair.get(0)) + residentMiB(pair.get(1)));
        pair.get(quarter % 2).link().damagesResponse.set(true);
      }
      System.out.println("Resident MiB of both TaskManagers, every 15 s: " + residentMiB);

      assertCompresses(cluster.rest);
      assertThat(cluster.rest.network("damagedConnections")).isGreaterThan(30);
      // The first minutes compile code. After them, streams that leaked would take about 50 MiB.
      assertThat(Collections.min(residentMiB.subList(32, 40)))
          .isLessThan(Collections.max(residentMiB.subList(8, 16)) + 16);
      job.hurry().assertRightAnswer();
    }
  }

  private static void assertCompresses(Rest rest) throws IOException {
    Await.until(
        "both methods to be used",
        () -> rest.network("blocks.stream") > 100 && rest.network("blocks.rows") > 0);
    assertThat(rest.network("sentBytes")).isLessThan(rest.network("rawBytes") / 2);
    assertThat(rest.network("fallbacks")).isZero();
  }

  private static long residentMiB(TaskManager taskManager) throws IOException {
    Path status = Path.of("/proc", Long.toString(taskManager.process().pid()), "status");
    try (Stream<String> lines = Files.lines(status)) {
      String line = lines.filter(each -> each.startsWith("VmRSS:")).findFirst().orElseThrow();
      return Long.parseLong(line.replaceAll("\\D", "")) / 1024;
    }
  }

  private Map<String, String> tls() throws Exception {
    String store = directory.resolve("internal.p12").toString();
    String password = "for-this-test";
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
    command.addAll(
        List.of("-genkeypair", "-keyalg", "RSA", "-keysize", "2048", "-dname", "CN=flink"));
    // Flink 2.3 checks the names of its peers.
    command.addAll(List.of("-ext", "SAN=dns:localhost,ip:127.0.0.1"));
    command.addAll(List.of("-keystore", store, "-storepass", password));
    assertThat(new ProcessBuilder(command).start().waitFor()).isZero();
    String prefix = "security.ssl.internal.";
    return Map.of(
        prefix + "enabled",
        "true",
        prefix + "keystore",
        store,
        prefix + "truststore",
        store,
        prefix + "keystore-password",
        password,
        prefix + "key-password",
        password,
        prefix + "truststore-password",
        password,
        // Newer JDKs refuse the cipher that older Flinks default to.
        "security.ssl.algorithms",
        "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256");
  }
}
