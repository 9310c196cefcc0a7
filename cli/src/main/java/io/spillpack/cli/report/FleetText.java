package io.spillpack.cli.report;

import static java.util.stream.Collectors.toList;

import io.spillpack.cli.report.Work.Metric;
import io.spillpack.cli.text.Figures;
import io.spillpack.cli.text.TextTable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The ranking of jobs for people: a table of jobs, one of their latest runs, and the totals. */
final class FleetText {
  private static final int LATEST_RUNS = 5;

  private FleetText() {}

  /** The totals are those of all jobs, however few are listed. */
  static String of(List<Job> ranked, int top, int skipped, int copies) {
    List<Job> listed = ranked.subList(0, Math.min(top, ranked.size()));
    List<Application> all = ranked.stream().flatMap(job -> job.runs.stream()).collect(toList());
    List<Application> latest =
        listed.stream().flatMap(job -> job.runs.stream().limit(LATEST_RUNS)).collect(toList());
    return jobs(listed)
        + "\n"
        + runs(latest)
        + "\n"
        + (latest.size() == all.size() ? "" : cut(listed, ranked, latest, all))
        + total("Spillpack saved an estimated ", all, Application::savedBytes, "application")
        + total("Spillpack would save an estimated ", all, Application::savableBytes, "dry run")
        + total("Plain zstd would save an estimated ", all, run -> run.savings.ofZstd(), "dry run")
        + (skipped == copies ? "" : "Skipped " + Figures.count(skipped - copies, "log") + ".\n")
        + (copies == 0 ? "" : "Left out " + Figures.count(copies, "duplicate") + ".\n")
        + "A column with ~ is an estimate. 'writes', 'waits' and 'sorts' are shares of the task time.\n";
  }

  static TextTable runs(List<Application> runs) {
    TextTable table =
        new TextTable(
            7,
            "application",
            "name",
            "user",
            "start, UTC",
            "Spark",
            "Spillpack",
            "status",
            "task time",
            "shuffle",
            "spill",
            "peak memory",
            "fallbacks");
    for (Application run : runs) {
      table.add(
          run.idWithAttempt(),
          Cells.text(run.name),
          Cells.text(run.user),
          Cells.instant(run.start),
          Cells.text(run.sparkVersion),
          Cells.text(run.setup == null ? null : run.setup.version),
          run.status() + (run.ended ? "" : ", in progress") + (run.compacted ? ", compacted" : ""),
          Cells.time(run.work.millis(Metric.TASK_TIME)),
          Cells.bytes(run.shuffleBytes()),
          Cells.bytes(run.spillBytes()),
          Cells.bytes(run.work.get(Metric.PEAK_MEMORY)),
          Cells.count(run.pluginsFigure(Accumulator.FALLBACKS)));
    }
    return table;
  }

  private static TextTable jobs(List<Job> jobs) {
    TextTable table =
        new TextTable(
            2,
            "job",
            "latest run",
            "runs",
            "task time",
            "writes",
            "waits",
            "sorts",
            "~time to gain",
            "written",
            "~saved",
            "~could save",
            "~zstd could");
    for (Job job : jobs) {
      Long taskTime = job.work.get(Metric.TASK_TIME);
      // Each share is of the bytes that its saving was estimated on.
      Long stock = job.sum(run -> run.savedBytes() == null ? null : run.stockBytes());
      Long dry = job.sum(run -> run.savableBytes() == null ? null : run.stockBytes());
      Long underZstd = job.sum(run -> run.savings.ofZstd() == null ? null : run.stockBytes());
      table.add(
          Cells.text(job.name),
          job.status(),
          Figures.whole(job.runs.size()),
          Cells.time(job.work.millis(Metric.TASK_TIME)),
          Cells.share(job.work.get(Metric.SHUFFLE_WRITE_TIME), taskTime),
          Cells.share(job.work.get(Metric.FETCH_WAIT_TIME), taskTime),
          Cells.share(job.work.get(Metric.SORT_TIME), taskTime),
          Cells.time(job.gainMillis()),
          Cells.bytes(job.sum(Application::writtenBytes)),
          saving(job.sum(Application::savedBytes), stock),
          saving(job.sum(Application::savableBytes), dry),
          saving(job.sum(run -> run.savings.ofZstd()), underZstd));
    }
    return table;
  }

  private static String saving(@Nullable Long saved, @Nullable Long stock) {
    return Cells.bytes(saved) + (saved == null ? "" : " (" + Cells.share(saved, stock) + ")");
  }

  private static String cut(
      List<Job> listed, List<Job> jobs, List<Application> latest, List<Application> runs) {
    return String.format(
        "These are %s of %s, and the latest %s of %s.\n",
        Figures.whole(listed.size()),
        Figures.count(jobs.size(), "job"),
        Figures.whole(latest.size()),
        Figures.count(runs.size(), "run"));
  }

  private static String total(String lead, List<Application> runs, Job.Figure saving, String noun) {
    long sum = 0;
    long count = 0;
    for (Application run : runs) {
      Long bytes = saving.of(run);
      if (bytes != null) {
        sum += bytes;
        count++;
      }
    }
    return count == 0 ? "" : lead + Cells.bytes(sum) + " in " + Figures.count(count, noun) + ".\n";
  }
}
