package io.spillpack.flink;

import java.util.LinkedHashSet;
import java.util.Set;
import org.apache.flink.api.common.JobID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Logs a warning once for a job, however many of its tasks give the cause. Thread-safe. */
final class JobWarnings {
  private static final Logger LOG = LoggerFactory.getLogger(JobWarnings.class);

  /** A shuffle service is not told when a job ends, so the oldest warnings are forgotten. */
  private static final int REMEMBERED = 1000;

  private final Set<String> given = new LinkedHashSet<>();

  synchronized void warn(JobID job, String warning) {
    String line = "Spillpack, job " + job + ": " + warning;
    if (given.add(line)) {
      LOG.warn(line);
    }
    if (given.size() > REMEMBERED) {
      given.remove(given.iterator().next());
    }
  }
}
