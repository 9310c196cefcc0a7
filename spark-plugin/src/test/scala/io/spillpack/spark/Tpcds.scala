package io.spillpack.spark

import java.io.File
import java.nio.file.{Files, Path, Paths}

import scala.jdk.CollectionConverters._

import io.trino.tpcds.{Results, Session, Table}
import io.trino.tpcds.column.ColumnType
import org.apache.commons.io.FileUtils
import org.apache.spark.sql.functions.col
import org.apache.spark.sql.types._

/** The TPC-DS tables at scale 0.01. The generator is slow, so they are kept until `mvn clean`. */
object Tpcds {
  private val Scale = 0.01

  /** customer_demographics has 1.9 million rows at any scale. Its keys are folded into fewer. */
  private val Demographics = 19208

  private def directory: Path = Paths.get(sys.props("suites.directory"), "tpcds")

  private def tables = Table.getBaseTables.asScala.toList.filter(_ != Table.DBGEN_VERSION)

  def exists: Boolean = Files.exists(directory)

  def create(application: Application): Unit = {
    val text = Files.createDirectory(application.directory.resolve("text")).toFile
    val parquet = application.directory.resolve("parquet")
    val parents = tables.filterNot(_.isChild)
    application.context.parallelize(parents, parents.size).foreach(writeText(_, text))
    for (table <- tables) {
      val schema = StructType(table.getColumns.toList.map { column =>
        // Spark's queries know one column by another name than the generator does.
        val name = column.getName.replace("c_last_review_date_sk", "c_last_review_date")
        StructField(name, typeOf(column.getType))
      })
      val columns = schema.fieldNames.toList.map { name =>
        if (name.endsWith("_cdemo_sk")) (col(name) % Demographics + 1).as(name) else col(name)
      }
      val reader = application.session.read.schema(schema).option("sep", "|")
      val rows = reader.option("mode", "FAILFAST").csv(new File(text, table.getName).getPath)
      rows.select(columns: _*).write.parquet(parquet.resolve(table.getName).toString)
    }
    Files.move(parquet, directory)
  }

  def register(application: Application): Unit =
    for (name <- tables.map(_.getName)) {
      val rows = application.session.read.parquet(directory.resolve(name).toString)
      rows.createOrReplaceTempView(name)
    }

  /** A table of sales comes with its returns, each as the second of a pair of rows. */
  private def writeText(table: Table, text: File): Unit = {
    val generated = Results.constructResults(table, Session.getDefaultSession.withScale(Scale))
    val most = if (table == Table.CUSTOMER_DEMOGRAPHICS) Demographics else Int.MaxValue
    val pairs = generated.iterator.asScala.take(most).map(_.asScala.toList.map(line)).toList
    FileUtils.writeLines(new File(text, table.getName), "UTF-8", pairs.map(_.head).asJava)
    if (table.hasChild) {
      val returns = new File(text, table.getChild.getName)
      FileUtils.writeLines(returns, "UTF-8", pairs.flatMap(_.tail).asJava)
    }
  }

  private def line(values: java.util.List[String]): String =
    values.asScala.map(Option(_).getOrElse("")).mkString("|")

  private def typeOf(columnType: ColumnType): DataType = columnType.getBase match {
    case ColumnType.Base.IDENTIFIER => LongType
    case ColumnType.Base.INTEGER => IntegerType
    case ColumnType.Base.DATE => DateType
    case ColumnType.Base.DECIMAL =>
      DecimalType(columnType.getPrecision.get, columnType.getScale.get)
    case ColumnType.Base.CHAR | ColumnType.Base.VARCHAR | ColumnType.Base.TIME => StringType
  }
}
