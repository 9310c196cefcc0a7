package io.spillpack.testing.rows;

import java.math.BigInteger;
import java.util.List;
import java.util.Random;
import java.util.function.DoubleSupplier;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/**
 * A field of a row, or the element of an array, with an endless supply of values.
 *
 * @param width the bytes of its slot in an array
 * @param values gives the next value as a Long or a byte array, or null for NULL
 */
public record Field(Kind kind, int width, Function<Engine, Object> values) {
  /** The ways in which the engines lay out or sort a value. */
  public enum Kind {
    FIXED,
    DOUBLE,
    BYTES,
    NESTED,
    WIDE_DECIMAL,
    FINE_TIMESTAMP
  }

  public static Field fixed(int width, LongSupplier numbers) {
    return new Field(Kind.FIXED, width, unused -> numbers.getAsLong());
  }

  public static Field longs(LongSupplier numbers) {
    return fixed(Long.BYTES, numbers);
  }

  public static Field ints(LongSupplier numbers) {
    return fixed(Integer.BYTES, numbers);
  }

  public static Field floats(DoubleSupplier reals) {
    return ints(() -> Float.floatToRawIntBits((float) reals.getAsDouble()));
  }

  public static Field doubles(DoubleSupplier reals) {
    return new Field(Kind.DOUBLE, 8, unused -> Double.doubleToRawLongBits(reals.getAsDouble()));
  }

  public static Field bytes(Supplier<byte[]> strings) {
    return new Field(Kind.BYTES, 8, unused -> strings.get());
  }

  /** Returns a decimal of more than 18 digits. */
  public static Field wideDecimals(Supplier<BigInteger> unscaled) {
    return new Field(Kind.WIDE_DECIMAL, 8, unused -> unscaled.get().toByteArray());
  }

  /** Returns a timestamp that is finer than milliseconds. */
  public static Field fineTimestamps(LongSupplier nanos) {
    return new Field(Kind.FINE_TIMESTAMP, 8, unused -> nanos.getAsLong());
  }

  public static Field struct(List<Field> fields) {
    return new Field(Kind.NESTED, 8, engine -> engine.row(fields));
  }

  public static Field array(Field element, IntSupplier sizes) {
    return new Field(Kind.NESTED, 8, engine -> engine.array(element, sizes.getAsInt()));
  }

  public static Field map(Field key, Field value, IntSupplier sizes) {
    return new Field(Kind.NESTED, 8, engine -> engine.map(key, value, sizes.getAsInt()));
  }

  /** Returns this field with about that share of its values NULL. */
  public Field orNull(double share, Random random) {
    return new Field(
        kind, width, engine -> random.nextDouble() < share ? null : values.apply(engine));
  }
}
