package io.spillpack.cli.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.spillpack.cli.io.Output;
import io.spillpack.cli.io.StandardStreams;
import io.spillpack.cli.options.Converters;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Says from event logs which Spark jobs have most to gain, or what one job has gained. */
@Command(
    name = "report",
    description = "Ranks Spark jobs by what they have to gain, or compares two runs of one.")
public final class ReportCommand implements Callable<Integer> {
  private final StandardStreams streams;

  @Spec private @Nullable CommandSpec command;

  @Parameters(
      paramLabel = "PATH",
      description = "Event logs or directories of them, as paths or URLs, or - for standard input.")
  private List<String> paths = new ArrayList<>();

  @Option(
      names = "--since",
      paramLabel = "WHEN",
      converter = Since.class,
      description = "Take only runs that started since then, such as 7d or 2026-01-31.")
  private @Nullable Instant since;

  @Option(
      names = "--top",
      paramLabel = "N",
      converter = Converters.Count.class,
      description = "List only the first N jobs.")
  private int top = Integer.MAX_VALUE;

  @Option(
      names = "--before",
      paramLabel = "RUN",
      description = "Compare this run with another: its log, or with a PATH its application's id.")
  private @Nullable String before;

  @Option(names = "--after", paramLabel = "RUN", description = "The other run.")
  private @Nullable String after;

  @Option(
      names = "--spark-home",
      paramLabel = "DIR",
      defaultValue = "${env:SPARK_HOME:-}",
      description = "The Spark whose Hadoop client reads URLs. The default is SPARK_HOME.")
  private String sparkHome = "";

  @Option(names = "--json", description = "Print JSON.")
  private boolean json;

  public ReportCommand(StandardStreams streams) {
    this.streams = streams;
  }

  @Override
  public Integer call() throws IOException {
    if ((before == null) != (after == null)) {
      throw badUsage("--before and --after need each other");
    }
    if (before == null && paths.isEmpty()) {
      throw badUsage("Missing required parameter: 'PATH'");
    }
    if (before != null && (since != null || top != Integer.MAX_VALUE)) {
      throw badUsage("--since and --top choose among jobs, and --before compares two runs");
    }
    String report;
    try (HadoopClient hadoop = new HadoopClient(sparkHome)) {
      report = before == null || after == null ? rank(hadoop) : compare(before, after, hadoop);
    }
    Output.standard(streams).write(report.getBytes(UTF_8));
    return 0;
  }

  private String rank(HadoopClient hadoop) throws IOException {
    LogSearch search = new LogSearch(streams, hadoop, this::isRecent, /* keepsQueries= */ false);
    List<Job> jobs = Job.ranked(search.read(paths));
    if (json) {
      return FleetJson.of(jobs, top, search.skipped);
    }
    return jobs.isEmpty()
        ? "No application has started since " + Cells.instant(since) + " UTC.\n"
        : FleetText.of(jobs, top, search.skipped.size(), search.copies);
  }

  private boolean isRecent(Application run) {
    return since == null || (run.start != null && !run.start.isBefore(since));
  }

  private String compare(String first, String second, HadoopClient hadoop) throws IOException {
    Comparison comparison;
    if (paths.isEmpty()) {
      comparison =
          new Comparison(
              only(first, read(List.of(first), any -> true, hadoop), any -> true),
              only(second, read(List.of(second), any -> true, hadoop), any -> true));
    } else {
      List<Application> runs = read(paths, hasId(first).or(hasId(second)), hadoop);
      comparison =
          new Comparison(only(first, runs, hasId(first)), only(second, runs, hasId(second)));
    }
    return json ? comparison.json() : comparison.text();
  }

  private List<Application> read(
      List<String> places, Predicate<Application> wanted, HadoopClient hadoop) throws IOException {
    return new LogSearch(streams, hadoop, wanted, /* keepsQueries= */ true).read(places);
  }

  private static Predicate<Application> hasId(String id) {
    return run -> List.of(run.id, run.idWithAttempt(), run.log).contains(id.strip());
  }

  private static Application only(String name, List<Application> runs, Predicate<Application> which)
      throws IOException {
    Application[] found = runs.stream().filter(which).toArray(Application[]::new);
    if (found.length == 0) {
      throw new IOException("found no application with the id " + name);
    }
    if (found.length > 1) {
      throw new IOException(
          String.format(
              "%s stands for %s runs; with their logs as a PATH, name one, such as %s",
              name, found.length, found[found.length - 1].log));
    }
    return found[0];
  }

  private ParameterException badUsage(String message) {
    return new ParameterException(Objects.requireNonNull(command).commandLine(), message);
  }
}
