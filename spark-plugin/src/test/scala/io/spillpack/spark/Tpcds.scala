package io.spillpack.spark

import java.nio.file.Path

import scala.jdk.CollectionConverters._

import io.trino.tpcds.{Results, Session, Table}
import io.trino.tpcds.column.{Column, ColumnType}
import org.apache.spark.sql.Row
import org.apache.spark.sql.functions.col
import org.apache.spark.sql.types._

/** The TPC-DS tables at scale 0.01, as Parquet files, since the generator is slow. */
object Tpcds {
  private val Scale = 0.01

  /** customer_demographics has 1.9 million rows at any scale. Its keys are folded into fewer. */
  private val Demographics = 19208

  private def tables = Table.getBaseTables.asScala.toList.filter(_ != Table.DBGEN_VERSION)

  def write(application: Application, directory: Path): Unit =
    for (table <- tables) {
      val columns = table.getColumns.toList
      val text = application.session.createDataFrame(
        application.context.parallelize(Seq(table.getName), 1).flatMap(generate),
        StructType(columns.map(column => StructField(nameOf(column), StringType))))
      val typed = columns.map { column =>
        val value = col(nameOf(column)).cast(typeOf(column.getType))
        (if (column.getName.endsWith("_cdemo_sk")) value % Demographics + 1 else value)
          .as(nameOf(column))
      }
      text.select(typed: _*).write.parquet(directory.resolve(table.getName).toString)
    }

  def register(application: Application, directory: Path): Unit =
    for (name <- tables.map(_.getName))
      application.session.read
        .parquet(directory.resolve(name).toString)
        .createOrReplaceTempView(name)

  private def generate(name: String): Iterator[Row] = {
    val table = Table.getTable(name)
    val session = Session.getDefaultSession.withScale(Scale)
    // A table of returns is generated with its sales, as the second of a pair of rows.
    val rows =
      if (table.isChild)
        Results
          .constructResults(table.getParent, session)
          .iterator
          .asScala
          .flatMap(_.asScala.drop(1))
      else Results.constructResults(table, session).iterator.asScala.map(_.get(0))
    (if (table == Table.CUSTOMER_DEMOGRAPHICS) rows.take(Demographics) else rows)
      .map(values => Row.fromSeq(values.asScala.toList))
  }

  /** Spark's queries know one column by another name than the generator does. */
  private def nameOf(column: Column): String =
    column.getName.replace("c_last_review_date_sk", "c_last_review_date")

  private def typeOf(columnType: ColumnType): DataType = columnType.getBase match {
    case ColumnType.Base.IDENTIFIER => LongType
    case ColumnType.Base.INTEGER => IntegerType
    case ColumnType.Base.DATE => DateType
    case ColumnType.Base.DECIMAL =>
      DecimalType(columnType.getPrecision.get, columnType.getScale.get)
    case ColumnType.Base.CHAR | ColumnType.Base.VARCHAR | ColumnType.Base.TIME => StringType
  }
}
