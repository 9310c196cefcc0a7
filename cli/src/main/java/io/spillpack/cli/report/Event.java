package io.spillpack.cli.report;

import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonToken;
import com.google.gson.stream.MalformedJsonException;
import java.io.IOException;
import java.io.Reader;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** The few fields of a line of a Spark event log that {@code report} needs. It skips the rest. */
final class Event {
  /** The objects that hold fields. No name occurs in two of them with different meanings. */
  private static final Set<String> OBJECTS =
      Set.of(
          "Stage Info",
          "Task Info",
          "Task End Reason",
          "Task Metrics",
          "Shuffle Read Metrics",
          "Shuffle Write Metrics");

  private static final Set<String> SETTINGS = Set.of("Spark Properties", "Properties");
  private static final String SORT_TIME = "sort time";
  private static final String WRITTEN_FILES = "number of written files";

  /** For each accumulator, the value that it has reached in the stage of this event. */
  final Map<Accumulator, Long> figures = new EnumMap<>(Accumulator.class);

  /** The stages of a job that starts. */
  final List<Long> stages = new ArrayList<>();

  /** The ids of the metrics in which a query's plan counts the files that it writes. */
  final List<String> fileCounters = new ArrayList<>();

  /** The values that the driver gives to metrics, by their ids. */
  final Map<String, String> driverUpdates = new HashMap<>();

  private final Map<Field, String> fields = new EnumMap<>(Field.class);
  private final Map<String, String> settings = new HashMap<>();
  private final List<String> sortTimes = new ArrayList<>();

  /** The line is sound JSON, but to go on would give a wrong total. */
  static final class Unusable extends IOException {
    private static final long serialVersionUID = 1L;

    Unusable(String reason) {
      super(reason);
    }
  }

  private interface Element {
    void read() throws IOException;
  }

  private Event() {}

  static Event parse(Reader line) throws IOException {
    JsonReader json = new JsonReader(line);
    // The plan of a query nests as deeply as the query does.
    json.setNestingLimit(Integer.MAX_VALUE);
    Event event = new Event();
    event.readObject(json, 0);
    if (json.peek() != JsonToken.END_DOCUMENT || event.text(Field.TYPE).isEmpty()) {
      throw new MalformedJsonException("the line is not one event");
    }
    return event;
  }

  /** Returns the name of the event's class, without its package. */
  String type() {
    String type = text(Field.TYPE);
    return type.substring(type.lastIndexOf('.') + 1);
  }

  boolean has(Field field) {
    return fields.containsKey(field);
  }

  String text(Field field) {
    return fields.getOrDefault(field, "");
  }

  long number(Field field) throws Unusable {
    return count(field.label, text(field));
  }

  /** Returns one of {@link Setup#KEYS}, of the application or of a job, or else an empty text. */
  String setting(String key) {
    return settings.getOrDefault(key, "");
  }

  /** Returns the milliseconds that a task spent in all its sorts. */
  long sortMillis() throws Unusable {
    long sum = 0;
    for (String time : sortTimes) {
      // This is how SQL's metrics say that they were never set.
      sum += time.equals("-1") ? 0 : count(SORT_TIME, time);
    }
    return sum;
  }

  static long count(String figure, String text) throws Unusable {
    try {
      long count = new BigDecimal(text).longValueExact();
      if (count >= 0) {
        return count;
      }
    } catch (NumberFormatException | ArithmeticException notWhole) {
      // It is reported as a negative one is.
    }
    throw new Unusable("the figure '" + figure + "' is missing or is no count");
  }

  private void readObject(JsonReader json, int depth) throws IOException {
    json.beginObject();
    while (json.hasNext()) {
      String name = json.nextName();
      Field field = Field.named(name);
      JsonToken kind = json.peek();
      if (field != null) {
        fields.put(field, readPlain(json));
      } else if (kind == JsonToken.BEGIN_ARRAY) {
        readArray(json, name);
      } else if (kind != JsonToken.BEGIN_OBJECT) {
        json.skipValue();
      } else if (depth < 2 && OBJECTS.contains(name)) {
        readObject(json, depth + 1);
      } else if (SETTINGS.contains(name)) {
        settings.putAll(readFlat(json, Setup.KEYS::contains));
      } else if (name.equals("sparkPlanInfo")) {
        readPlan(json);
      } else {
        json.skipValue();
      }
    }
    json.endObject();
  }

