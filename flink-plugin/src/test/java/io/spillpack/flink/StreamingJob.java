package io.spillpack.flink;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.api.common.functions.FilterFunction;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.VarCharType;

/**
 * A streaming job whose answer a plain loop gives too. Its first exchange has the binary rows of
 * SQL, and its second has text. The stage between them is slow until it is told to hurry, so the
 * first has full buffers and back pressure, and the second has small buffers.
 */
final class StreamingJob implements AutoCloseable {
  private final long rows;
  private final Path directory;
  private final Configuration configuration = new Configuration();
  private boolean isBursty;
  private JobClient client;

  StreamingJob(long rows, Path directory) throws IOException {
    this.rows = rows;
    this.directory = Files.createTempDirectory(directory, "job");
    set("parallelism.default", "2");
    set("pipeline.max-parallelism", "16");
    set("restart-strategy.type", "none");
    set("execution.buffer-timeout.interval", "5 ms");
    set("execution.checkpointing.interval", "300 ms");
    set("execution.checkpointing.unaligned.enabled", "true");
    set("execution.checkpointing.dir", this.directory.toUri().toString());
    set("execution.checkpointing.externalized-checkpoint-retention", "RETAIN_ON_CANCELLATION");
  }

  StreamingJob set(String key, String value) {
    configuration.setString(key, value);
    return this;
  }

  StreamingJob withRestarts() {
    return set("restart-strategy.type", "fixed-delay")
        .set("restart-strategy.fixed-delay.attempts", "1000")
        .set("restart-strategy.fixed-delay.delay", "200 ms");
  }

  /**
   * Makes the source slow in the stage's place, so that each task is the first to notice a broken
   * connection of its own. Stock Flink can halt a TaskManager if it cancels a task that has not.
   */
  StreamingJob inBursts() {
    isBursty = true;
    return this;
  }

  /** Has the job start from a checkpoint, at another parallelism. */
  StreamingJob restoring(Path checkpoint, int parallelism) {
    return set("execution.state-recovery.path", checkpoint.toUri().toString())
        .set("parallelism.default", Integer.toString(parallelism));
  }

  StreamingJob submitTo(URI cluster) throws Exception {
    set("execution.target", "remote");
    set("rest.address", cluster.getHost()).set("rest.port", Integer.toString(cluster.getPort()));
    StreamExecutionEnvironment environment = new StreamExecutionEnvironment(configuration);
    BigIntType number = new BigIntType();
    File hurry = directory.resolve("hurry").toFile();
    environment
        .fromSequence(1, rows)
        .uid("numbers")
        .filter(new Slowly<>(hurry, isBursty ? 2500 : Long.MAX_VALUE))
        .map(
            StreamingJob::rowOf, InternalTypeInfo.ofFields(number, number, VarCharType.STRING_TYPE))
        .keyBy(row -> row.getLong(1), Types.LONG)
        .filter(new Slowly<>(hurry, isBursty ? Long.MAX_VALUE : 25))
        .map(StreamingJob::lineOf, Types.STRING)
        .keyBy(line -> line, Types.STRING)
        .map(new Digest())
        .uid("digest")
        .sinkTo(new DiscardingSink<>())
        .uid("sink");
    client = environment.executeAsync();
    return this;
  }

  JobID id() {
    return client.getJobID();
  }

  StreamingJob hurry() throws IOException {
    Files.createFile(directory.resolve("hurry"));
    return this;
  }

  /** Waits for a checkpoint that began after this call. */
  void awaitCheckpoint() {
    long before = lastCheckpoint();
    Await.until("a checkpoint", () -> lastCheckpoint() > before + 1);
  }

  /** Cancels the job, and returns its last checkpoint. */
  Path cancel() {
    Await.result(client.cancel());
    Await.until("the job to end", () -> client.getJobStatus().get() == JobStatus.CANCELED);
    return directory.resolve(id().toString()).resolve("chk-" + lastCheckpoint());
  }

  private long lastCheckpoint() {
    File[] checkpoints = directory.resolve(id().toString()).toFile().listFiles();
    return Stream.of(checkpoints == null ? new File[0] : checkpoints)
        .filter(checkpoint -> new File(checkpoint, "_metadata").exists())
        .mapToLong(checkpoint -> Long.parseLong(checkpoint.getName().substring("chk-".length())))
        .max()
        .orElse(0);
  }

  void assertRightAnswer() throws Exception {
    JobExecutionResult result = Await.result(client.getJobExecutionResult());
    long digest = LongStream.rangeClosed(1, rows).map(row -> hashOf(lineOf(rowOf(row)))).sum();
    assertThat(result.getAllAccumulatorResults())
        .containsEntry("rows", rows)
        .containsEntry("digest", digest);
  }

  /** A job that a failed test leaves running would hold the slots of a shared cluster. */
  @Override
  public void close() {
    if (client != null && !Await.result(client.getJobStatus()).isGloballyTerminalState()) {
      Await.result(client.cancel());
    }
  }

  private static RowData rowOf(long number) {
    SplittableRandom random = new SplittableRandom(number);
    String page = "https://shop.example/products/" + random.nextInt(50);
    return GenericRowData.of(number, (long) random.nextInt(1000), StringData.fromString(page));
  }

  private static String lineOf(RowData row) {
    return "visit " + row.getLong(0) + " of user " + row.getLong(1) + " to " + row.getString(2);
  }

  private static long hashOf(String line) {
    return new SplittableRandom(line.hashCode()).nextLong();
  }

  /** Takes at most 5,000 rows a second until a file appears, with a pause after each burst. */
  private static final class Slowly<T> implements FilterFunction<T> {
    private final File hurry;
    private final long burst;
    private long seen;
    private boolean hurries;

    Slowly(File hurry, long burst) {
      this.hurry = hurry;
      this.burst = burst;
    }

    @Override
    public boolean filter(T row) throws InterruptedException {
      if (!hurries && ++seen % burst == 0) {
        hurries = hurry.exists();
        Thread.sleep(burst / 5);
      }
      return true;
    }
  }

  /** Keeps its sums in operator state, so that they survive a restore at any parallelism. */
  private static final class Digest extends RichMapFunction<String, Boolean>
      implements CheckpointedFunction {
    private long count;
    private long digest;
    private transient ListState<long[]> state;

    @Override
    public void initializeState(FunctionInitializationContext context) throws Exception {
      state =
          context
              .getOperatorStateStore()
              .getListState(new ListStateDescriptor<>("sums", long[].class));
      for (long[] sums : state.get()) {
        count += sums[0];
        digest += sums[1];
      }
    }

    @Override
    public Boolean map(String line) {
      count++;
      digest += hashOf(line);
      return true;
    }

    @Override
    public void snapshotState(FunctionSnapshotContext context) throws Exception {
      state.update(List.of(new long[] {count, digest}));
    }

    @Override
    public void close() {
      getRuntimeContext().addAccumulator("rows", new LongCounter(count));
      getRuntimeContext().addAccumulator("digest", new LongCounter(digest));
    }
  }
}
