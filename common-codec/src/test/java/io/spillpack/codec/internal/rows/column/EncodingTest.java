package io.spillpack.codec.internal.rows.column;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.spillpack.CorruptDataException;
import io.spillpack.codec.internal.rows.report.ColumnReport;
import io.spillpack.internal.Bytes;
import io.spillpack.testing.TestData;
import io.spillpack.testing.rows.Engine;
import io.spillpack.testing.rows.Field;
import io.spillpack.testing.rows.Numbers;
import io.spillpack.testing.rows.Reals;
import io.spillpack.testing.rows.Seeds;
import io.spillpack.testing.rows.SqlType;
import io.spillpack.testing.rows.Strings;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.DoubleSupplier;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Each encoding with its rivals out of the way, so that it also meets the columns that an earlier
 * one would have taken. Each column comes after a leader, which is the same or nearly so and may
 * use any encoding, so that there are codes to follow. The writer and the reader are reused, and
 * full of stale numbers.
 */
class EncodingTest {
  private static final int BLOCK_LENGTH = 1 << 20;

  private final ColumnWriter writer = new ColumnWriter();
  private final ColumnReader reader = new ColumnReader("rows");
  private final List<String> chosen = new ArrayList<>();

  static Stream<Named<Encoding>> numberEncodings() {
    return Arrays.stream(Encodings.NUMBERS).map(each -> Named.of(each.name, each));
  }

  static Stream<Named<Encoding>> valueEncodings() {
    return Arrays.stream(Encodings.VALUES).map(each -> Named.of(each.name, each));
  }

  @Test
  void noTwoEncodingsShareANameATagOrABit() {
    List<Encoding> all = Encodings.all();
    assertThat(all).extracting(each -> each.name).doesNotHaveDuplicates();
    assertThat(all).extracting(each -> each.bit).doesNotHaveDuplicates();
    assertThat(Variants.tags())
        .hasSize(all.stream().mapToInt(each -> each.variants).sum())
        .doesNotContain(Encodings.NULLABLE_TAG);
  }

  @ParameterizedTest
  @MethodSource("numberEncodings")
  void anyNumbersComeBack(Encoding encoding) {
    long excluded = ~(encoding.bit | Encodings.CONSTANT.bit | Encodings.PACKED.bit);
    Seeds.check(
        1500,
        random -> {
          long[] numbers =
              LongStream.generate(anyNumbers(random)).limit(anyCount(random)).toArray();
          long[] column = numbers.clone();
          writer.start(new byte[0], BLOCK_LENGTH);
          long[] leader = numbers.clone();
          leader[random.nextInt(leader.length)] = leader[random.nextInt(2) % leader.length];
          writer.writeNumbers(leader, leader.length);
          writer.writeNumbers(column, column.length, excluded);
          assertThat(column).as("the column after writing").isEqualTo(numbers);

          List<ColumnReport> report = startReading();
          assertThat(Arrays.copyOf(reader.readNumbers("", leader.length), leader.length))
              .isEqualTo(leader);
          long[] decoded = reader.readNumbers("", numbers.length);
          finishReading(report);
          assertThat(Arrays.copyOf(decoded, numbers.length)).isEqualTo(numbers);
        });
    assertThat(chosen).filteredOn(encoding.name::equals).hasSizeGreaterThan(5);
  }

  @ParameterizedTest
  @MethodSource("valueEncodings")
  void anyValuesComeBack(Encoding encoding) {
    long excluded = ~(encoding.bit | Encodings.TEXT.bit);
    Seeds.check(
        500,
        random -> {
          byte[][] values =
              Stream.generate(anyValues(random))
                  .limit(Math.min(100, anyCount(random)))
                  .toArray(byte[][]::new);
          long[] spans = new long[values.length];
          for (int index = 0, offset = Span.SLACK; index < values.length; index++) {
            spans[index] = Span.of(offset, values[index].length);
            offset += values[index].length;
          }
          byte[] slack = TestData.noise(Span.SLACK, random.nextLong());
          writer.start(TestData.join(slack, TestData.join(values), slack), BLOCK_LENGTH);
          writer.writeValues(spans, spans.length);
          writer.writeValues(spans, spans.length, excluded);

          List<ColumnReport> report = startReading();
          for (String role : List.of("leader", "column")) {
            long[] decoded = reader.readValues(role, values.length);
            byte[][] copies = new byte[values.length][];
            Arrays.setAll(copies, index -> bytesOf(decoded[index]));
            assertThat(Arrays.deepEquals(copies, values)).as("the %s is the same", role).isTrue();
          }
          finishReading(report);
        });
    assertThat(chosen).filteredOn(encoding.name::equals).hasSizeGreaterThan(3);
  }

