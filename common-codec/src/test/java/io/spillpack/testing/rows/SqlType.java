package io.spillpack.testing.rows;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Random;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The SQL types of both engines. */
public enum SqlType {
  VOID,
  BOOLEAN,
  TINYINT,
  SMALLINT,
  INT,
  BIGINT,
  FLOAT,
  DOUBLE,
  DECIMAL,
  WIDE_DECIMAL,
  DATE,
  TIME,
  TIMESTAMP,
  FINE_TIMESTAMP,
  YEAR_MONTH_INTERVAL,
  DAY_TIME_INTERVAL,
  CALENDAR_INTERVAL,
  STRING,
  BINARY,
  VARIANT,
  STRUCT,
  ARRAY,
  MAP,
  MULTISET;

  /** Returns fields of any types, some with NULLs, that nest at most {@code depth} deep. */
  public static List<Field> schema(Random random, int fields, int depth) {
    return Stream.generate(() -> anyField(random, depth)).limit(fields).toList();
  }

  /** Returns a field of this type with no NULLs, whose values follow a pattern drawn at random. */
  public Field field(Random random, int depth) {
    LongSupplier numbers = Numbers.anyFrom(random);
    int sizes = random.nextInt(8) == 0 && depth <= 1 ? 80 : 5;
    return switch (this) {
      case VOID -> Field.longs(numbers).orNull(1, random);
      case BOOLEAN -> Field.fixed(1, () -> numbers.getAsLong() & 1);
      case TINYINT -> Field.fixed(1, numbers);
      case SMALLINT -> Field.fixed(2, numbers);
      case INT, YEAR_MONTH_INTERVAL -> Field.ints(numbers);
      case BIGINT, TIMESTAMP, DAY_TIME_INTERVAL -> Field.longs(numbers);
      case FLOAT -> Field.floats(Reals.anyFrom(random));
      case DOUBLE -> Field.doubles(Reals.anyFrom(random));
      case DECIMAL -> Field.longs(() -> numbers.getAsLong() % 1_000_000_000_000_000_000L);
      case WIDE_DECIMAL -> {
        int shift = random.nextInt(3) == 0 ? random.nextInt(63) : 0;
        yield Field.wideDecimals(() -> BigInteger.valueOf(numbers.getAsLong()).shiftLeft(shift));
      }
      case DATE -> Field.ints(() -> 19_000 + numbers.getAsLong() % 30_000);
      case TIME -> Field.ints(() -> Math.floorMod(numbers.getAsLong(), 86_400_000));
      case FINE_TIMESTAMP -> Field.fineTimestamps(numbers);
      case CALENDAR_INTERVAL ->
          Field.bytes(
              () ->
                  littleEndian(16)
                      .putInt(random.nextInt(24))
                      .putInt(random.nextInt(31))
                      .putLong(numbers.getAsLong())
                      .array());
      case STRING -> Field.bytes(Strings.anyFrom(random));
      case BINARY -> Field.bytes(Strings.NOISE.from(random));
      case VARIANT -> {
        Supplier<byte[]> values = Strings.anyFrom(random);
        yield Field.bytes(() -> variant(values.get()));
      }
      case STRUCT -> Field.struct(schema(random, random.nextInt(1, 6), depth - 1));
      case ARRAY -> Field.array(anyField(random, depth - 1), () -> random.nextInt(sizes));
      case MAP ->
          Field.map(
              STRING.field(random, 0), anyField(random, depth - 1), () -> random.nextInt(sizes));
      case MULTISET ->
          Field.map(
              anyField(random, depth - 1),
              Field.ints(() -> random.nextInt(1, 4)),
              () -> random.nextInt(sizes));
    };
  }

  private static Field anyField(Random random, int depth) {
    List<SqlType> types = List.of(values());
    int choices = depth > 0 ? types.size() : types.indexOf(STRUCT);
    Field field = types.get(random.nextInt(choices)).field(random, depth);
    return random.nextBoolean() ? field : field.orNull(random.nextDouble(), random);
  }

  /** The length of the value, the value, and metadata with no keys. */
  private static byte[] variant(byte[] value) {
    return littleEndian(value.length + 7).putInt(value.length).put(value).put((byte) 1).array();
  }

  private static ByteBuffer littleEndian(int length) {
    return ByteBuffer.allocate(length).order(ByteOrder.LITTLE_ENDIAN);
  }
}
