package io.spillpack.harness.trial;

import java.util.List;

/**
 * One run of a query in the benchmarks of Spark's operators.
 *
 * @param workloads those whose tables the query reads
 * @param whole true to plan and run it all, false to run only its last stage if it has run before
 * @param query on one line
 */
public record QueryTrial(
    List<String> workloads, double scale, int memoryMiB, boolean whole, String query) {
  /** In place of an amount of memory, leaves that to Spark and its heap. */
  public static final int SPARKS_OWN_MEMORY = 0;

  public static QueryTrial parse(String line) {
    String[] fields = line.split(" ", 5);
    return new QueryTrial(
        List.of(fields[0].split(",")),
        Double.parseDouble(fields[1]),
        Integer.parseInt(fields[2]),
        Boolean.parseBoolean(fields[3]),
        fields[4]);
  }

  public String format() {
    return "%s %s %s %s %s".formatted(String.join(",", workloads), scale, memoryMiB, whole, query);
  }

  /**
   * What a trial gave and cost.
   *
   * @param answer a digest of the rows
   * @param joinCpuSeconds of the tasks that read a shuffle
   * @param peakBytes the most execution memory that one of those held, as Spark counts it
   * @param taskTime how long the tasks took, and the parts of that which an event log shows
   */
  public record Result(
      long answer,
      double seconds,
      double taskCpuSeconds,
      double joinCpuSeconds,
      long spillBytes,
      long peakBytes,
      long shuffleBytes,
      TaskTime taskTime) {
    public static Result parse(String line) {
      String[] fields = line.split(" ", -1);
      return new Result(
          Long.parseLong(fields[0]),
          Double.parseDouble(fields[1]),
          Double.parseDouble(fields[2]),
          Double.parseDouble(fields[3]),
          Long.parseLong(fields[4]),
          Long.parseLong(fields[5]),
          Long.parseLong(fields[6]),
          new TaskTime(
              Double.parseDouble(fields[7]),
              Double.parseDouble(fields[8]),
              Double.parseDouble(fields[9]),
              Double.parseDouble(fields[10])));
    }

    public String format() {
      return "%s %s %s %s %s %s %s %s %s %s %s"
          .formatted(
              answer,
              seconds,
              taskCpuSeconds,
              joinCpuSeconds,
              spillBytes,
              peakBytes,
              shuffleBytes,
              taskTime.all,
              taskTime.shuffleWrites,
              taskTime.fetchWaits,
              taskTime.sorts);
    }
  }

  /** In seconds. */
  public record TaskTime(double all, double shuffleWrites, double fetchWaits, double sorts) {}
}
