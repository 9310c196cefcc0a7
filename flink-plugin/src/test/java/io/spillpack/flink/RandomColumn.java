package io.spillpack.flink;

import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.types.DataType;
import org.apache.flink.types.Row;

/** A column of a random type and distribution. Its values follow from the seed and the row. */
record RandomColumn(DataType type, Values values) {
  private static final int SCALAR_KINDS = 14;
  private static final int ALL_KINDS = 18;
  private static final double[] ODD_DOUBLES = {Double.NaN, -0.0, Double.NEGATIVE_INFINITY};

  /** Turns a number into a value. */
  interface Values extends Serializable {
    Object of(long number);
  }

  /** Returns a row type that starts with the row's number, {@code f0}. */
  static RandomColumn table(long seed) {
    SplittableRandom random = new SplittableRandom(seed);
    List<RandomColumn> columns = new ArrayList<>();
    columns.add(new RandomColumn(DataTypes.BIGINT(), number -> number));
    // Past 56 fields a row has a second word of null bits.
    int count = random.nextInt(4) == 0 ? random.nextInt(50, 70) : random.nextInt(8, 20);
    while (columns.size() < count) {
      columns.add(any(random, 2));
    }
    return row(columns);
  }

  private static RandomColumn any(SplittableRandom random, int depth) {
    RandomColumn column =
        ofKind(random.nextInt(depth > 0 ? ALL_KINDS : SCALAR_KINDS), random, depth);
    Values values = column.values;
    int distribution = random.nextInt(6);
    int nullPercent = new int[] {0, 0, 0, 1, 30, 99}[random.nextInt(6)];
    long salt = random.nextLong();
    return new RandomColumn(
        column.type,
        row -> {
          SplittableRandom draw = new SplittableRandom(salt + row);
          if (draw.nextInt(100) < nullPercent) {
            return null;
          }
          return values.of(
              switch (distribution) {
                case 0 -> salt;
                case 1 -> row;
                case 2 -> row / 50;
                case 3 -> salt * draw.nextInt(7);
                case 4 -> draw.nextInt(200) == 0 ? draw.nextLong() : draw.nextInt(-500, 500);
                default -> draw.nextLong();
              });
        });
  }

  private static RandomColumn ofKind(int kind, SplittableRandom random, int depth) {
    return switch (kind) {
      case 0 -> new RandomColumn(DataTypes.BOOLEAN(), number -> number % 2 == 0);
      case 1 -> new RandomColumn(DataTypes.TINYINT(), number -> (byte) number);
      case 2 -> new RandomColumn(DataTypes.SMALLINT(), number -> (short) number);
      case 3 -> new RandomColumn(DataTypes.INT(), number -> (int) number);
      case 4 -> new RandomColumn(DataTypes.BIGINT(), number -> number);
      case 5 -> new RandomColumn(DataTypes.FLOAT(), number -> (float) decimalLike(number));
      case 6 -> new RandomColumn(DataTypes.DOUBLE(), RandomColumn::decimalLike);
      case 7 -> decimal(random.nextInt(3, 39));
      case 8 -> text(new int[] {8, 40, 200}[random.nextInt(3)]);
      case 9 ->
          new RandomColumn(
              DataTypes.BYTES(),
              number -> new Tables.Noise().eval(number, Math.floorMod(number, 20)));
      case 10 ->
          new RandomColumn(DataTypes.DATE(), number -> LocalDate.ofEpochDay(number % 50_000));
      case 11 ->
          new RandomColumn(
              DataTypes.TIME(), number -> LocalTime.ofSecondOfDay(Math.floorMod(number, 86_400)));
      case 12 ->
          new RandomColumn(
              DataTypes.TIMESTAMP(9),
              number -> LocalDateTime.ofInstant(Instant.EPOCH.plusNanos(number), ZoneOffset.UTC));
      case 13 ->
          new RandomColumn(
              DataTypes.TIMESTAMP_LTZ(3), number -> Instant.ofEpochMilli(number % (1L << 42)));
      case 14 -> array(any(random, depth - 1));
      case 15 -> map(any(random, depth - 1));
      case 16 ->
          new RandomColumn(DataTypes.MULTISET(DataTypes.INT()), number -> Map.of((int) number, 2));
      default ->
          row(
              IntStream.range(0, random.nextInt(1, 5))
                  .mapToObj(field -> any(random, depth - 1))
                  .toList());
    };
  }

  private static double decimalLike(long number) {
    return number % 101 == 0
        ? ODD_DOUBLES[Math.floorMod(number, ODD_DOUBLES.length)]
        : number / 100.0;
  }

  private static RandomColumn decimal(int precision) {
    return new RandomColumn(
        DataTypes.DECIMAL(precision, 2),
        number ->
            new BigDecimal(
                BigInteger.valueOf(number).pow(3).remainder(BigInteger.TEN.pow(precision)), 2));
  }

  private static RandomColumn text(int longest) {
    return new RandomColumn(
        DataTypes.STRING(),
        number ->
            (Long.toString(number, 36) + " é中 ")
                .repeat(longest)
                .substring(0, Math.floorMod(number, longest)));
  }

  private static RandomColumn array(RandomColumn element) {
    Values elements = element.values;
    return new RandomColumn(
        DataTypes.ARRAY(element.type).bridgedTo(List.class),
        number ->
            IntStream.range(0, Math.floorMod(number, 4))
                .mapToObj(index -> elements.of(number + index))
                .toList());
  }

  private static RandomColumn map(RandomColumn value) {
    Values values = value.values;
    return new RandomColumn(
        DataTypes.MAP(DataTypes.STRING(), value.type),
        number -> {
          Map<String, Object> entries = new HashMap<>();
          for (int index = 0; index < Math.floorMod(number, 4); index++) {
            entries.put("key " + index, values.of(number + index));
          }
          return entries;
        });
  }

  private static RandomColumn row(List<RandomColumn> fields) {
    List<Values> values = fields.stream().map(RandomColumn::values).toList();
    return new RandomColumn(
        DataTypes.ROW(fields.stream().map(RandomColumn::type).toArray(DataType[]::new)),
        number -> Row.of(values.stream().map(field -> field.of(number)).toArray()));
  }
}
