package io.spillpack.cli.report;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import io.spillpack.cli.report.Queries.Query;
import io.spillpack.cli.report.Work.Metric;
import io.spillpack.cli.text.TextTable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Two runs of a job side by side, query by query. */
final class Comparison {
  /** The figures of a query, or of a whole run. */
  private static final class Side {
    static final Side ABSENT = new Side(null, new Work(), null);

    final @Nullable Long millis;
    final Work work;
    final @Nullable Long files;

    Side(@Nullable Long millis, Work work, @Nullable Long files) {
      this.millis = millis;
      this.work = work;
      this.files = files;
    }

    static Side of(@Nullable Query query) {
      return query == null ? ABSENT : new Side(query.millis, query.work, query.files);
    }

    static Side ofWhole(Application run) {
      Long files =
          queriesOf(run).stream()
              .map(query -> query.files)
              .filter(Objects::nonNull)
              .reduce(Long::sum)
              .orElse(null);
      return new Side(run.millis, run.work, files);
    }
  }

  /** A query of the one run and its counterpart in the other. One of the two may be missing. */
  private static final class Pair {
    final String description;
    final @Nullable Query before;
    @Nullable Query after;

    Pair(String description, @Nullable Query before, @Nullable Query after) {
      this.description = description;
      this.before = before;
      this.after = after;
    }
  }

  private final Application before;
  private final Application after;
  private final List<Pair> pairs;

  Comparison(Application before, Application after) {
    this.before = before;
    this.after = after;
    this.pairs = pair(queriesOf(before), queriesOf(after));
  }

  String text() {
    TextTable table =
        new TextTable(
            1, "", "time", "", "", "task CPU", "", "", "bytes", "", "", "tasks", "", "files", "");
    table.add(
        "query", "before", "after", "ratio", "before", "after", "ratio", "before", "after", "ratio",
        "before", "after", "before", "after");
    for (Pair pair : pairs) {
      addRow(table, Cells.text(pair.description), Side.of(pair.before), Side.of(pair.after));
    }
    addRow(table, "whole application", Side.ofWhole(before), Side.ofWhole(after));
    return FleetText.runs(List.of(before, after))
        + "\n"
        + table
        + "\nAll figures are measured. 'bytes' are shuffle and spill, and 'files' are output files.\n";
  }

  String json() {
    JsonArray queries = new JsonArray();
    for (Pair pair : pairs) {
      JsonObject row = new JsonObject();
      row.addProperty("description", pair.description);
      row.add("before", json(pair.before));
      row.add("after", json(pair.after));
      queries.add(row);
    }
    JsonObject report = new JsonObject();
    report.add("before", FleetJson.application(before));
    report.add("after", FleetJson.application(after));
    report.add("queries", queries);
    return FleetJson.print(report);
  }

  /**
   * Pairs queries by their descriptions, in order. Those that are left over are paired too if both
   * runs have as many, since a description often holds a date.
   */
  private static List<Pair> pair(List<Query> before, List<Query> after) {
    Map<String, Deque<Query>> byDescription = new HashMap<>();
    for (Query query : after) {
      byDescription.computeIfAbsent(query.description, unused -> new ArrayDeque<>()).add(query);
    }
    Set<Query> unpaired = new LinkedHashSet<>(after);
    List<Pair> pairs = new ArrayList<>();
    for (Query query : before) {
      Query same = byDescription.getOrDefault(query.description, new ArrayDeque<>()).poll();
      unpaired.remove(same);
      pairs.add(new Pair(query.description, query, same));
    }
    if (before.size() == after.size()) {
      Iterator<Query> rest = unpaired.iterator();
      pairs.stream().filter(pair -> pair.after == null).forEach(pair -> pair.after = rest.next());
    } else {
      unpaired.forEach(query -> pairs.add(new Pair(query.description, null, query)));
    }
    return pairs;
  }

  private static List<Query> queriesOf(Application run) {
    return Objects.requireNonNull(run.queries).withTasks();
  }

  private static void addRow(TextTable table, String label, Side before, Side after) {
    table.add(
        label,
        Cells.time(before.millis),
        Cells.time(after.millis),
        Cells.ratio(after.millis, before.millis),
        Cells.time(before.work.millis(Metric.CPU_TIME)),
        Cells.time(after.work.millis(Metric.CPU_TIME)),
        Cells.ratio(after.work.get(Metric.CPU_TIME), before.work.get(Metric.CPU_TIME)),
        Cells.bytes(before.work.writtenBytes()),
        Cells.bytes(after.work.writtenBytes()),
        Cells.ratio(after.work.writtenBytes(), before.work.writtenBytes()),
        Cells.count(before.work.get(Metric.TASKS)),
        Cells.count(after.work.get(Metric.TASKS)),
        Cells.count(before.files),
        Cells.count(after.files));
  }

  private static @Nullable JsonObject json(@Nullable Query query) {
    if (query == null) {
      return null;
    }
    JsonObject side = new JsonObject();
    side.addProperty("timeMs", query.millis);
    FleetJson.addWork(side, query.work);
    side.addProperty("shuffleBytes", query.work.get(Metric.SHUFFLE_BYTES));
    side.addProperty("spillBytes", query.work.get(Metric.SPILL_BYTES));
    side.addProperty("outputFiles", query.files);
    return side;
  }
}
