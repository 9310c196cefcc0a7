package io.spillpack.cli.report;

import com.google.gson.stream.JsonReader;
import com.google.gson.stream.JsonToken;
import com.google.gson.stream.MalformedJsonException;
import java.io.IOException;
import java.io.Reader;
import java.math.BigDecimal;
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
  static final String TIME = "Timestamp";
  static final String PIECE = "Rollover Number";
  static final String STAGE = "Stage ID";
  static final String REASON = "Reason";
  static final String SHUFFLE_BYTES = "Shuffle Bytes Written";
  static final String SPILL_BYTES = "Disk Bytes Spilled";

  private static final Set<String> TEXTS = Set.of(TYPE, NAME, ID, ATTEMPT, TIME, REASON);
  private static final Set<String> NUMBERS = Set.of(PIECE, STAGE, SHUFFLE_BYTES, SPILL_BYTES);

  /** The objects that hold those fields. No name occurs in two of them with different meanings. */
  private static final Set<String> OBJECTS =
      Set.of("Stage Info", "Task Info", "Task End Reason", "Task Metrics", "Shuffle Write Metrics");

  /** For each accumulator, the value that it has reached in the stage of this event. */
  final Map<Accumulator, Long> figures = new EnumMap<>(Accumulator.class);

  private final Map<String, String> texts = new HashMap<>();
  private final Map<String, String> numbers = new HashMap<>();

  /** The line is sound JSON, but to go on would give a wrong total. */
  static final class Unusable extends IOException {
    private static final long serialVersionUID = 1L;

    Unusable(String reason) {
      super(reason);
    }
  }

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

  boolean hasNumber(String field) {
    return numbers.containsKey(field);
  }

  long number(String field) throws Unusable {
    return count(field, numbers.getOrDefault(field, ""));
  }

  private void readObject(JsonReader json, int depth) throws IOException {
    json.beginObject();
    while (json.hasNext()) {
      String field = json.nextName();
      JsonToken kind = json.peek();
      if (isPlain(kind) && TEXTS.contains(field)) {
        texts.put(field, json.nextString());
      } else if (NUMBERS.contains(field)) {
        numbers.put(field, readPlain(json));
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

  /**
   * The value of a user's accumulator may be of any size, so it is skipped if the name came first,
   * as it does from Spark.
   */
  private void readAccumulator(JsonReader json) throws IOException {
    String name = null;
    String value = "";
    json.beginObject();
    while (json.hasNext()) {
      String field = json.nextName();
      if (field.equals("Name")) {
        name = readPlain(json);
      } else if (field.equals("Value") && (name == null || Accumulator.named(name) != null)) {
        value = readPlain(json);
      } else {
        json.skipValue();
      }
    }
    json.endObject();
    Accumulator accumulator = name == null ? null : Accumulator.named(name);
    if (name != null && accumulator != null) {
      figures.put(accumulator, count(name, value));
    }
  }

  /** Returns a string or a number as text, and anything else as empty. */
  private static String readPlain(JsonReader json) throws IOException {
    if (isPlain(json.peek())) {
      return json.nextString();
    }
    json.skipValue();
    return "";
  }

  private static boolean isPlain(JsonToken kind) {
    return kind == JsonToken.STRING || kind == JsonToken.NUMBER;
  }

  private static long count(String figure, String text) throws Unusable {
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
}
