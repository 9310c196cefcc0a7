package io.spillpack.spark

import java.sql.{Date, Timestamp}
import java.time.{Duration, LocalDate, LocalDateTime, Period, ZoneOffset}

import scala.util.Random

import org.apache.spark.sql.Row
import org.apache.spark.sql.types._

/** A table whose schema, of any types and nesting, and whose values all follow from a seed. */
final class RandomTable(seed: Long) extends Serializable {
  import RandomTable._

  private val (fields, makers) = {
    val random = new Random(seed)
    // More than 64 columns need a second word of NULL bits.
    val width = if (random.nextInt(8) == 0) 65 + random.nextInt(10) else 1 + random.nextInt(12)
    List.fill(width)(column(random, depth = 3)).unzip
  }

  val schema: StructType = StructType(StructField("id", LongType) +: struct(fields).fields.toList)

  def row(id: Long): Row = {
    val random = new Random(seed * 1000003 + id * 0x9e3779b97f4a7c15L)
    Row.fromSeq(id +: makers.map(_(random)))
  }
}

object RandomTable {
  private type Maker = Random => Any

  private val OddDoubles =
    Vector(Double.NaN, -0.0, Double.PositiveInfinity, Double.MinPositiveValue, Double.MaxValue)

  private val Scalars: Vector[(DataType, Maker)] = Vector(
    (NullType, _ => null),
    (BooleanType, _.nextBoolean()),
    (ByteType, _.nextInt().toByte),
    (ShortType, _.nextInt().toShort),
    (IntegerType, random => random.nextInt() >> random.nextInt(32)),
    (LongType, random => random.nextLong() >> random.nextInt(64)),
    (FloatType, random => double(random).toFloat),
    (DoubleType, double),
    (DoubleType, _.nextInt(100000) / 100.0),
    (DecimalType(12, 2), random => java.math.BigDecimal.valueOf(random.nextInt().toLong, 2)),
    (
      DecimalType(38, 6),
      random => new java.math.BigDecimal(BigInt(random.nextInt(120), random).bigInteger, 6)),
    (StringType, random => random.nextString(random.nextInt(20))),
    (StringType, random => new java.util.UUID(random.nextLong(), random.nextLong()).toString),
    (StringType, random => "word " * (if (random.nextInt(2000) == 0) 40000 else random.nextInt(9))),
    (BinaryType, random => Array.fill(random.nextInt(30))(random.nextInt().toByte)),
    (DateType, random => Date.valueOf(LocalDate.ofEpochDay(random.nextInt(30000).toLong))),
    (TimestampType, random => new Timestamp(random.nextInt() * 1001L)),
    (
      TimestampNTZType,
      random => LocalDateTime.ofEpochSecond(random.nextInt().toLong, 0, ZoneOffset.UTC)),
    (YearMonthIntervalType(), random => Period.ofMonths(random.nextInt(2000) - 1000)),
    (DayTimeIntervalType(), random => Duration.ofMillis(random.nextInt().toLong)))

  private def double(random: Random): Double =
    if (random.nextInt(20) == 0) OddDoubles(random.nextInt(OddDoubles.size))
    else random.nextGaussian()

  private def struct(types: Seq[DataType]) =
    StructType(types.zipWithIndex.map { case (dataType, index) =>
      StructField(s"c$index", dataType)
    })

  /** A type, with values that are constant, few or all different, and never to mostly NULL. */
  private def column(random: Random, depth: Int): (DataType, Maker) = {
    val (dataType, maker) = shape(random, depth)
    val distinct = Vector(1, 5, 300, Int.MaxValue)(random.nextInt(4))
    val nullShare = Vector(0, 0, 0.01, 0.7)(random.nextInt(4))
    val nullable: Maker = values =>
      if (values.nextDouble() < nullShare) null
      else maker(new Random(values.nextInt(distinct) * 0x9e3779b97f4a7c15L))
    (dataType, nullable)
  }

  private def shape(random: Random, depth: Int): (DataType, Maker) =
    (if (depth == 0) -1 else random.nextInt(10)) match {
      case 0 =>
        val (element, maker) = column(random, depth - 1)
        (ArrayType(element), values => List.fill(values.nextInt(6))(maker(values)))
      case 1 =>
        val (value, maker) = column(random, depth - 1)
        val entries: Maker = values =>
          List.fill(values.nextInt(4))(s"key${values.nextInt(9)}" -> maker(values)).toMap
        (MapType(StringType, value), entries)
      case 2 =>
        val (types, makers) = List.fill(1 + random.nextInt(4))(column(random, depth - 1)).unzip
        (struct(types), values => Row.fromSeq(makers.map(_(values))))
      case _ => Scalars(random.nextInt(Scalars.size))
    }
}
