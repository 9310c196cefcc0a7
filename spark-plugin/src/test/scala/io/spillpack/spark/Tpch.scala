package io.spillpack.spark

import java.time.LocalDate

import scala.jdk.CollectionConverters._

import io.trino.tpch._
import io.trino.tpch.TpchColumnType.Base
import org.apache.spark.sql.Row
import org.apache.spark.sql.types._

/** The TPC-H tables, generated as they are read. Money is decimal, so that sums are exact. */
object Tpch {
  private val Parts = 2
  private val Words = Distributions.getDefaultDistributions

  /** Comments are cut from this. The standard 300 MB take ten seconds to make. */
  private val Text = new TextPool(16 << 20, Words)

  def register(application: Application, scale: Double): Unit =
    for (name <- TpchTable.getTables.asScala.map(_.getTableName)) {
      val schema = StructType(table(name).getColumns.asScala.toList.map { column =>
        StructField(column.getColumnName, typeOf(column))
      })
      val rows =
        application.context.parallelize(1 to Parts, Parts).flatMap(generate(name, scale, _))
      application.session.createDataFrame(rows, schema).createOrReplaceTempView(name)
    }

  private def table(name: String) = TpchTable.getTable(name).asInstanceOf[TpchTable[TpchEntity]]

  private def generate(name: String, scale: Double, part: Int): Iterator[Row] = {
    val columns = table(name).getColumns.asScala.toList
    generator(name, scale, part).iterator.asScala.map { entity =>
      Row.fromSeq(columns.map(valueOf(_, entity)))
    }
  }

  private def generator(
      name: String,
      scale: Double,
      part: Int): java.lang.Iterable[_ <: TpchEntity] =
    name match {
      case "lineitem" => new LineItemGenerator(scale, part, Parts, Words, Text)
      case "orders" => new OrderGenerator(scale, part, Parts, Words, Text)
      case "customer" => new CustomerGenerator(scale, part, Parts, Words, Text)
      case "part" => new PartGenerator(scale, part, Parts, Words, Text)
      case "partsupp" => new PartSupplierGenerator(scale, part, Parts, Text)
      case "supplier" => new SupplierGenerator(scale, part, Parts, Words, Text)
      case "nation" if part == 1 => new NationGenerator(Words, Text)
      case "region" if part == 1 => new RegionGenerator(Words, Text)
      case _ => java.util.List.of[TpchEntity]()
    }

  private def typeOf(column: TpchColumn[TpchEntity]): DataType = column.getType.getBase match {
    case Base.IDENTIFIER => LongType
    case Base.INTEGER => IntegerType
    case Base.DATE => DateType
    case Base.DOUBLE => DecimalType(12, 2)
    case Base.VARCHAR => StringType
  }

  private def valueOf(column: TpchColumn[TpchEntity], entity: TpchEntity): Any =
    column.getType.getBase match {
      case Base.IDENTIFIER => column.getIdentifier(entity)
      case Base.INTEGER => column.getInteger(entity)
      case Base.DATE => java.sql.Date.valueOf(LocalDate.ofEpochDay(column.getDate(entity).toLong))
      case Base.DOUBLE =>
        java.math.BigDecimal.valueOf(math.round(column.getDouble(entity) * 100), 2)
      case Base.VARCHAR => column.getString(entity)
    }
}
