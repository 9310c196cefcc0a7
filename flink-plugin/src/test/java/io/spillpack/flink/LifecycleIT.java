package io.spillpack.flink;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.UnixOperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import javax.management.JMException;
import javax.management.ObjectName;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.runtime.io.disk.iomanager.BlockChannelReader;
import org.apache.flink.runtime.io.disk.iomanager.BlockChannelWriter;
import org.apache.flink.runtime.io.disk.iomanager.IOManager;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tasks that end badly. {@link Job#end} checks after each that no spill file is left. */
class LifecycleIT {
  @Test
  void aFailedJoinLeavesNothing() {
    Job job =
        Cluster.shared()
            .job()
            .atFirstRow(
                () -> {
                  throw new IOException("a user's function failed");
                })
            .sql(Tables.SPILLING_JOIN);

    assertThat(job.failure()).contains("a user's function failed");
    job.assertSpilledWith(Codec.current());
  }

  @Test
  void aCancelledJoinLeavesNothing() {
    CompletableFuture<Void> spilled = new CompletableFuture<>();
    Job job = Cluster.shared().job().atFirstRow(() -> hangAfter(spilled)).sql(Tables.SPILLING_JOIN);
    Await.result(spilled);

    cancel(Cluster.shared(), job);

    job.assertSpilledWith(Codec.current());
  }

  @Test
  void fiftyJobsCancelledInMidSpillLeakNothing() throws IOException, JMException {
    Cluster cluster = Cluster.shared();
    List<WeakReference<IOManager>> tasks = new ArrayList<>();
    cancelInMidSpill(cluster, tasks, 10);
    Usage warm = Usage.now();

    cancelInMidSpill(cluster, tasks, 40);

    Usage after = Usage.now();
    // Each job had 20 files open, with a block buffer in each.
    assertThat(after.descriptors).isLessThan(warm.descriptors + 40);
    assertThat(after.spillThreads).isLessThanOrEqualTo(4);
    assertThat(after.zstdContexts).isLessThan(warm.zstdContexts + 8);
    if (Codec.methodsOf(Codec.current()).contains("zstd")) {
      assertThat(warm.zstdContexts).as("the contexts that are counted").isPositive();
    }
    assertThat(after.heapBytes).isLessThan(warm.heapBytes + (40L << 20));
    assertThat(after.residentBytesOffHeap).isLessThan(warm.residentBytesOffHeap + (200L << 20));
    assertThat(tasks).filteredOn(task -> task.get() != null).hasSizeLessThan(10);
    // The threads of each job's client end after the job does.
    Await.until("the threads to level off", () -> Usage.allThreads() < warm.threads + 40);
  }

  /** A stage's partitions stay until the next has read them, and a function may hold a model. */
  @ParameterizedTest
  @CsvSource({"false, false", "false, true", "true, false"})
  void aPartitionDoesNotKeepTheFunctionsOfItsFinishedTask(boolean isHybrid, boolean isDryRun) {
    Cluster cluster = isHybrid ? Cluster.sharedHybrid() : Cluster.shared();
    CompletableFuture<Void> reading = new CompletableFuture<>();
    Job job =
        cluster
            .job()
            .set("spillpack.dry-run", Boolean.toString(isDryRun))
            .set("parallelism.default", "1")
            .atFirstRow(() -> hangAfter(reading))
            .stream(
                environment ->
                    environment.fromSequence(1, 10).rebalance().map(new Watched()).rebalance());
    try {
      Await.result(reading);
      Await.until(
          "the finished function to be collected",
          () -> {
            System.gc();
            return Watched.running.get() == null;
          });
    } finally {
      cancel(cluster, job);
    }
  }

  @Test
  void aJobRecoversWhenItsTaskManagerStopsInMidSpill() {
    List<String> expected = Tables.stockRows(Tables.SPILLING_JOIN);
    try (Cluster cluster = Cluster.withPlugin(1, Map.of())) {
      CompletableFuture<Void> spilled = new CompletableFuture<>();
      Job job =
          cluster
              .job()
              .withRestarts(10)
              .atFirstRow(() -> hangAfter(spilled))
              .sql(Tables.SPILLING_JOIN);
      Await.result(spilled);
      assertThat(cluster.spillFiles()).isNotEmpty();

      cluster.replaceTaskManager();

      assertThat(job.rows()).isEqualTo(expected);
    }
  }

  private static void cancelInMidSpill(
      Cluster cluster, List<WeakReference<IOManager>> tasks, int jobs) {
    for (int count = 0; count < jobs; count++) {
      CompletableFuture<Void> spilling = new CompletableFuture<>();
      Job job =
          InTask.submit(
              cluster.job(),
              ioManager -> {
                tasks.add(new WeakReference<>(ioManager));
                spillForEver(ioManager, spilling);
              });
      Await.result(spilling);
      cancel(cluster, job);
    }
  }

  /** Closes nothing, as an operator that is interrupted at a bad moment may not. */
  private static void spillForEver(IOManager ioManager, CompletableFuture<Void> spilling)
      throws IOException {
    List<BlockChannelWriter<MemorySegment>> writers = new ArrayList<>();
    MemorySegment page = Pages.numbered(0);
    for (int count = 0; count < 10; count++) {
      writers.add(ioManager.createBlockChannelWriter(ioManager.createChannel()));
      BlockChannelReader<MemorySegment> reader =
          ioManager.createBlockChannelReader(Pages.write(ioManager, 2));
      reader.readBlock(Pages.numbered(0));
    }
    for (int round = 0; ; round++) {
      for (BlockChannelWriter<MemorySegment> writer : writers) {
        writer.writeBlock(page);
        writer.getNextReturnedBlock();
      }
      if (round == 5) {
        spilling.complete(null);
      }
    }
  }

  private static void hangAfter(CompletableFuture<Void> reached) throws Exception {
    reached.complete(null);
    Thread.currentThread().join();
  }

  private static void cancel(Cluster cluster, Job job) {
    Await.result(cluster.flink.cancelJob(job.id()));
    assertThat(job.end().isSuccess()).isFalse();
  }

  private static final class Watched implements MapFunction<Long, Long> {
    private static final long serialVersionUID = 1L;
    static volatile WeakReference<Watched> running;

    @Override
    public Long map(Long number) {
      running = new WeakReference<>(this);
      return number;
    }
  }

  private record Usage(
      long descriptors,
      long threads,
      long spillThreads,
      long zstdContexts,
      long heapBytes,
      long residentBytesOffHeap) {
    static Usage now() throws IOException, JMException {
      long zstdContexts = collectGarbageAndCountContexts();
      var heap = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage();
      return new Usage(
          ((UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean())
              .getOpenFileDescriptorCount(),
          allThreads(),
          Thread.getAllStackTraces().keySet().stream()
              .filter(thread -> thread.getName().startsWith("Spillpack spill"))
              .count(),
          zstdContexts,
          heap.getUsed(),
          residentBytes() - heap.getCommitted());
    }

    static int allThreads() {
      return ManagementFactory.getThreadMXBean().getThreadCount();
    }

    /** Resident memory varies by more than a context for each job would add. */
    private static long collectGarbageAndCountContexts() throws JMException {
      Object histogram =
          ManagementFactory.getPlatformMBeanServer()
              .invoke(
                  new ObjectName("com.sun.management:type=DiagnosticCommand"),
                  "gcClassHistogram",
                  new Object[] {new String[0]},
                  new String[] {String[].class.getName()});
      return Pattern.compile("(\\d+) +\\d+ +com\\.github\\.luben\\.zstd\\.Zstd\\w+Ctx\\b")
          .matcher((String) histogram)
          .results()
          .mapToLong(match -> Long.parseLong(match.group(1)))
          .sum();
    }

    /** Returns 0 where the system has no /proc. */
    private static long residentBytes() throws IOException {
      Path memory = Path.of("/proc/self/statm");
      return Files.exists(memory)
          ? 4096 * Long.parseLong(Files.readString(memory).split(" ", -1)[1])
          : 0;
    }
  }
}
