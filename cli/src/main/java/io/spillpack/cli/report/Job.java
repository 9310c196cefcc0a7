package io.spillpack.cli.report;

import static java.util.Comparator.comparing;
import static java.util.Comparator.naturalOrder;
import static java.util.Comparator.nullsFirst;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The runs that have one name. */
final class Job {
  /** A figure of one run, or null if its log does not have it. */
  interface Figure {
    @Nullable Long of(Application run);
  }

  /** The most to gain comes first: by time, then by bytes. The others follow by what they saved. */
  private static final Comparator<Job> RANK =
      Comparator.<Job>comparingLong(job -> Objects.requireNonNullElse(job.gainMillis(), 0L))
          .thenComparingLong(job -> job.sumOrZero(Application::savableBytes))
          .thenComparingLong(job -> job.sumOrZero(Application::savedBytes))
          .thenComparingLong(job -> job.sumOrZero(Application::stockBytes))
          .reversed();

  final String name;

  /** The latest first. */
  final List<Application> runs;

  final Work work = new Work();

  private Job(List<Application> unordered) {
    runs = new ArrayList<>(unordered);
    runs.sort(comparing((Application run) -> run.start, nullsFirst(naturalOrder())).reversed());
    name = runs.get(0).name;
    runs.forEach(run -> work.add(run.work));
  }

  static List<Job> ranked(Collection<Application> applications) {
    return applications.stream()
        .collect(groupingBy(run -> run.name, LinkedHashMap::new, toList()))
        .values()
        .stream()
        .map(Job::new)
        .sorted(RANK)
        .collect(toList());
  }

  String status() {
    return runs.get(0).status();
  }

  /** Returns null if no run has the figure. */
  @Nullable Long sum(Figure figure) {
    return sum(runs, figure);
  }

  long sumOrZero(Figure figure) {
    return Objects.requireNonNullElse(sum(figure), 0L);
  }

  /** Leaves out the runs before Spillpack was last on, since that gain has been taken. */
  @Nullable Long gainMillis() {
    return sum(
        runs.stream().takeWhile(run -> !run.hasTakenGain()).collect(toList()),
        Application::gainMillis);
  }

  private static @Nullable Long sum(List<Application> some, Figure figure) {
    Long sum = null;
    for (Application run : some) {
      Long value = figure.of(run);
      if (value != null) {
        sum = sum == null ? value : sum + value;
      }
    }
    return sum;
  }
}
