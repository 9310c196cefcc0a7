package io.spillpack.flink.internal;

import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.flink.api.common.JobID;
import org.apache.flink.runtime.taskmanager.Task;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs a warning once for a job, however many of its tasks give the cause. Thread-safe. */
public final class JobWarnings {
  private static final Logger LOG = LoggerFactory.getLogger(JobWarnings.class);

  /** A shuffle service is not told when a job ends, so the oldest warnings are forgotten. */
  private static final int REMEMBERED = 1000;

  private final Set<String> given = new LinkedHashSet<>();

  public void warn(Task task, String warning) {
    warn(task.getJobID(), warning, null);
  }

  /** Returns what a dry run calls when it cannot compress a sample. */
  public Consumer<Throwable> ofDryRun(Task task) {
    return ofFailure(task, "A codec failed on a sample of the dry run, which counts as no saving.");
  }

  /**
   * Returns what logs the warning with its first cause. It does not keep the task, since a
   * partition outlives that.
   */
  public Consumer<Throwable> ofFailure(Task task, String warning) {
    JobID job = task.getJobID();
    return failure -> warn(job, warning, failure);
  }

  private synchronized void warn(JobID job, String warning, @Nullable Throwable cause) {
    String line = "Spillpack, job " + job + ": " + warning;
    if (given.add(line)) {
      LOG.warn(line, cause);
    }
    if (given.size() > REMEMBERED) {
      given.remove(given.iterator().next());
    }
  }
}
