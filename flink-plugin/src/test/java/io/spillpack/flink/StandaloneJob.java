package io.spillpack.flink;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;

/**
 * The job that it/flink-standalone.sh gives to {@code flink run}. It shuffles and sorts numbered
 * rows on two TaskManagers, and writes them to files in a directory.
 *
 * <p>Arguments: the directory, the count of rows, and {@code hang} or {@code finish}.
 */
public final class StandaloneJob {
  private StandaloneJob() {}

  public static void main(String[] arguments) throws Exception {
    String directory = arguments[0];
    StreamExecutionEnvironment environment = StreamExecutionEnvironment.getExecutionEnvironment();
    environment.setRuntimeMode(RuntimeExecutionMode.BATCH).setParallelism(2);
    environment
        .fromSequence(1, Long.parseLong(arguments[1]))
        .map(new MakeRows(directory))
        .keyBy(row -> row, Types.STRING)
        .reduce((left, right) -> left + right)
        .map(new WriteRows(directory, arguments[2].equals("hang")))
        .sinkTo(new DiscardingSink<>());
    environment.execute();
  }

  /** Waits until both subtasks of a stage have started, so that each TaskManager runs one. */
  private static void meet(String directory, String stage, TaskInfo task) throws Exception {
    int index = task.getIndexOfThisSubtask();
    Files.writeString(Path.of(directory, "." + stage + index), "");
    while (Files.notExists(Path.of(directory, "." + stage + (1 - index)))) {
      Thread.sleep(10);
    }
  }

  private static final class MakeRows extends RichMapFunction<Long, String> {
    private static final long serialVersionUID = 1L;

    private final String directory;

    MakeRows(String directory) {
      this.directory = directory;
    }

    @Override
    public void open(OpenContext context) throws Exception {
      meet(directory, "make", getRuntimeContext().getTaskInfo());
    }

    @Override
    public String map(Long number) {
      return number + "," + (number + "-").repeat(30);
    }
  }

  private static final class WriteRows extends RichMapFunction<String, Boolean> {
    private static final long serialVersionUID = 1L;

    private final String directory;
    private final boolean hang;
    private transient Writer file;

    WriteRows(String directory, boolean hang) {
      this.directory = directory;
      this.hang = hang;
    }

    @Override
    public void open(OpenContext context) throws Exception {
      TaskInfo task = getRuntimeContext().getTaskInfo();
      meet(directory, "write", task);
      file = Files.newBufferedWriter(Path.of(directory, "part-" + task.getIndexOfThisSubtask()));
    }

    /** At the first row the sort is reading its spills, which is when the script is to kill it. */
    @Override
    public Boolean map(String row) throws Exception {
      TaskInfo task = getRuntimeContext().getTaskInfo();
      if (hang && task.getIndexOfThisSubtask() == 0 && task.getAttemptNumber() == 0) {
        Files.writeString(Path.of(directory, ".victim"), ProcessHandle.current().pid() + "\n");
        new CountDownLatch(1).await();
      }
      file.write(row + "\n");
      return true;
    }

    @Override
    public void close() throws IOException {
      if (file != null) {
        file.close();
      }
    }
  }
}
