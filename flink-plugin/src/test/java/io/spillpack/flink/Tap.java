package io.spillpack.flink;

import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;

/** Hands a job's results to its {@link Job}, from inside the task that made them. */
final class Tap<T> extends RichMapFunction<T, Boolean> {
  private static final long serialVersionUID = 1L;

  private final int jobNumber;
  private transient Job.Subtask subtask;

  Tap(int jobNumber) {
    this.jobNumber = jobNumber;
  }

  @Override
  public void open(OpenContext context) throws Exception {
    subtask =
        Job.running(jobNumber).open(getRuntimeContext().getTaskInfo().getIndexOfThisSubtask());
  }

  @Override
  public Boolean map(T row) throws Exception {
    subtask.add(row.toString());
    return true;
  }
}
