package io.spillpack.cli.report;

import com.google.gson.GsonBuilder;
import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import io.spillpack.cli.report.Work.Metric;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The ranking of jobs for programs. docs/cli.md defines the fields. */
final class FleetJson {
  private FleetJson() {}

  /** The totals are those of all jobs, however few are listed. */
  static String of(List<Job> ranked, int top, Map<String, String> skipped) {
    JsonArray jobs = new JsonArray();
    JsonArray applications = new JsonArray();
    for (Job job : ranked.subList(0, Math.min(top, ranked.size()))) {
      jobs.add(job(job));
      job.runs.forEach(run -> applications.add(application(run)));
    }
    JsonArray failures = new JsonArray();
    skipped.forEach(
        (log, reason) -> {
          JsonObject failure = new JsonObject();
          failure.addProperty("log", log);
          failure.addProperty("reason", reason);
          failures.add(failure);
        });
    JsonObject report = new JsonObject();
    report.add("jobs", jobs);
    report.add("applications", applications);
    report.addProperty("savedBytes", sum(ranked, Application::savedBytes));
    report.addProperty("dryRunSavedBytes", sum(ranked, Application::savableBytes));
    report.add("skipped", failures);
    return print(report);
  }

  static String print(JsonObject report) {
    return new GsonBuilder().setPrettyPrinting().serializeNulls().create().toJson(report) + "\n";
  }

  static JsonObject application(Application run) {
    Setup setup = run.setup;
    JsonObject row = new JsonObject();
    row.addProperty("id", run.id);
    row.addProperty("attempt", orNull(run.attempt));
    row.addProperty("name", run.name);
    row.addProperty("log", run.log);
    row.addProperty("user", orNull(run.user));
    row.addProperty("start", run.start == null ? null : run.start.toString());
    row.addProperty("timeMs", run.millis);
    row.addProperty("sparkVersion", orNull(run.sparkVersion));
    row.addProperty("spillpackVersion", setup == null ? null : setup.version);
    row.addProperty("mode", run.mode().label);
    row.addProperty("status", run.status());
    row.addProperty("shuffleManager", setup == null ? null : setup.shuffleManager);
    row.addProperty("inProgress", !run.ended);
    row.addProperty("compacted", run.compacted);
    addWork(row, run.work);
    row.addProperty("estimatedGainMs", run.gainMillis());
    row.addProperty("fallbacks", run.pluginsFigure(Accumulator.FALLBACKS));
    row.addProperty("peakBufferBytes", run.pluginsFigure(Accumulator.PEAK_BUFFERS));
    row.addProperty("shuffleBytes", run.shuffleBytes());
    row.addProperty("spillBytes", run.spillBytes());

    boolean estimated = run.hasEstimate();
    long saved = run.savings.real();
    long savable = run.savings.ofDryRuns();
    row.addProperty("stockBytes", estimated ? run.stockBytes() : null);
    row.addProperty("spillpackBytes", estimated ? run.stockBytes() - saved - savable : null);
    row.addProperty("savedBytes", estimated ? saved + savable : null);
    row.addProperty("realSavedBytes", estimated ? saved : null);
    row.addProperty("dryRunSavedBytes", estimated ? savable : null);
    row.addProperty("zstdSavedBytes", run.savings.ofZstd());
    return row;
  }

  static void addWork(JsonObject row, Work work) {
    row.addProperty("tasks", work.get(Metric.TASKS));
    row.addProperty("taskTimeMs", work.millis(Metric.TASK_TIME));
    row.addProperty("cpuTimeMs", work.millis(Metric.CPU_TIME));
    row.addProperty("shuffleWriteTimeMs", work.millis(Metric.SHUFFLE_WRITE_TIME));
    row.addProperty("fetchWaitTimeMs", work.millis(Metric.FETCH_WAIT_TIME));
    row.addProperty("sortTimeMs", work.millis(Metric.SORT_TIME));
    row.addProperty("peakMemoryBytes", work.get(Metric.PEAK_MEMORY));
  }

  private static JsonObject job(Job job) {
    JsonObject row = new JsonObject();
    row.addProperty("name", job.name);
    row.addProperty("runs", job.runs.size());
    row.addProperty("status", job.status());
    addWork(row, job.work);
    row.addProperty("estimatedGainMs", job.gainMillis());
    row.addProperty("shuffleBytes", job.sum(Application::shuffleBytes));
    row.addProperty("spillBytes", job.sum(Application::spillBytes));
    row.addProperty("realSavedBytes", job.sum(Application::savedBytes));
    row.addProperty("dryRunSavedBytes", job.sum(Application::savableBytes));
    row.addProperty("zstdSavedBytes", job.sum(run -> run.savings.ofZstd()));
    return row;
  }

  private static long sum(List<Job> jobs, Job.Figure figure) {
    return jobs.stream().mapToLong(job -> job.sumOrZero(figure)).sum();
  }

  private static @Nullable String orNull(String text) {
    return text.isEmpty() ? null : text;
  }
}