  private void readArray(JsonReader json, String name) throws IOException {
    switch (name) {
      case "Accumulables":
        forEach(json, () -> readAccumulator(json));
        break;
      case "Stage IDs":
        forEach(json, () -> stages.add(count(name, readPlain(json))));
        break;
      case "accumUpdates":
        forEach(json, () -> readDriverUpdate(json));
        break;
      default:
        json.skipValue();
        break;
    }
  }

  /**
   * The value of a user's accumulator may be of any size, so it is skipped if the name came first,
   * as it does from Spark.
   */
  private void readAccumulator(JsonReader json) throws IOException {
    Map<String, String> parts = new HashMap<>();
    json.beginObject();
    while (json.hasNext()) {
      String part = json.nextName();
      String name = parts.get("Name");
      if (name == null || name.equals(SORT_TIME) || Accumulator.named(name) != null) {
        parts.put(part, readPlain(json));
      } else {
        json.skipValue();
      }
    }
    json.endObject();
    String name = parts.getOrDefault("Name", "");
    Accumulator accumulator = Accumulator.named(name);
    String update = parts.getOrDefault("Update", "");
    if (accumulator != null) {
      figures.put(accumulator, count(name, parts.getOrDefault("Value", "")));
    } else if (name.equals(SORT_TIME)
        && (parts.containsKey("Metadata") || update.matches("\\d+"))) {
      // Without the metadata of SQL it is a user's, which need not be a number.
      sortTimes.add(update);
    }
  }

  private void readDriverUpdate(JsonReader json) throws IOException {
    json.beginArray();
    driverUpdates.put(readPlain(json), readPlain(json));
    json.endArray();
  }

  /** Walks the tree without recursion, since no stack is as deep as every plan. */
  private void readPlan(JsonReader json) throws IOException {
    int depth = 0;
    do {
      JsonToken kind = json.peek();
      if (kind == JsonToken.BEGIN_OBJECT) {
        json.beginObject();
        depth++;
      } else if (kind == JsonToken.END_OBJECT) {
        json.endObject();
        depth--;
      } else if (kind == JsonToken.END_ARRAY) {
        json.endArray();
      } else {
        readPartOfNode(json);
      }
    } while (depth > 0);
  }

  private void readPartOfNode(JsonReader json) throws IOException {
    String name = json.nextName();
    if (name.equals("children")) {
      json.beginArray();
    } else if (name.equals("metrics")) {
      forEach(
          json,
          () -> {
            Map<String, String> metric = readFlat(json, any -> true);
            if (WRITTEN_FILES.equals(metric.get("name"))) {
              fileCounters.add(metric.getOrDefault("accumulatorId", ""));
            }
          });
    } else {
      json.skipValue();
    }
  }

  private static void forEach(JsonReader json, Element element) throws IOException {
    json.beginArray();
    while (json.hasNext()) {
      element.read();
    }
    json.endArray();
  }

  private static Map<String, String> readFlat(JsonReader json, Predicate<String> wanted)
      throws IOException {
    Map<String, String> entries = new HashMap<>();
    json.beginObject();
    while (json.hasNext()) {
      String name = json.nextName();
      if (wanted.test(name)) {
        entries.put(name, readPlain(json));
      } else {
        json.skipValue();
      }
    }
    json.endObject();
    return entries;
  }

  /** Returns a string or a number as text, and anything else as empty. */
  private static String readPlain(JsonReader json) throws IOException {
    if (json.peek() == JsonToken.STRING || json.peek() == JsonToken.NUMBER) {
      return json.nextString();
    }
    json.skipValue();
    return "";
  }
}