  @Test
  void aDictionaryGivesUpOnKeysThatAllCollide() throws CorruptDataException {
    for (boolean collide : new boolean[] {false, true}) {
      // Seven bytes and their length, which as a value or as a number are their own key.
      long[] keys =
          Seeds.random(1)
              .longs()
              .map(bits -> bits >>> 8 | 7L << 56)
              .filter(key -> !collide || CodeTable.bucketOf(key, 8) == 0)
              .limit(400)
              .toArray();
      int count = 4 * keys.length;
      long[] numbers = new long[count];
      long[] spans = new long[count];
      byte[] block = new byte[(count + 1) * Long.BYTES + Span.SLACK];
      for (int index = 0; index < count; index++) {
        numbers[index] = keys[index < keys.length ? index / 2 : index % keys.length];
        spans[index] = Span.of((index + 1) * Long.BYTES, 7);
        Bytes.putLong(block, (index + 1) * Long.BYTES, numbers[index]);
      }
      writer.start(block, BLOCK_LENGTH);
      writer.writeNumbers(
          numbers, count, ~(Encodings.NUMBER_DICTIONARY.bit | Encodings.PACKED.bit));
      writer.writeValues(spans, count, ~(Encodings.VALUE_DICTIONARY.bit | Encodings.TEXT.bit));

      List<ColumnReport> report = startReading();
      reader.readNumbers("", count);
      reader.readValues("", count);
      assertThat(report)
          .extracting(ColumnReport::encoding)
          .isEqualTo(
              collide ? List.of("packed", "text") : List.of("dictionary", "value dictionary"));
    }
  }

  private List<ColumnReport> startReading() throws CorruptDataException {
    reader.start(writer.output(), 0, writer.outputLength(), BLOCK_LENGTH);
    int textLength = writer.textLength();
    System.arraycopy(writer.text(), 0, reader.arena.startText(textLength), 0, textLength);
    return reader.startReport();
  }

  private void finishReading(List<ColumnReport> report) throws CorruptDataException {
    reader.finish();
    chosen.add(report.get(1).encoding());
    assertBothPassTheLimitOfEntriesTogether();
  }

  /** A writer that counted fewer entries than the reader could write a block that is refused. */
  private void assertBothPassTheLimitOfEntriesTogether() throws CorruptDataException {
    for (int step = Integer.highestOneBit(Limits.maxEntries(BLOCK_LENGTH)); step > 0; step /= 2) {
      writer.spend(step);
      if (writer.isWithinLimits()) {
        reader.spend(step);
      } else {
        writer.spend(-step);
      }
    }
    assertThatThrownBy(() -> reader.spend(1)).hasMessageContaining("more entries than the limit");
  }

  private byte[] bytesOf(long span) {
    return Arrays.copyOfRange(
        reader.arena.array(), Span.offset(span), Span.offset(span) + Span.length(span));
  }

  private static int anyCount(Random random) {
    return 1 + random.nextInt(4 << random.nextInt(10));
  }

  /** Returns a pattern, perhaps moved so that it wraps around, and perhaps with extremes in it. */
  private static LongSupplier anyNumbers(Random random) {
    LongSupplier whole = Numbers.anyFrom(random);
    DoubleSupplier reals = Reals.anyFrom(random);
    int shift = random.nextInt(Long.SIZE);
    LongSupplier usual =
        switch (random.nextInt(8)) {
          case 0 -> () -> Double.doubleToRawLongBits(reals.getAsDouble());
          case 1 -> () -> Float.floatToRawIntBits((float) reals.getAsDouble()) & 0xFFFFFFFFL;
          case 2 -> () -> whole.getAsLong() & 0xFFFFFFFFL;
          case 3 -> () -> whole.getAsLong() << shift;
          case 4 -> () -> whole.getAsLong() >>> shift;
          case 5 -> () -> whole.getAsLong() + Long.MAX_VALUE;
          default -> whole;
        };
    LongSupplier extreme = Numbers.EXTREME.from(random);
    return random.nextInt(3) > 0
        ? usual
        : () -> (random.nextInt(60) > 0 ? usual : extreme).getAsLong();
  }

  /** Returns strings or nested values, perhaps with a few that are empty or have a bit flipped. */
  private static Supplier<byte[]> anyValues(Random random) {
    Engine engine = random.nextBoolean() ? Engine.SPARK : Engine.FLINK;
    List<SqlType> types = List.of(SqlType.STRUCT, SqlType.ARRAY, SqlType.MAP, SqlType.WIDE_DECIMAL);
    Field field = types.get(random.nextInt(types.size())).field(random, 2);
    Supplier<byte[]> usual =
        random.nextInt(3) > 0
            ? Strings.anyFrom(random)
            : () -> (byte[]) field.values().apply(engine);
    if (random.nextInt(3) > 0) {
      return usual;
    }
    return () -> {
      byte[] value = random.nextInt(60) == 0 ? new byte[0] : usual.get();
      if (value.length > 0 && random.nextInt(20) == 0) {
        value[random.nextInt(value.length)] ^= (byte) (1 << random.nextInt(8));
      }
      return value;
    };
  }
}
