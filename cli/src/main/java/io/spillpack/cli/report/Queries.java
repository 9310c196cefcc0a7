package io.spillpack.cli.report;

import static java.util.stream.Collectors.toList;

import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The work of an application by query. It takes memory for each, so only a comparison has it. */
final class Queries {
  /** The id of what jobs do outside any query. */
  static final String OUTSIDE_SQL = "";

  private static final int LONGEST_DESCRIPTION = 1000;

  /** A query, with those that it ran in turn. */
  static final class Query {
    final String description;
    final Work work = new Work();

    /** Null until it has ended. */
    @Nullable Long millis;

    /** Null unless its plan counts the files that it writes. */
    @Nullable Long files;

    private final Set<String> fileCounters = new HashSet<>();

    private Query(String description) {
      this.description = description;
    }
  }

  private final Map<String, Query> byId = new LinkedHashMap<>();

  /** When each running query, and each running job outside SQL, began. */
  private final Map<String, Long> starts = new HashMap<>();

  void add(Event event) throws Event.Unusable {
    String id = event.text(Field.QUERY);
    String job = "job " + event.text(Field.JOB);
    switch (event.type()) {
      case "SparkListenerSQLExecutionStart":
        start(id, event);
        break;
      case "SparkListenerSQLAdaptiveExecutionUpdate":
        query(id).fileCounters.addAll(event.fileCounters);
        break;
      case "SparkListenerDriverAccumUpdates":
        countFiles(query(id), event.driverUpdates);
        break;
      case "SparkListenerSQLExecutionEnd":
        end(id, id, event, Field.QUERY_TIME);
        break;
      case "SparkListenerJobStart":
        if (event.setting(Setup.QUERY_KEY).equals(OUTSIDE_SQL) && event.has(Field.JOB_START)) {
          starts.put(job, event.number(Field.JOB_START));
        }
        break;
      case "SparkListenerJobEnd":
        end(job, OUTSIDE_SQL, event, Field.JOB_END);
        break;
      default:
        break;
    }
  }

  void addTask(String queryId, Work task) {
    query(queryId).work.add(task);
  }

  /** Returns those that ran tasks, in the order in which they began. */
  List<Query> withTasks() {
    return byId.values().stream()
        .distinct()
        .filter(query -> query.work.get(Work.Metric.TASKS) != null)
        .collect(toList());
  }

  private void start(String id, Event event) throws Event.Unusable {
    Query query = byId.get(event.text(Field.ROOT_QUERY));
    if (query == null || event.text(Field.ROOT_QUERY).equals(OUTSIDE_SQL)) {
      query = new Query(Cells.shortened(event.text(Field.QUERY_DESCRIPTION), LONGEST_DESCRIPTION));
      starts.put(id, event.number(Field.QUERY_TIME));
    }
    query.fileCounters.addAll(event.fileCounters);
    byId.put(id, query);
  }

  private void end(String running, String queryId, Event event, Field time) throws Event.Unusable {
    Long start = starts.remove(running);
    if (start != null) {
      Query query = query(queryId);
      query.millis = (query.millis == null ? 0 : query.millis) + event.number(time) - start;
    }
  }

  private static void countFiles(Query query, Map<String, String> updates) throws Event.Unusable {
    for (Map.Entry<String, String> update : updates.entrySet()) {
      if (query.fileCounters.remove(update.getKey())) {
        long files = Event.count("number of written files", update.getValue());
        query.files = (query.files == null ? 0 : query.files) + files;
      }
    }
  }

  private Query query(String id) {
    return byId.computeIfAbsent(
        id, unused -> new Query(id.equals(OUTSIDE_SQL) ? "outside SQL" : "query " + id));
  }
}
