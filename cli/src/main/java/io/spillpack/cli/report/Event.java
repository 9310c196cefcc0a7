package io.spillpack.cli.report;

import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonToken;
import com.google.gson.stream.MalformedJsonException;
import java.io.IOException;
import java.io.Reader;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** The few fields of a line of a Spark event log that {@code report} needs. It skips the rest. */
final class Event {
  static final String TYPE = "Event";
  static final String NAME = "App Name";
  static final String ID = "App ID";
  static final String ATTEMPT = "App Attempt ID";
  static final String STAGE = "Stage ID";
  static final String REASON = "Reason";
  static final String SHUFFLE_BYTES = "Shuffle Bytes Written";
  static final String SPILL_BYTES = "Disk Bytes Spilled";

  private static final Set<String> TEXTS = Set.of(TYPE, NAME, ID, ATTEMPT, REASON);
  private static final Set<String> NUMBERS = Set.of(STAGE, SHUFFLE_BYTES, SPILL_BYTES);

  /** The objects that hold those fields. No name occurs in two of them with different meanings. */
  private static final Set<String> OBJECTS =
      Set.of("Stage Info", "Task Info", "Task End Reason", "Task Metrics", "Shuffle Write Metrics");

  /** For each accumulator, the value that it has reached in the stage of this event. */
  final Map<Accumulator, Long> figures = new EnumMap<>(Accumulator.class);

  private final Map<String, String> texts = new HashMap<>();
  private final Map<String, Long> numbers = new HashMap<>();

  private Event() {}

  static Event parse(Reader line) throws IOException {
    JsonReader json = new JsonReader(line);
    // The plan of a query nests as deeply as the query does.
    json.setNestingLimit(Integer.MAX_VALUE);
    Event event = new Event();
    event.readObject(json, 0);
    if (json.peek() != JsonToken.END_DOCUMENT || event.text(TYPE).isEmpty()) {
      throw new MalformedJsonException("the line is not one event");
    }
    return event;
  }

  String text(String field) {
    return texts.getOrDefault(field, "");
  }

  long number(String field) {
    return numbers.getOrDefault(field, 0L);
  }

  private void readObject(JsonReader json, int depth) throws IOException {
    json.beginObject();
    while (json.hasNext()) {
      String field = json.nextName();
      JsonToken kind = json.peek();
      if (kind == JsonToken.STRING && TEXTS.contains(field)) {
        texts.put(field, json.nextString());
      } else if (kind == JsonToken.NUMBER && NUMBERS.contains(field)) {
        numbers.put(field, json.nextLong());
      } else if (kind == JsonToken.BEGIN_OBJECT && depth < 2 && OBJECTS.contains(field)) {
        readObject(json, depth + 1);
      } else if (kind == JsonToken.BEGIN_ARRAY && field.equals("Accumulables")) {
        json.beginArray();
        while (json.hasNext()) {
          readAccumulator(json);
        }
        json.endArray();
      } else {
        json.skipValue();
      }
    }
    json.endObject();
  }

  /** Spark writes the name first. The value of a user's accumulator may be of any size. */
  private void readAccumulator(JsonReader json) throws IOException {
    Accumulator accumulator = null;
    json.beginObject();
    while (json.hasNext()) {
      String field = json.nextName();
      if (field.equals("Name") && json.peek() == JsonToken.STRING) {
        accumulator = Accumulator.named(json.nextString());
      } else if (field.equals("Value") && accumulator != null) {
        figures.put(accumulator, json.nextLong());
      } else {
        json.skipValue();
      }
    }
    json.endObject();
  }
}
