package io.spillpack.spark.sorter

import org.apache.spark.SPARK_VERSION
import org.scalatest.DoNotDiscover

import io.spillpack.spark.Application

/**
 * Spark's order, exactly, and always stable. Stock is not stable, so it is given each row's number as
 * a last key.
 */
@DoNotDiscover
class SortOrderSuite extends SortSuite {
  private def oneOf(values: String*) = (salt: Int) => s"ELEMENT_AT(ARRAY(${values.mkString(", ")}, NULL), 1 + PMOD(HASH(id, $salt), ${values.size + 1}))"

  private val nines = "9" * 38
  private val doubles = oneOf("0D", "-0D", "DOUBLE('NaN')", "-DOUBLE('NaN')", "DOUBLE('Inf')", "DOUBLE('-Inf')", "4.9E-324D", "-1.5D", "1.5D")

  private val columns: Seq[(String, Int => String)] = Seq(
    "flag" -> oneOf("TRUE", "FALSE"),
    "tiny" -> oneOf("-128Y", "127Y", "0Y", "-1Y"),
    "small" -> oneOf("-32768S", "32767S", "1S"),
    "whole" -> ((salt: Int) => s"NULLIF(HASH(id % 700, $salt), HASH(7L, $salt))"),
    "big" -> oneOf(s"${Long.MinValue}L", s"${Long.MinValue + 1}L", s"${Long.MaxValue}L", s"${Long.MaxValue - 1}L", "0L", "-1L"),
    "ranged" -> oneOf(s"${Long.MinValue + 1}L", s"${Long.MinValue + 9}L"),
    "twice" -> doubles,
    "single" -> ((salt: Int) => s"FLOAT(${doubles(salt)})"),
    "price" -> ((salt: Int) => s"CAST(HASH(id % 50, $salt) / 100 AS DECIMAL(12, 2))"),
    "wide" -> oneOf(Seq(nines, "-" + nines, "9223372036854775807", "9223372036854775808", "-9223372036854775808",
      "-9223372036854775809", "18446744073709551616", "18446744073709551617", "-18446744073709551616", "0", "-1", "128", "-129")
      .map(digits => s"CAST('$digits' AS DECIMAL(38, 0))"): _*),
    "day" -> oneOf("DATE '1500-01-01'", "DATE '2026-12-31'"),
    "instant" -> ((salt: Int) => s"TIMESTAMP_MILLIS(HASH(id % 90, $salt))"),
    "span" -> oneOf("INTERVAL '-1' DAY", "INTERVAL '2' DAY"),
    "word" -> oneOf("''", "'a'", "'é'", "'z'", "'abcdefg'", "'abcdefgh'", "'abcdefghabcdef'", "'abcdefghabcdefg'"),
    "bytes" -> oneOf("X''", "X'00'", "X'0000'", "X'FF'", "X'80'", "X'00000000000000'", "X'0000000000000000'", "X'FFFFFFFFFFFFFFFF'"),
    "url" -> ((salt: Int) => s"CONCAT('https://example.org/a/long/common/prefix/', PMOD(HASH(id, $salt), 3), '/more/of/the/same/', id % 41)"),
    "deep" -> ((salt: Int) => s"REPEAT('x', PMOD(HASH(id, $salt), 400))"),
    "list" -> oneOf("ARRAY(1D)", "ARRAY(1D, NULL)", "ARRAY(1D, -0D)", "ARRAY(1D, 0D)", "ARRAY(DOUBLE('NaN'))", "ARRAY()"),
    "pair" -> oneOf("(1, 'b')", "(1, STRING(NULL))", "(INT(NULL), 'a')"),
    "nothing" -> ((_: Int) => "NULL")) ++
    (if (SPARK_VERSION.startsWith("3.")) Nil
     else Seq("collated" -> ((salt: Int) => s"${oneOf("'a'", "'A'", "'B'", "'ä'")(salt)} COLLATE UNICODE_CI")))

  private val directions = Seq("ASC NULLS FIRST", "DESC NULLS FIRST", "ASC NULLS LAST", "DESC NULLS LAST")

  private val orders: Seq[String] =
    columns.zipWithIndex.map { case ((name, _), index) => s"$name ${directions(index % 4)}" } ++
      directions.flatMap(direction => Seq(s"big $direction, wide $direction", s"bytes $direction, twice $direction")) ++ Seq(
        "flag DESC NULLS FIRST, ranged NULLS LAST, tiny DESC, day, whole, word",
        "tiny, small, big",
        "word, list DESC, whole",
        "UPPER(url) DESC, -price",
        "flag, CONCAT(deep, 'y')",
        "id DESC",
        "id DIV 3 DESC",
        "id DIV 3, CONCAT(REPEAT('x', 300), LPAD(id, 4, '0'))",
        "IF(id < 1400, id, 0), tiny")

  private def assertSparksOrder(application: Application, spills: Boolean) = {
    val selected = columns.zipWithIndex.map { case ((name, value), salt) => s"${value(salt)} AS $name" }
    application.sql(s"SELECT id, ${selected.mkString(", ")} FROM RANGE(0, 1500, 1, 1)").localCheckpoint().createTempView("t")
    for (order <- orders) withClue(s"$order: ") {
      val sorted = application.sql(s"SELECT id FROM t SORT BY $order")
      val expected = withSparksSort(application)(rowsOf(application.sql(s"SELECT id FROM t SORT BY $order, id + 0")))
      assertSameRows(rowsOf(sorted), expected)
      assert(nodes(sorted, Ours).size == 1 && (metric(sorted, "numRuns") > 0) == spills)
    }
  }

  test("every type, direction and place of NULLs, in memory") {
    withOurWriter()(assertSparksOrder(_, spills = false))
  }

  test("the same through several passes of merging, off the heap and without generated code") {
    val settings = Seq(spillEvery(170), "spark.unsafe.sorter.spill.merge.factor" -> "3", "spark.sql.codegen.wholeStage" -> "false")
    withOurWriter(settings ++ offHeap(16): _*)(assertSparksOrder(_, spills = true))
  }

  test("a later key is computed only for ties, so it fails where stock's does and nowhere else") {
    withOurWriter(spillEvery(40), "spark.sql.ansi.enabled" -> "true") { application =>
      def sort(first: String) = application.sql(s"SELECT id FROM RANGE(0, 100, 1, 1) SORT BY $first, 1 / (id - 50)")
      assertSameRows(sort("IF(id = 50, -1, id % 7)").collect().take(2).map(_.getLong(0)).toSeq, Seq(50L, 49L))
      assert(messages(intercept[Exception](sort("id % 7").collect())).contains("DIVIDE_BY_ZERO"))

      def guarded = application.sql(
        "SELECT id FROM RANGE(0, 100, 1, 1) SORT BY id % 7, id <> 50 AND (100 / (id - 50) > 5 OR 100 / (id - 50) < -5), id")
      assertSameRows(rowsOf(guarded), withSparksSort(application)(rowsOf(guarded)))
    }
  }
}
