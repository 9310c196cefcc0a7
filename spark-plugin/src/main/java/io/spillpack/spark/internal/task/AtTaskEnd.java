package io.spillpack.spark.internal.task;

import org.apache.spark.TaskContext;
import org.apache.spark.util.TaskCompletionListener;
import org.jspecify.annotations.Nullable;

/**
 * Cleans up after an operator when its task ends, unless it has done so itself by then. Spark keeps
 * each listener for as long as the task, and under a coalesce one task runs thousands of operators.
 * Their rows still point into freed pages, so a listener must let go of one that is done.
 */
public final class AtTaskEnd implements TaskCompletionListener {
  private volatile @Nullable Runnable cleanup;

  /**
   * Listeners run in reverse order, so this one runs while an earlier {@link TaskScope} is open.
   */
  public void schedule(TaskContext task, Runnable action) {
    cleanup = action;
    task.addTaskCompletionListener(this);
  }

  public void cancel() {
    cleanup = null;
  }

  @Override
  public void onTaskCompletion(TaskContext completed) {
    Runnable action = cleanup;
    if (action != null) {
      action.run();
    }
  }
}
