package io.spillpack.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** A small event with four members, as the one value of a field: in JSON or as a VARIANT. */
final class Documents {
  private static final List<String> NAMES = List.of("kind", "price", "query", "user");
  private static final List<String> KINDS = List.of("click", "view", "buy");

  // The first bytes of values in Parquet's variant encoding, which Spark's rows use too.
  private static final int OBJECT = 2;
  private static final int SHORT_STRING = 1;
  private static final int INT = 5 << 2;
  private static final int METADATA_VERSION = 1;

  private Documents() {}

  static String json(Random random) {
    List<Object> members = members(random);
    List<String> pairs = new ArrayList<>();
    for (int index = 0; index < members.size(); index++) {
      Object member = members.get(index);
      String value = member instanceof String ? "\"" + member + "\"" : member.toString();
      pairs.add("\"" + NAMES.get(index) + "\":" + value);
    }
    return "{" + String.join(",", pairs) + "}";
  }

  /** Returns the length of the value, the value, and the names that it refers to. */
  static byte[] variant(Random random) {
    ByteArrayOutputStream value = new ByteArrayOutputStream();
    value.write(OBJECT);
    value.write(NAMES.size());
    for (int name = 0; name < NAMES.size(); name++) {
      value.write(name);
    }
    writeWithOffsets(value, members(random).stream().map(Documents::encode).toList());

    ByteArrayOutputStream field = new ByteArrayOutputStream();
    field.writeBytes(littleEndian(value.size()));
    field.writeBytes(value.toByteArray());
    field.write(METADATA_VERSION);
    field.write(NAMES.size());
    writeWithOffsets(field, NAMES.stream().map(name -> name.getBytes(UTF_8)).toList());
    return field.toByteArray();
  }

  private static List<Object> members(Random random) {
    return List.of(
        KINDS.get(random.nextInt(KINDS.size())),
        random.nextInt(100_000),
        ShuffleData.word(random) + " " + ShuffleData.word(random),
        "u" + ShuffleData.skewed(random, 50_000));
  }

  private static byte[] encode(Object member) {
    byte[] body =
        member instanceof Integer number ? littleEndian(number) : member.toString().getBytes(UTF_8);
    int header = member instanceof Integer ? INT : body.length << 2 | SHORT_STRING;
    return ByteBuffer.allocate(1 + body.length).put((byte) header).put(body).array();
  }

  private static void writeWithOffsets(ByteArrayOutputStream target, List<byte[]> parts) {
    int offset = 0;
    target.write(offset);
    for (byte[] part : parts) {
      offset += part.length;
      target.write(offset);
    }
    parts.forEach(target::writeBytes);
  }

  private static byte[] littleEndian(int number) {
    return ByteBuffer.allocate(Integer.BYTES).order(ByteOrder.LITTLE_ENDIAN).putInt(number).array();
  }
}
