package io.spillpack.cli.report;

import static java.util.stream.Collectors.toMap;

import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The texts and numbers that {@code report} takes from events, by Spark's names for them. */
enum Field {
  TYPE("Event"),
  PIECE("Rollover Number"),
  SPARK_VERSION("Spark Version"),
  NAME("App Name"),
  ID("App ID"),
  ATTEMPT("App Attempt ID"),
  USER("User"),
  TIME("Timestamp"),

  QUERY("executionId"),
  ROOT_QUERY("rootExecutionId"),
  QUERY_DESCRIPTION("description"),
  QUERY_TIME("time"),
  JOB("Job ID"),
  JOB_START("Submission Time"),
  JOB_END("Completion Time"),
  STAGE("Stage ID"),

  REASON("Reason"),
  RUN_TIME("Executor Run Time"),
  CPU_TIME("Executor CPU Time"),
  SHUFFLE_WRITE_TIME("Shuffle Write Time"),
  FETCH_WAIT_TIME("Fetch Wait Time"),
  SHUFFLE_BYTES("Shuffle Bytes Written"),
  SPILL_BYTES("Disk Bytes Spilled"),
  PEAK_MEMORY("Peak Execution Memory");

  private static final Map<String, Field> BY_LABEL =
      Stream.of(values()).collect(toMap(field -> field.label, field -> field));

  final String label;

  Field(String label) {
    this.label = label;
  }

  static @Nullable Field named(String label) {
    return BY_LABEL.get(label);
  }
}
