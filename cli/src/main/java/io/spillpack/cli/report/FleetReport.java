package io.spillpack.cli.report;

import static java.util.Comparator.comparing;

import com.google.gson.GsonBuilder;
import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import io.spillpack.cli.text.Figures;
import io.spillpack.cli.text.TextTable;
import io.spillpack.internal.Sizes;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;

/** What {@code report} prints. */
final class FleetReport {
  private static final int MAX_NAME_LENGTH = 40;

  private final List<Application> applications;
  private final Map<Path, String> skipped;

  /** Ranks by the saving. Applications that have no estimate follow, by what they wrote. */
  FleetReport(List<Application> applications, Map<Path, String> skipped) {
    this.applications = new ArrayList<>(applications);
    this.applications.sort(
        comparing(Application::hasEstimate)
            .thenComparingLong(Application::saving)
            .thenComparingLong(Application::stockBytes)
            .reversed());
    this.skipped = skipped;
  }

  String text() {
    TextTable table =
        new TextTable(
            3,
            "application",
            "name",
            "Spillpack",
            "shuffle",
            "spill",
            "stock",
            "saved",
            "share",
            "could save",
            "share");
    for (Application application : applications) {
      boolean estimated = application.hasEstimate();
      boolean saved = estimated && application.mode() != Application.Mode.DRY_RUN;
      boolean couldSave = estimated && application.mode() != Application.Mode.ON;
      table.add(
          application.id + (application.attempt.isEmpty() ? "" : "_" + application.attempt),
          shortened(application.name),
          application.mode().label
              + (application.ended ? "" : ", in progress")
              + (application.compacted ? ", compacted" : ""),
          Sizes.format(application.shuffleBytes()),
          Sizes.format(application.spillBytes()),
          estimated ? Sizes.format(application.stockBytes()) : "-",
          saved ? Sizes.format(application.savedBytes()) : "-",
          saved ? share(application.savedBytes(), application) : "-",
          couldSave ? Sizes.format(application.dryRunSavedBytes()) : "-",
          couldSave ? share(application.dryRunSavedBytes(), application) : "-");
    }
    return table
        + "\n"
        + total("Spillpack saved an estimated ", Application::savedBytes, "application")
        + total("Spillpack would save an estimated ", Application::dryRunSavedBytes, "dry run")
        + (skipped.isEmpty() ? "" : "Skipped " + Figures.count(skipped.size(), "log") + ".\n")
        + "'shuffle' and 'spill' were written. 'stock' is their sum under the job's own codec.\n";
  }

  String json() {
    JsonArray ranked = new JsonArray();
    for (Application application : applications) {
      boolean estimated = application.hasEstimate();
      JsonObject row = new JsonObject();
      row.addProperty("id", application.id);
      row.addProperty("attempt", application.attempt.isEmpty() ? null : application.attempt);
      row.addProperty("name", application.name);
      row.addProperty("log", application.log.toString());
      row.addProperty("mode", application.mode().label);
      row.addProperty("inProgress", !application.ended);
      row.addProperty("compacted", application.compacted);
      row.addProperty("shuffleBytes", application.shuffleBytes());
      row.addProperty("spillBytes", application.spillBytes());
      row.addProperty("stockBytes", estimated ? application.stockBytes() : null);
      row.addProperty("spillpackBytes", estimated ? application.spillpackBytes() : null);
      row.addProperty("savedBytes", estimated ? application.saving() : null);
      row.addProperty("realSavedBytes", estimated ? application.savedBytes() : null);
      row.addProperty("dryRunSavedBytes", estimated ? application.dryRunSavedBytes() : null);
      ranked.add(row);
    }
    JsonArray failures = new JsonArray();
    skipped.forEach(
        (log, reason) -> {
          JsonObject failure = new JsonObject();
          failure.addProperty("log", log.toString());
          failure.addProperty("reason", reason);
          failures.add(failure);
        });
    JsonObject report = new JsonObject();
    report.add("applications", ranked);
    report.addProperty("savedBytes", sum(Application::savedBytes));
    report.addProperty("dryRunSavedBytes", sum(Application::dryRunSavedBytes));
    report.add("skipped", failures);
    return new GsonBuilder().setPrettyPrinting().serializeNulls().create().toJson(report) + "\n";
  }

  private String total(String lead, ToLongFunction<Application> saving, String noun) {
    long count = applications.stream().filter(each -> saving.applyAsLong(each) != 0).count();
    return count == 0
        ? ""
        : lead + Sizes.format(sum(saving)) + " in " + Figures.count(count, noun) + ".\n";
  }

  private long sum(ToLongFunction<Application> saving) {
    return applications.stream().mapToLong(saving).sum();
  }

  private static String share(long saving, Application application) {
    return Math.round(100.0 * saving / Math.max(1, application.stockBytes())) + "%";
  }

  private static String shortened(String name) {
    return name.codePointCount(0, name.length()) <= MAX_NAME_LENGTH
        ? name
        : name.substring(0, name.offsetByCodePoints(0, MAX_NAME_LENGTH - 3)) + "...";
  }
}
